#pragma once

namespace navforge::ros {

/// Lets clients on Fast DDS call this process's services, which are written as rmw_cyclonedds has them.
///
/// rmw_cyclonedds starts a request and its reply with the client and the call's number. Fast DDS puts those
/// in the packet's inline QoS, which Cyclone DDS 0.10 can neither read nor write. So this moves them in the
/// packets, as they come and go. It cannot reach into encrypted ones.
///
/// Call it on a thread that has just created an entity. False if the domain is not found.
bool translate_fast_dds_calls();

}  // namespace navforge::ros
