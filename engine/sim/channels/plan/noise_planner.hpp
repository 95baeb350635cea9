#pragma once

#include "navforge/engine/sim/channels/plan/segment.hpp"
#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"

namespace navforge::sim {

/// The two emitters of a band of noise.
class NoisePlanner {
 public:
  NoisePlanner(const NoiseBand& band, kernels::RandomStream stream, const Channel& channel,
               WaveformBank& bank)
      : stream_(stream),
        chip_rate_hz_(band.chip_rate_hz()),
        table_(&bank.noise(band, channel.sample_rate_hz)) {}

  /// `carrier` is the middle of the band, and has the RMS of the noise's envelope.
  void add(const SampleSegment& segment, const SegmentDelay& delay, const kernels::CarrierMotion& carrier,
           kernels::Plan& out) const;

 private:
  kernels::RandomStream stream_;
  int64_t chip_rate_hz_;
  const kernels::GroupTable* table_;
};

}  // namespace navforge::sim
