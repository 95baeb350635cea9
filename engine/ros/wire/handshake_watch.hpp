#pragma once

#include <cstdint>
#include <stop_token>

namespace navforge::ros {

/// Cyclone DDS takes a secure handshake for done once it has sent the final message. If that is lost, the two
/// sides never meet. So a remote participant that has shown no topic for some seconds is forgotten. Both
/// sides do that, and then shake hands anew. It runs until it is asked to stop.
void watch_handshakes(const std::stop_token& stop, int32_t participant);

}  // namespace navforge::ros
