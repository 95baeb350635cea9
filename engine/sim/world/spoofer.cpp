#include "navforge/engine/sim/world/spoofer.hpp"

#include "navforge/engine/sim/world/rays.hpp"

namespace navforge::sim {

Spoofer::Claim Spoofer::claim(int64_t t_ns, const Eigen::Vector3d& aim_ecef_m,
                              const Eigen::Vector3d& aim_ecef_mps) const {
  if (receives_ecef_m) {
    return {*receives_ecef_m, Eigen::Vector3d::Zero(), delay_m + range_m(aim_ecef_m),
            -arrival_ecef(aim_ecef_m).dot(aim_ecef_mps)};
  }
  const double dragged_s = seconds_from_ns(std::clamp(t_ns, drag.from_ns, drag.to_ns) - drag.from_ns);
  const double pace = drag.contains(t_ns) ? 1 : 0;
  return {aim_ecef_m + offset_ecef_m + dragged_s * drag_ecef_mps, aim_ecef_mps + pace * drag_ecef_mps,
          delay_m + dragged_s * drag_delay_mps, pace * drag_delay_mps};
}

bool Spoofer::applies(const gnss::Signal& signal, gnss::SatelliteId satellite, int64_t t_ns) const {
  return span.contains(t_ns) && std::ranges::count(satellites, satellite) > 0 &&
         (signals.empty() || std::ranges::count(signals, signal.name, &gnss::Signal::name) > 0);
}

// The amplitude rises in a straight line, by a step at each knot.
double Spoofer::advantage_db_at(int64_t t_ns, const Eigen::Vector3d& antenna_ecef_m) const {
  const int64_t on_ns = t_ns - t_ns % Rays::kKnotNs + Rays::kKnotNs - span.from_ns;
  const double risen = on_ns < rise_ns ? static_cast<double>(on_ns) / static_cast<double>(rise_ns) : 1;
  return advantage_db + 10 * std::log10(risen * risen * spreading(antenna_ecef_m));
}

}  // namespace navforge::sim
