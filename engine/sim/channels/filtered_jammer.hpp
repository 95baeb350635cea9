#pragma once

#include "navforge/engine/sim/channels/channel.hpp"
#include "navforge/engine/sim/world/jammer.hpp"

namespace navforge::sim {

/// A channel's filter, from the lowest edge of any signal's band to the highest.
struct Passband {
  explicit Passband(const Channel& channel);
  bool contains(double frequency_hz) const { return low_hz <= frequency_hz && frequency_hz <= high_hz; }
  double width_hz() const { return high_hz - low_hz; }
  /// The filter's rise time, in periods of a jammer.
  double rise_periods(const Jammer& jammer) const {
    return std::min(0.5, 2 / width_hz() / seconds_from_ns(jammer.period_ns));
  }

  double low_hz = INFINITY;
  double high_hz = 0;
  double transition_hz = INFINITY;
  double spare_hz = INFINITY;  // from its edges to where aliasing starts
};

/// What a channel's filter leaves of a jammer.
struct FilteredJammer {
  FilteredJammer(const Jammer& jammer, const Channel& channel);

  double power = 0;  // of its envelope at the peak, against the jammer's own
  double centre_hz;
  double noise_band_hz = 0;
  // When a chirp is inside the band or a pulse is on, as in kernels::SweepMotion.
  double open_periods = 0;
  double width_periods = 1;
  double ramp_periods = 0;
};

}  // namespace navforge::sim
