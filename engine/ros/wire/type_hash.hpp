#pragma once

#include <string>

#include "navforge/engine/ros/wire/topics.hpp"

namespace navforge::ros {

/// "RIHS01_" and 64 hexadecimal digits, by which ROS 2 tells versions of a type apart (REP 2011).
std::string type_hash(const AnyTopic& topic);

}  // namespace navforge::ros
