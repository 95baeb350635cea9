#pragma once

#include "navforge/engine/sim/channels/channel_gain.hpp"
#include "navforge/engine/sim/channels/filtered_jammer.hpp"
#include "navforge/engine/sim/channels/plan/noise_planner.hpp"

namespace navforge::sim {

/// The emitters of one jammer in one channel. The arguments outlive it.
class JammerPlanner {
 public:
  JammerPlanner(const Jammer& jammer, kernels::RandomStream stream, const Channel& channel,
                WaveformBank& bank);

  /// Returns the peak amplitude of its envelope in the segment.
  double add(const SampleSegment& segment, const Site& site, const ChannelGain& gain,
             kernels::Plan& out) const;

 private:
  double phase_periods(const SampleSegment& segment, const SegmentDelay& delay) const;
  bool is_silent(const SampleSegment& segment, const SegmentDelay& delay) const;
  void add_sweep(const SampleSegment& segment, const SegmentDelay& delay,
                 const kernels::CarrierMotion& carrier, kernels::Plan& out) const;

  const Jammer* jammer_;
  const Channel* channel_;
  FilteredJammer filtered_;
  std::optional<NoisePlanner> noise_;
};

}  // namespace navforge::sim
