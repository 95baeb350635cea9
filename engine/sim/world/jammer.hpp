#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/world/site.hpp"
#include "navforge/engine/sim/world/transmitter.hpp"

namespace navforge::sim {

/// A source of interference.
struct Jammer : Transmitter {
  enum class Kind { kTone, kChirp, kPulsed, kNoise };

  Kind kind = Kind::kTone;
  double centre_hz = gnss::kGpsL1Hz;
  double width_hz = 0;    // of the noise, or of the sweep, which goes down if this is negative
  int64_t period_ns = 0;  // of the sweep or the pulses
  double duty = 1;
  /// Its power while it is on, over the noise density, at an antenna's 0 dB.
  double jn0_dbhz = 0;

  /// Its power at an antenna, against `jn0_dbhz`: from 0 to 1.
  double share_at(const Site& site, const AntennaPose& at) const;
  /// The spectral separation coefficient: what J/N0 is multiplied by to give the rise of the noise after
  /// despreading, for a front end that passes twice the signal's main lobes.
  double overlap_s(const gnss::Signal& signal, double carrier_hz) const;
};

}  // namespace navforge::sim
