#include "navforge/engine/sim/sensors/imu/kalibr.hpp"

#include <yaml-cpp/yaml.h>

#include <Eigen/LU>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/base/text_file.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kKalibrLimitMib = 1;

// A YAML mapping whose errors name the file and the line. Keys match in any letter case.
class KalibrMap {
 public:
  KalibrMap(const TextFile& file, const YAML::Node& node) : file_(file), node_(node) {}

  std::optional<YAML::Node> find(std::string_view key) const {
    std::optional<YAML::Node> found;
    if (!node_.IsMap()) return found;
    for (const auto& item : node_) {
      if (lower_case(trim(item.first.Scalar())) != lower_case(key)) continue;
      if (found) throw error(item.first, fmt::format("{} is given twice", excerpt(key)));
      found.emplace(item.second);
    }
    return found;
  }

  KalibrMap child(std::string_view key) const { return {file_, find(key).value_or(YAML::Node())}; }

  // Keys whose values describe an IMU.
  std::vector<std::string> entry_names() const {
    std::vector<std::string> names;
    if (!node_.IsMap()) return names;
    for (const auto& item : node_) {
      if (KalibrMap(file_, item.second).is_imu()) names.push_back(item.first.Scalar());
    }
    return names;
  }

  bool is_imu() const { return find("accelerometer_noise_density") || find("gyroscope_noise_density"); }

  double number(std::string_view key, double least, double most) const {
    const auto node = find(key);
    if (!node) throw error(node_, fmt::format("the IMU that starts here has no {}", key));
    return checked(*node, key, least, most);
  }

  template <int kSize>
  Eigen::Matrix<double, kSize, kSize> matrix(std::string_view key, double fallback_diagonal) const {
    Eigen::Matrix<double, kSize, kSize> values = fallback_diagonal * decltype(values)::Identity();
    const auto rows = find(key);
    if (!rows) return values;
    const auto require_list = [&](const YAML::Node& node) {
      if (node.IsSequence() && node.size() == kSize) return;
      throw error(node, fmt::format("{0} must be {1} rows of {1} numbers, with decimal points", key, kSize));
    };
    require_list(*rows);
    for (int row = 0; row < kSize; ++row) {
      require_list((*rows)[row]);
      for (int column = 0; column < kSize; ++column) {
        values(row, column) = checked((*rows)[row][column], key, -100, 100);
      }
    }
    return values;
  }

  InputError error(const YAML::Node& node, std::string_view message) const {
    return file_.error_at(node.Mark().line + 1, message);
  }

 private:
  double checked(const YAML::Node& node, std::string_view key, double least, double most) const {
    const auto value = parse_number(node.Scalar());
    if (value && *value >= least && *value <= most) return *value;
    throw error(node, fmt::format("{} holds \"{}\"; it must be a number from {} to {}, with a decimal point",
                                  key, excerpt(node.Scalar()), least, most));
  }

  const TextFile& file_;
  YAML::Node node_;
};

YAML::Node parse_kalibr_yaml(TextFile& file) {
  std::string text;
  while (const auto line = file.next_line()) {
    // What pasting from a web page leaves, and the parser's own messages would not name.
    const std::string_view code = line->substr(0, line->find('#'));
    if (code.find("\xC2\xA0") != code.npos) throw file.error("there is a no-break space; use a plain one");
    if (code.starts_with('\t') && !trim(code).empty())
      throw file.error("YAML is indented with spaces, not tabs");
    if (code.starts_with("```")) throw file.error("remove the Markdown fence");
    // OpenCV's "%YAML:1.0" is not YAML.
    text.append(line->starts_with('%') ? "" : *line).push_back('\n');
  }
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& problem) {
    throw file.error_at(problem.mark.line + 1, "this is not valid YAML: " + excerpt(problem.msg));
  }
}

KalibrMap pick_kalibr_entry(const TextFile& file, const KalibrMap& root, std::string_view entry) {
  if (entry.empty() && root.is_imu()) return root;
  const std::vector<std::string> names = root.entry_names();
  if (names.empty() && !root.is_imu()) {
    throw InputError("{} describes no IMU: it has no \"accelerometer_noise_density: NUMBER\"", file.name());
  }
  KalibrMap imu = root.child(entry.empty() ? names.front() : entry);
  if (imu.is_imu()) return imu;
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

Mount read_kalibr_mount(const KalibrMap& imu) {
  const Eigen::Matrix4d imu_T_first = imu.matrix<4>("T_i_b", 1);
  const Eigen::Matrix3d first_R_imu = imu_T_first.topLeftCorner<3, 3>().transpose();
  if (!first_R_imu.isUnitary(1e-3) || first_R_imu.determinant() < 0) {
    throw imu.error(*imu.find("T_i_b"), "T_i_b must be a rotation and a translation");
  }
  return {-first_R_imu * imu_T_first.topRightCorner<3, 1>(), first_R_imu};
}

}  // namespace

KalibrImu read_kalibr_imu(const std::filesystem::path& path, std::string_view entry,
                          const ImuErrorModel& errors) {
  TextFile file(path, kKalibrLimitMib);
  const KalibrMap imu = pick_kalibr_entry(file, KalibrMap(file, parse_kalibr_yaml(file)), entry);

  KalibrImu result = {.errors = errors, .mount = read_kalibr_mount(imu)};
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
