#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/sensors/antenna.hpp"
#include "navforge/kernels/synthesis/sample_format.hpp"

namespace navforge::sim {

/// A way through a front end. Ripple across the band is a second, weaker one.
struct CablePath {
  double delay_m = 0;
  double amplitude = 1;
};

/// An antenna, a band and a front end.
struct Channel {
  std::string name;
  Antenna antenna;
  std::vector<const gnss::Signal*> signals;
  double sample_rate_hz = 0;
  double lo_hz = 0;         // the radio frequency that lands on 0 Hz
  double bandwidth_hz = 0;  // between the -6 dB points, centred on each signal's carrier
  kernels::SampleFormat format;
  bool noise = true;
  bool filters_noise = false;
  bool agc = false;
  double gain = 1;  // against the other channels; at most 1
  double phase_cycles = 0;
  std::vector<CablePath> paths = {{}};
  int converter_bits = 16;  // a player may drop the lowest bits of a 16-bit value

  double if_hz(const gnss::Signal& signal) const { return signal.centre_hz - lo_hz; }

  /// The widest band around each of a signal's carriers that does not alias. Real samples also fold at 0 Hz.
  double room_hz(const gnss::Signal& signal) const {
    const double low_hz = signal.lowest_hz() - lo_hz;
    const double high_hz = signal.highest_hz() - lo_hz;
    const double to_nyquist_hz = sample_rate_hz / 2 - std::max(-low_hz, high_hz);
    return 2 * (format.complex ? to_nyquist_hz : std::min(to_nyquist_hz, std::max(low_hz, -high_hz)));
  }

  static double narrowest_band_hz(const gnss::Signal& signal) { return 0.75 * signal.edge_rate_hz; }
  /// The filter's stop band then starts where aliasing would.
  static constexpr double kUsualShareOfRoom = 0.8;
  double usual_band_hz(const gnss::Signal& signal) const {
    return std::max(narrowest_band_hz(signal), std::floor(kUsualShareOfRoom * room_hz(signal)));
  }
  /// A signal near the channel's edge gets less than `bandwidth_hz`.
  double band_hz(const gnss::Signal& signal) const {
    return bandwidth_hz <= room_hz(signal) ? bandwidth_hz : usual_band_hz(signal);
  }
};

}  // namespace navforge::sim
