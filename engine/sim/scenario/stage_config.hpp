#pragma once

#include <map>

#include "navforge/engine/sim/car/car_config.hpp"
#include "navforge/engine/sim/channels/channel_config.hpp"
#include "navforge/engine/sim/motion/load/motion_config.hpp"
#include "navforge/engine/sim/sensors/clock/receiver_clock.hpp"
#include "navforge/engine/sim/sensors/observables/base_station.hpp"
#include "navforge/engine/sim/sky/sky_config.hpp"
#include "navforge/engine/sim/world/load/surroundings_config.hpp"

namespace navforge::sim {

enum class BagStorage { kSqlite, kMcap };

/// All of a scenario's keys but those of its sensors.
struct StageConfig {
  uint64_t seed = 0;
  std::optional<std::string> start_gps_time, start_utc;
  double random_start_s = 0;
  std::optional<double> duration_s;
  std::optional<BagStorage> rosbag;
  std::optional<double> flat_gravity_mps2;  // set for a flat, still Earth
  OriginConfig origin;
  Vehicle vehicle;
  std::optional<TrajectoryConfig> trajectory;
  std::optional<MissionConfig> mission;
  std::optional<WorldConfig> world;
  std::vector<Antenna> antennas;
  std::vector<ChannelConfig> channels;
  SkyConfig sky;
  std::optional<SurroundingsConfig> surroundings;

  // The sensors add to these as they are read.
  std::vector<const gnss::Signal*> signals_in_use;  // for which the sky needs satellites
  std::map<std::string, Mount> frames;              // whose poses a trajectory's file may hold
  Mount camera_mount;                               // with x forward, y left and z up
  Mount imu_mount;                                  // of the first
  ReceiverClock receiver_clock;
  std::optional<BaseStationConfig> base;
};

}  // namespace navforge::sim
