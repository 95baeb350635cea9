#pragma once

#include <algorithm>
#include <cstdint>

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

/// What a receiver measures of one signal at one epoch, with RINEX's signs.
struct Observation {
  int64_t t_ns = 0;
  SatelliteId satellite;
  const Signal* signal = nullptr;
  bool tracked = false;  // if not, the rest is zero
  bool has_carrier = true;
  bool lost_lock = false;  // since the epoch before
  bool half_cycle_unknown = false;
  double pseudorange_m = 0;
  double carrier_cycles = 0;  // grows with range
  double doppler_hz = 0;      // positive for a satellite that approaches
  double cn0_dbhz = 0;
  int64_t unbroken_since_ns = 0;  // the carrier's last loss of lock that is known
  int frequency_channel = 0;      // of GLONASS, from a receiver that has had to find it
};

/// Takes the leading observations that agree with the first in `key` off `rest`.
template <class Key>
std::span<const Observation> take_same(std::span<const Observation>& rest, Key Observation::* key) {
  const auto end =
      std::ranges::find_if(rest, [&](const Observation& seen) { return seen.*key != rest[0].*key; });
  const std::span<const Observation> same(rest.begin(), end);
  rest = rest.subspan(same.size());
  return same;
}

}  // namespace navforge::gnss
