#pragma once

#include <tuple>

#include "navforge/engine/sim/sensors/camera/camera_config.hpp"
#include "navforge/engine/sim/sensors/clock/clock_config.hpp"
#include "navforge/engine/sim/sensors/gps/gps_config.hpp"
#include "navforge/engine/sim/sensors/imu/imu_config.hpp"
#include "navforge/engine/sim/sensors/lidar/lidar_config.hpp"
#include "navforge/engine/sim/sensors/observables/observables_config.hpp"
#include "navforge/engine/sim/sensors/odometer/odometer_config.hpp"
#include "navforge/engine/sim/sensors/truth/truth_config.hpp"

namespace navforge::sim {

template <class... Configs>
using ListsOf = std::tuple<std::vector<Configs>...>;

/// Every kind of sensor, in the order of a run's files.
using SensorConfigs = ListsOf<TruthConfig, ClockConfig, ImuConfig, OdometerConfig, GpsConfig,
                              ObservablesConfig, LidarConfig, CameraConfig, ListedCameraConfig>;

}  // namespace navforge::sim
