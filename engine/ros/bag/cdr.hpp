#pragma once

#include <memory>
#include <span>
#include <vector>

#include "navforge/engine/ros/wire/definitions.hpp"

// Messages as a bag holds them: four bytes that give the encoding, then CDR.
namespace navforge::ros::bags {

std::vector<char> encode(const AnyTopic& topic, const void* message);

/// The topic's C struct, with all that it points to. Null if the bytes are no such message.
std::shared_ptr<const void> decode(const AnyTopic& topic, std::span<const char> bytes);

}  // namespace navforge::ros::bags
