#include "navforge/engine/sim/world/jammer.hpp"

#include <algorithm>
#include <complex>

#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {
namespace {

// The power density of random chips of unit power.
double chip_density_per_hz(const gnss::Component& component, double offset_hz) {
  const double part_s = 1 / (component.chip_rate_hz() * static_cast<double>(component.chip_shape.size()));
  const double half_turn_rad = std::numbers::pi * offset_hz * part_s;
  const std::complex<double> turn = std::polar(1.0, 2 * half_turn_rad);
  std::complex<double> sum;
  double squares = 0;
  for (const double level : component.chip_shape) {
    sum = sum * turn + level;
    squares += level * level;
  }
  const double sinc = half_turn_rad == 0 ? 1 : std::sin(half_turn_rad) / half_turn_rad;
  return part_s * sinc * sinc * std::norm(sum) / squares;
}

}  // namespace

double Jammer::share_at(const Site& site, const AntennaPose& at) const {
  if (!span.contains(at.t_ns)) return 0;
  const double gain_db =
      site.antenna.pattern
          ? site.antenna.pattern->gain_db(site.ecef_R_antenna(at).transpose() * arrival_ecef(at.ecef_m))
          : 0;
  return spreading(at.ecef_m) *
         std::pow(10, (gain_db - site.surroundings->shadow_db(*this, at, centre_hz)) / 10);
}

double Jammer::overlap_s(const gnss::Signal& signal, double carrier_hz) const {
  const double half_width_hz = std::max(std::abs(width_hz), 1.0) / 2;
  const double reach_hz = signal.sideband_hz + 2 * signal.edge_rate_hz;
  const double low_hz = std::max(centre_hz - carrier_hz - half_width_hz, -reach_hz);
  const double high_hz = std::min(centre_hz - carrier_hz + half_width_hz, reach_hz);
  if (high_hz <= low_hz) return 0;
  constexpr int kSteps = 32;
  double mean_per_hz = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double offset_hz = std::lerp(low_hz, high_hz, (step + 0.5) / kSteps);
    for (const gnss::Component& component : signal.components)
      mean_per_hz +=
          component.power_share * chip_density_per_hz(component, offset_hz - component.offset_hz) / kSteps;
  }
  return duty * mean_per_hz * (high_hz - low_hz) / (2 * half_width_hz);
}

}  // namespace navforge::sim
