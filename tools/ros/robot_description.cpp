#include "navforge/tools/ros/robot_description.hpp"

#include <fmt/format.h>

#include "navforge/engine/ros/wire/measurements.hpp"

namespace navforge::ros::nodes {
namespace {

std::string urdf_link(std::string_view name, std::string_view shape = {}) {
  if (shape.empty()) return fmt::format("  <link name=\"{}\"/>\n", name);
  return fmt::format("  <link name=\"{0}\"><visual>{1}</visual><collision>{1}</collision></link>\n", name,
                     shape);
}

// Its child is a link of the same name, with "_link" added.
std::string urdf_joint(std::string_view name, std::string_view parent, const Eigen::Vector3d& place_m,
                       const char* axis) {
  return fmt::format(R"(  <joint name="{0}" type="continuous"><parent link="{1}"/><child link="{0}_link"/>)"
                     R"(<origin xyz="{2:g} {3:g} {4:g}"/><axis xyz="{5}"/></joint>)"
                     "\n",
                     name, parent, place_m.x(), place_m.y(), place_m.z(), axis);
}

}  // namespace

std::string robot_description(const Vehicle& vehicle, std::string_view body_frame) {
  const double radius_m = vehicle.wheel_radius_m;
  const std::string body =
      fmt::format(R"(<origin xyz="{:g} 0 {:g}"/><geometry><box size="{:g} {:g} {:g}"/></geometry>)",
                  vehicle.front_m() - vehicle.length_m() / 2, radius_m, vehicle.length_m(), vehicle.width_m,
                  2 * radius_m);
  const std::string wheel =
      fmt::format(R"(<origin rpy="1.5708 0 0"/><geometry><cylinder radius="{:g}" length="{:g}"/></geometry>)",
                  radius_m, 0.7 * radius_m);

  std::string text = "<?xml version=\"1.0\"?>\n<robot name=\"navforge\">\n" + urdf_link(body_frame, body);
  const auto add = [&](const std::string& name, std::string_view parent, const Eigen::Vector3d& place_m,
                       const char* axis, std::string_view shape) {
    text += urdf_link(name + "_link", shape) + urdf_joint(name, parent, place_m, axis);
  };
  for (size_t side = 0; side < 2; ++side) {
    const double left_m = (side == 0 ? 1 : -1) * vehicle.track_m / 2;
    const std::string pivot = kPivotJoints[side];
    add(pivot, body_frame, {vehicle.wheelbase_m, left_m, 0}, "0 0 1", {});
    add(kWheelJoints[side], pivot + "_link", Eigen::Vector3d::Zero(), "0 1 0", wheel);
    add(kWheelJoints[2 + side], body_frame, {0, left_m, 0}, "0 1 0", wheel);
  }
  add(kSteeringJoint, body_frame, {vehicle.wheelbase_m / 2, 0, 2 * radius_m}, "-1 0 0", {});
  return text + "</robot>\n";
}

}  // namespace navforge::ros::nodes
