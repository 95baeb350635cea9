#pragma once

#include <cstdint>
#include <string_view>

namespace navforge::receiver {

/// A flag has been raised or lowered.
struct Alert {
  enum class Kind { kJamming, kSpoofing };

  int64_t t_ns = 0;
  Kind kind = Kind::kJamming;
  double lo_hz = 0;           // of the band that is jammed
  std::string_view evidence;  // empty when the flag is lowered
};

}  // namespace navforge::receiver
