#pragma once

#include <string>

#include "navforge/engine/core/plane/vehicle.hpp"

namespace navforge::ros::nodes {

/// The car as URDF, with the joints of `joint_states`. The sensors' mounts are on `tf_static` instead.
std::string robot_description(const Vehicle& vehicle, std::string_view body_frame);

}  // namespace navforge::ros::nodes
