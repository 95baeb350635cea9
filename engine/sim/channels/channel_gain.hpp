#pragma once

#include "navforge/engine/sim/channels/channel.hpp"

namespace navforge::sim {

struct Surroundings;

/// A channel's gain. Its input is measured in the standard deviation that thermal noise has in each
/// component, whether or not noise is on, and its output in the kernels' full scale.
class ChannelGain {
 public:
  ChannelGain(const Channel& channel, const gnss::Sky& sky, const Surroundings* surroundings);

  /// The RMS of a signal's envelope at the input.
  double amplitude(double cn0_dbhz) const { return amplitude_at_0_dbhz_ * std::pow(10, cn0_dbhz / 20); }
  /// Of each component: 1, or less after a filter, or 0 with noise off.
  double noise_sigma() const { return noise_sigma_; }

  /// `squares` is the sum, over the sources that arrive, of each one's amplitude squared. With no AGC the
  /// gain depends on nothing that changes in a run, nor on its duration.
  double gain(double squares) const;

  /// The fixed gain of a channel whose own `gain` is 1.
  double headroom_gain() const { return headroom_gain_; }

  /// How far rounding raises the noise, whenever the gain may be low while only noise and satellites arrive.
  /// With noise off it is against the satellites. Zero for packed formats, which keep the sign of any value.
  double rounding_loss_db() const;
  /// Whether most values are then rounded to zero.
  bool erases_signal() const;

 private:
  double noise_sigma_;
  double amplitude_at_0_dbhz_;
  double headroom_gain_;
  double fixed_gain_;
  double agc_sigma_ = 0;    // of the output; zero with no AGC
  double step_sigmas_ = 0;  // between output values
  bool dithered_ = false;
};

/// An upper bound on that of the channel's signals.
double highest_cn0_dbhz(const Channel& channel, const gnss::Sky& sky);

}  // namespace navforge::sim
