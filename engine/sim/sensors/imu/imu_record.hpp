#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>

namespace navforge::sim {

/// One sample, in the IMU's axes.
struct ImuRecord {
  int64_t t_ns;
  Eigen::Vector3d accelerometer;    // m/s^2, or m/s for increments
  Eigen::Vector3d gyro;             // rad/s, or rad for increments
  std::array<double, 4> enu_q_imu;  // x, y, z and w, if it reports its attitude

  // The truth behind the readings.
  Eigen::Vector3d accelerometer_bias_mps2;
  Eigen::Vector3d gyro_bias_radps;
  Eigen::Vector3f accelerometer_scale_error;
  Eigen::Vector3f gyro_scale_error;
  float temperature_c;
  float speed_mps;
};

}  // namespace navforge::sim
