#pragma once

#include <yaml-cpp/yaml.h>

#include <Eigen/LU>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/core/geodesy/frames.hpp"

// What Kalibr's files of IMUs and of cameras share.
namespace navforge::sim {

inline constexpr size_t kKalibrLimitMib = 1;

/// A YAML mapping whose errors name the file and the line. Keys match in any letter case.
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

  /// The keys whose values have `key`.
  std::vector<std::string> entries_with(std::string_view key) const {
    std::vector<std::string> names;
    if (!node_.IsMap()) return names;
    for (const auto& item : node_) {
      if (KalibrMap(file_, item.second).find(key)) names.push_back(item.first.Scalar());
    }
    return names;
  }

  YAML::Node required(std::string_view key) const {
    const auto node = find(key);
    if (!node) throw error(node_, fmt::format("the IMU or camera that starts here has no {}", key));
    return *node;
  }

  std::vector<double> numbers(std::string_view key, size_t count, double least, double most) const {
    const YAML::Node list = required(key);
    if (!list.IsSequence() || list.size() != count)
      throw error(list, fmt::format("{} must be a list of {} numbers, with decimal points", key, count));
    std::vector<double> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = checked(list[i], key, least, most);
    return values;
  }

  /// From a matrix that takes points of a parent frame into the sensor's: where the sensor is in the parent.
  Mount mount(std::string_view key) const {
    const Eigen::Matrix4d sensor_T_parent = matrix<4>(key, 1);
    const Eigen::Matrix3d parent_R_sensor = sensor_T_parent.topLeftCorner<3, 3>().transpose();
    if (!parent_R_sensor.isUnitary(1e-3) || parent_R_sensor.determinant() < 0)
      throw error(required(key), fmt::format("{} must be a rotation and a translation", key));
    return {-parent_R_sensor * sensor_T_parent.topRightCorner<3, 1>(), parent_R_sensor};
  }

  double number(std::string_view key, double least, double most) const {
    return checked(required(key), key, least, most);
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

inline YAML::Node parse_kalibr_yaml(TextFile& file) {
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

}  // namespace navforge::sim
