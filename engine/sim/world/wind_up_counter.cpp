#include "navforge/engine/sim/world/wind_up_counter.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {

template <class Wrapped>
double WindUpCounter::Count::until(int64_t t_ns, int64_t step_ns, Wrapped wrapped_cycles) {
  const int64_t last = t_ns / step_ns;
  if (last < step) *this = {};
  while (step < last) cycles += std::remainder(wrapped_cycles(++step * step_ns) - cycles, 1);
  return cycles;
}

// The turn about the boresight, clockwise from north, which has a meaning at any tilt short of upside down.
double WindUpCounter::heading_cycles(int64_t t_ns) const {
  const AntennaPose at = site_.pose_at(t_ns);
  const Eigen::Matrix3d axes =
      ecef_R_enu(geodetic_from_ecef(at.ecef_m)).transpose() * site_.ecef_R_antenna(at);
  return std::atan2(axes(0, 0) + axes(1, 1), axes(1, 0) - axes(0, 1)) / (2 * std::numbers::pi);
}

double WindUpCounter::cycles(const gnss::Signal& signal, gnss::SatelliteId satellite, int64_t t_ns,
                             const gnss::Reception& seen) {
  if (!site_.sky->has_wind_up()) return 0;
  const auto level_cycles = [&](int64_t at_ns) {
    return gnss::receive(*site_.sky, signal, satellite, site_.start + at_ns, site_.antenna_ecef_m(at_ns))
        .wind_up_cycles;
  };
  const double near_cycles = heading_.until(t_ns, kNsPerSecond / 4, [&](int64_t at_ns) {
    return heading_cycles(at_ns);
  }) + level_[satellite].until(t_ns, 30 * kNsPerSecond, level_cycles);
  return seen.wind_up_cycles + std::round(near_cycles - seen.wind_up_cycles);
}

}  // namespace navforge::sim
