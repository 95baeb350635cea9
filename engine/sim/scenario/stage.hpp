#pragma once

#include "navforge/engine/core/plane/vehicle.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/core/time/interval.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/sensors/clock/receiver_clock.hpp"
#include "navforge/engine/sim/world/site.hpp"

namespace navforge::sim {

class Arena;
class Trajectory;
struct Surroundings;

/// What all sensors of a scenario share.
struct Stage {
  uint64_t seed = 0;
  GpsTime start;
  int64_t duration_ns = 0;
  Origin origin;
  Vehicle vehicle;
  std::shared_ptr<const Trajectory> trajectory;
  std::shared_ptr<const gnss::Sky> sky;
  std::vector<Antenna> antennas;  // on the vehicle
  std::optional<Antenna> base;
  ReceiverClock receiver_clock;
  std::shared_ptr<const Surroundings> surroundings;  // null: an open sky
  std::shared_ptr<const Arena> arena;
  std::vector<Interval> gps_hidden;  // where the trajectory's file says so

  Site site_of(const Antenna& antenna) const { return {antenna, trajectory, sky, surroundings, start}; }
};

}  // namespace navforge::sim
