#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace navforge::kernels {

/// A chip after the front end's filter: a Kaiser-windowed sinc with no delay and a 60 dB stop band.
class ChipPulse {
 public:
  /// `cutoff` is the filter's -6 dB point and `nyquist` the offset from the carrier at which aliasing starts,
  /// both in chip rates. The transition is 25% of `cutoff` on each side, or down to 5% to end at `nyquist`.
  /// `shape` holds the levels of equal parts of the chip; with none, it is square.
  ChipPulse(double cutoff, double nyquist, std::span<const float> shape = {});

  int points_per_chip() const { return points_per_chip_; }
  /// How far the pulse spreads to either side of its chip.
  double spread_chips() const { return spread_chips_; }
  int reach_chips() const { return static_cast<int>(std::ceil(spread_chips_)); }
  /// The power of a long run of random chips, and its RMS slope for each chip at unit power.
  double energy() const { return energy_; }
  double rms_slope() const { return rms_slope_; }
  /// The largest level that any run of chips reaches.
  double peak() const;

  /// The filtered waveform of a run of chip levels. Point 0 is at the leading edge of chip `reach_chips()`,
  /// and that many chips at each end serve only as neighbours.
  std::vector<float> filter(std::span<const float> levels) const;

 private:
  int points_per_chip_;
  double spread_chips_;
  double energy_ = 0;
  double rms_slope_ = 0;
  std::vector<float> pulse_;  // from -reach_chips() to reach_chips() + 1
};

}  // namespace navforge::kernels
