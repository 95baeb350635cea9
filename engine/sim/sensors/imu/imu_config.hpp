#pragma once

#include <Eigen/Core>
#include <string>

#include "navforge/engine/core/geodesy/frames.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

inline constexpr double kLeastImuRateHz = 0.1;
inline constexpr double kMostImuRateHz = 10'000;

/// The errors of three accelerometers or three gyros, axis by axis. With u the unit of a reading, m/s^2 or
/// rad/s, everything is in u unless marked. A "sigma" is drawn once for each seed.
struct TriadErrors {
  using Axes = Eigen::Vector3d;

  Axes noise_density = Axes::Zero();  // u / sqrt(Hz)

  Axes bias = Axes::Zero();
  Axes turn_on_bias_sigma = Axes::Zero();
  Axes markov_sigma = Axes::Zero();  // once settled
  Axes markov_initial_sigma = Axes::Zero();
  Axes markov_time_s = Axes::Constant(100);
  Axes walk_density = Axes::Zero();  // u / sqrt(s)
  Axes walk_initial_sigma = Axes::Zero();
  Axes bias_per_c = Axes::Zero();

  // Ratios.
  Axes scale = Axes::Zero();
  Axes turn_on_scale_sigma = Axes::Zero();
  Axes scale_drift_sigma = Axes::Zero();
  Axes scale_drift_initial_sigma = Axes::Zero();
  Axes scale_drift_time_s = Axes::Constant(100);
  Axes scale_per_c = Axes::Zero();

  Eigen::Matrix3d response = Eigen::Matrix3d::Identity();  // reading = response * input
  Axes misalignment_sigma_rad = Axes::Zero();              // of that axis, towards each of the other two

  Axes vibration_tone = Axes::Zero();    // amplitude
  Axes vibration_random = Axes::Zero();  // RMS

  // Zero: none.
  Axes resolution = Axes::Zero();
  Axes range = Axes::Zero();
};

struct ImuErrorModel {
  TriadErrors accelerometer;
  TriadErrors gyro;

  // The gyros' response to specific force, in (rad/s) / (m/s^2): a known part, and a sigma for each row.
  Eigen::Matrix3d g_sensitivity = Eigen::Matrix3d::Zero();
  Eigen::Vector3d g_sensitivity_sigma = Eigen::Vector3d::Zero();
};

/// An exponential warm-up.
struct ImuTemperature {
  double start_c = 25;
  double end_c = 25;
  double time_constant_s = 600;
  double reference_c = 25;  // where the temperature terms vanish
};

struct ImuVibration {
  double tone_hz = 30;
  double bandwidth_hz = 50;        // the corner of the random part
  double reference_speed_mps = 0;  // if not zero, the random part is scaled by the speed over this
};

enum class ImuOutput {
  kRates,       // m/s^2 and rad/s at the sample's instant
  kIncrements,  // m/s and rad: their integrals from the previous sample's instant to this one's
};

/// The errors of an IMU's own attitude filter, which are Gauss-Markov.
struct ImuAttitudeErrors {
  double tilt_sigma_deg = 0.2;
  double heading_sigma_deg = 1;
  double correlation_s = 60;
};

struct FlatEarth {
  Eigen::Matrix3d ecef_R_map;
  double gravity_mps2;
};

struct ImuConfig {
  std::string name = "imu";          // names its random streams
  std::string_view model = "ideal";  // the preset that its errors started from
  double rate_hz = 200;
  ImuOutput output = ImuOutput::kRates;
  Mount mount;
  ImuErrorModel errors;
  ImuTemperature temperature;
  ImuVibration vibration;
  double time_offset_s = 0;  // a sample stamped t is of the motion at t plus this, as in Kalibr
  std::optional<ImuAttitudeErrors> attitude;
  std::optional<FlatEarth> flat_earth;  // set by `on_its_earth`
};

ImuConfig on_its_earth(ImuConfig imu, const SensorSetup& setup);

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ImuConfig>& configs);
void add_sensor(const ImuConfig& given, SensorSetup& setup);
std::vector<CsvFile> describe_files(const ImuConfig& kind);

/// Reads the keys "gyro" and "accelerometer". The terms in `errors` are their defaults.
void read_imu_errors(const Keys& imu, ImuErrorModel& errors);

}  // namespace navforge::sim
