#include "navforge/engine/sim/sensors/imu/kalibr.hpp"

#include "navforge/engine/sim/sensors/kalibr_yaml.hpp"

namespace navforge::sim {
namespace {

bool is_imu(const KalibrMap& map) {
  return map.find("accelerometer_noise_density") || map.find("gyroscope_noise_density");
}

KalibrMap pick_kalibr_entry(const TextFile& file, const KalibrMap& root, std::string_view entry) {
  if (entry.empty() && is_imu(root)) return root;
  std::vector<std::string> names = root.entries_with("accelerometer_noise_density");
  if (names.empty()) names = root.entries_with("gyroscope_noise_density");
  if (names.empty() && !is_imu(root)) {
    throw InputError("{} describes no IMU: it has no \"accelerometer_noise_density: NUMBER\"", file.name());
  }
  KalibrMap imu = root.child(entry.empty() ? names.front() : entry);
  if (is_imu(imu)) return imu;
  std::string listed;
  for (const std::string& name : names) listed += (listed.empty() ? "" : ", ") + name;
  throw InputError("{} has no IMU named \"{}\"; it has {}", file.name(), excerpt(entry),
                   names.empty() ? "one, with no name" : excerpt(listed));
}

// Kalibr:   a = M f,              w = M C_gyro_i w + A C_gyro_i f.
// OpenVINS: a = Ta R_IMUtoACC f,  w = Tw R_IMUtoGYRO w + Tg f.
void read_kalibr_intrinsics(const KalibrMap& imu, ImuErrorModel& errors) {
  if (imu.find("gyroscopes") || imu.find("accelerometers")) {
    const KalibrMap gyros = imu.child("gyroscopes");
    const Eigen::Matrix3d gyro_R_imu = gyros.matrix<3>("C_gyro_i", 1);
    errors.accelerometer.response = imu.child("accelerometers").matrix<3>("M", 1);
    errors.gyro.response = gyros.matrix<3>("M", 1) * gyro_R_imu;
    errors.g_sensitivity = gyros.matrix<3>("A", 0) * gyro_R_imu;
  } else {
    errors.accelerometer.response = imu.matrix<3>("Ta", 1) * imu.matrix<3>("R_IMUtoACC", 1);
    errors.gyro.response = imu.matrix<3>("Tw", 1) * imu.matrix<3>("R_IMUtoGYRO", 1);
    errors.g_sensitivity = imu.matrix<3>("Tg", 0);
  }
}

}  // namespace

KalibrImu read_kalibr_imu(const std::filesystem::path& path, std::string_view entry,
                          const ImuErrorModel& errors) {
  TextFile file(path, kKalibrLimitMib);
  const KalibrMap imu = pick_kalibr_entry(file, KalibrMap(file, parse_kalibr_yaml(file)), entry);

  KalibrImu result = {.errors = errors, .mount = imu.mount("T_i_b")};
  result.errors.accelerometer.noise_density.fill(imu.number("accelerometer_noise_density", 0, 1));
  result.errors.accelerometer.walk_density.fill(imu.number("accelerometer_random_walk", 0, 1));
  result.errors.gyro.noise_density.fill(imu.number("gyroscope_noise_density", 0, 1));
  result.errors.gyro.walk_density.fill(imu.number("gyroscope_random_walk", 0, 1));
  read_kalibr_intrinsics(imu, result.errors);
  if (imu.find("update_rate")) result.rate_hz = imu.number("update_rate", kLeastImuRateHz, kMostImuRateHz);
  if (imu.find("time_offset")) result.time_offset_s = imu.number("time_offset", -1e10, 1e10);
  return result;
}

}  // namespace navforge::sim
