#include "navforge/engine/sim/world/surroundings.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/engine/sim/world/scene/diffraction.hpp"

namespace navforge::sim {

bool Echo::applies(gnss::SatelliteId satellite, int64_t t_ns) const {
  return span.contains(t_ns) && std::ranges::count(satellites, satellite) > 0;
}

std::vector<Building> Surroundings::movers_at(int64_t t_ns) const {
  std::vector<Building> movers;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.is_there(t_ns)) movers.push_back(obstacle.solid_at(t_ns, *terrain));
  }
  return movers;
}

// The deepest shadow still leaves some power, as a town's scatter does.
double Surroundings::shadow_db(const Transmitter& transmitter, const AntennaPose& at,
                               double carrier_hz) const {
  if (!transmitter.is_shaded || (buildings.empty() && obstacles.empty())) return 0;
  Line line = {map.position_m(at.ecef_m), map.map_R_ecef() * transmitter.arrival_ecef(at.ecef_m)};
  if (!transmitter.direction_ecef) line.length_m = transmitter.range_m(at.ecef_m);
  if (line.length_m == 0) return 0;
  return knife_edge_loss_db(
      fresnel_parameter(buildings, movers_at(at.t_ns), line, kSpeedOfLightMps / carrier_hz));
}

Surroundings::RayBound Surroundings::ray_bound() const {
  const auto add = [](RayBound& bound, size_t count, double loss_db) {
    bound.count += count;
    bound.amplitude += static_cast<double>(count) * std::pow(10, -loss_db / 20);
  };
  // The most echoes sound at the start of one of them.
  RayBound most = {0, 0};
  for (const Echo& starting : echoes) {
    for (const gnss::SatelliteId satellite : starting.satellites) {
      RayBound now = {0, 0};
      for (const Echo& echo : echoes) {
        if (echo.applies(satellite, starting.span.from_ns)) add(now, 1, echo.loss_db);
      }
      most = {std::max(most.count, now.count), std::max(most.amplitude, now.amplitude)};
    }
  }
  add(most, 1, 0);
  if (ground) add(most, 1, ground->surface.loss_db.value_or(0));
  if (town.strongest_reflection() > 0)
    add(most, most_reflections, -20 * std::log10(town.strongest_reflection()));
  for (const Spoofer& spoofer : spoofers) {
    add(most, 1, -spoofer.advantage_db);
    most.strongest = std::max(most.strongest, std::pow(10, spoofer.advantage_db / 20));
  }
  return most;
}

}  // namespace navforge::sim
