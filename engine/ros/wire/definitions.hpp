#pragma once

#include <string>
#include <vector>

#include "navforge/engine/ros/wire/topics.hpp"

namespace navforge::ros {

/// A field of a message, in the words of a .msg file.
struct MessageField {
  std::string type;  // as "float64" or "std_msgs/Header"
  std::string name;
  bool is_sequence = false;
  size_t length = 0;  // of an array

  bool is_nested() const { return type.find('/') != std::string::npos; }
};

/// As "sensor_msgs/msg/Imu", or "std_srvs/srv/Trigger_Request".
std::string type_name(const AnyTopic& topic);
/// As "sensor_msgs/Imu".
std::string short_type_name(const AnyTopic& topic);

// A type is named as "sensor_msgs/Imu", and must be in ros_messages.idl.
const std::vector<MessageField>& fields_of(const std::string& type);
/// All that it holds, however deeply, in order of name.
std::vector<std::string> types_within(const std::string& type);
/// Its .msg text and that of those types, as MCAP and ROS bags join them.
std::string definition_of(const std::string& type);

}  // namespace navforge::ros
