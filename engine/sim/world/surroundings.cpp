#include "navforge/engine/sim/world/surroundings.hpp"

#include <algorithm>
#include <cmath>

namespace navforge::sim {

bool Echo::applies(gnss::SatelliteId satellite, int64_t t_ns) const {
  return span.contains(t_ns) && std::ranges::count(satellites, satellite) > 0;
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
  if (ground) add(most, 1, ground->reflection_loss_db);
  if (const auto loss_db = town.least_reflection_loss_db()) add(most, most_reflections, *loss_db);
  for (const Spoofer& spoofer : spoofers) {
    add(most, 1, -spoofer.advantage_db);
    most.strongest = std::max(most.strongest, std::pow(10, spoofer.advantage_db / 20));
  }
  return most;
}

}  // namespace navforge::sim
