#pragma once

#include "navforge/engine/jobs/receive/source.hpp"
#include "navforge/nav/receiver/config.hpp"

namespace navforge::reception {

/// The IMU for `--vector`: the scenario's or the run's, or the log that `--imu` names. Throws InputError.
std::optional<receiver::Inertial> open_imu(const Options& options, const Source& source,
                                           std::optional<GpsTime> start);

}  // namespace navforge::reception
