#include <fmt/ranges.h>

#include <Eigen/Geometry>

#include "navforge/engine/sim/sensors/camera/camera_config.hpp"
#include "navforge/engine/sim/sensors/kalibr_yaml.hpp"

// Kalibr's camchain.yaml, also as OpenVINS writes it.
namespace navforge::sim {
namespace {

// A file's rotation has few digits.
Mount mounted_on(const Mount& parent, const Mount& child) {
  return {parent.position_body_m + parent.body_R_sensor * child.position_body_m,
          Eigen::Quaterniond(parent.body_R_sensor * child.body_R_sensor).normalized().toRotationMatrix()};
}

void read_lens(const KalibrMap& entry, Camera& camera) {
  const auto word = [&](const char* key) { return lower_case(trim(entry.required(key).Scalar())); };
  if (word("camera_model") != "pinhole")
    throw entry.error(entry.required("camera_model"), "camera_model must be pinhole");
  const std::string model = word("distortion_model");
  camera.is_fisheye = model == "equidistant" || model == "equi";
  if (!camera.is_fisheye && model != "radtan" && model != "none")
    throw entry.error(entry.required("distortion_model"),
                      "distortion_model must be radtan, equidistant or none");
  const std::vector<double> size_px = entry.numbers("resolution", 2, 16, 20'000);
  const std::vector<double> terms_px = entry.numbers("intrinsics", 4, 1, 1e5);
  camera.width_px = static_cast<int>(size_px[0]);
  camera.height_px = static_cast<int>(size_px[1]);
  std::tie(camera.fx_px, camera.fy_px, camera.cx_px, camera.cy_px) =
      std::tuple(terms_px[0], terms_px[1], terms_px[2], terms_px[3]);
  if (model == "none") return;
  const std::vector<double> terms = entry.numbers("distortion_coeffs", 4, -10, 10);
  camera.k1 = terms[0];
  camera.k2 = terms[1];
  (camera.is_fisheye ? camera.k3 : camera.p1) = terms[2];
  (camera.is_fisheye ? camera.k4 : camera.p2) = terms[3];
}

}  // namespace

CameraConfig ListedCameraConfig::calibrated(const Mount& imu_mount) const {
  if (!kalibr) return config;
  TextFile file(*kalibr, kKalibrLimitMib);
  const KalibrMap root(file, parse_kalibr_yaml(file));
  const std::vector<std::string> names = root.entries_with("intrinsics");
  const size_t index = kalibr_entry ? std::ranges::find(names, *kalibr_entry) - names.begin() : kalibr_index;
  if (index >= names.size()) {
    throw InputError("{} has no camera for \"{}\"; its entries with intrinsics are: {}", file.name(),
                     excerpt(kalibr_entry.value_or(config.name)),
                     names.empty() ? "none" : excerpt(fmt::to_string(fmt::join(names, ", "))));
  }
  const KalibrMap entry = root.child(names[index]);
  CameraConfig whole = config;
  read_lens(entry, whole.camera);
  if (entry.find("timeshift_cam_imu")) whole.time_offset_s += entry.number("timeshift_cam_imu", -10, 10);
  Mount& mount = whole.camera.mount;
  if (entry.find("T_cam_imu")) {
    mount = mounted_on(imu_mount, entry.mount("T_cam_imu"));
  } else if (entry.find("T_imu_cam")) {
    const auto [position_m, camera_R_imu] = entry.mount("T_imu_cam");
    mount = mounted_on(imu_mount, {-camera_R_imu.transpose() * position_m, camera_R_imu.transpose()});
  } else {
    for (size_t i = 1; i <= index; ++i) {
      const KalibrMap next = root.child(names[i]);
      next.required("T_cn_cnm1");
      mount = mounted_on(mount, next.mount("T_cn_cnm1"));
    }
  }
  return whole;
}

}  // namespace navforge::sim
