#pragma once

#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/imu/imu_config.hpp"
#include "navforge/kernels/noise/monte_carlo.hpp"

namespace navforge::sim {

/// Realisation r is the readings of a run with the stage's seed plus r, less those of a perfect IMU.
kernels::ErrorModel imu_error_model(const ImuConfig& config, const Stage& stage,
                                    const kernels::NoiseSlice& slice);

}  // namespace navforge::sim
