#pragma once

#include "navforge/engine/core/time/sample_clock.hpp"
#include "navforge/engine/sim/channels/channel.hpp"
#include "navforge/engine/sim/channels/plan/range_track.hpp"
#include "navforge/engine/sim/world/site.hpp"
#include "navforge/kernels/synthesis/plan.hpp"

namespace navforge::sim {

/// When a sample is really taken, and the receiver's clock error then, as a range.
struct Sampling {
  AntennaInstant antenna;
  double clock_m;
  AntennaPose pose;  // only where there are rays or wind-up
};

/// Ranges at a segment's start, middle and end.
using SegmentRanges = std::array<RangeTrack::Ranges, 3>;

inline SegmentRanges lengthened(SegmentRanges ranges, double by_m) {
  for (RangeTrack::Ranges& range : ranges) range = {range.code_m + by_m, range.carrier_m + by_m};
  return ranges;
}

/// Adds lags that are known only within a cycle to the carrier, each taken nearest to the middle one.
inline void add_carrier_lags(const std::array<double, 3>& lags_cycles, double carrier_hz,
                             SegmentRanges& ranges) {
  for (size_t i = 0; i < ranges.size(); ++i)
    ranges[i].carrier_m +=
        (lags_cycles[i] - std::rint(lags_cycles[i] - lags_cycles[1])) * kSpeedOfLightMps / carrier_hz;
}

/// How far behind the receiver's clock a waveform is: value + slope b at the middle of block b.
struct SegmentDelay {
  explicit SegmentDelay(const SegmentRanges& ranges, int blocks = kernels::kSegmentBlocks);

  double value_s;
  double slope_s;

  double at_first_sample_s() const { return value_s - slope_s / 2; }
};

/// What all emitters of one segment of a channel share, or of a span of them.
struct SampleSegment {
  const SampleClock* clock;
  int64_t first_sample;
  SampleClock::Instant reading;  // of the receiver's clock at that sample
  std::array<Sampling, 3> at;    // its start, middle and end
  int blocks = kernels::kSegmentBlocks;

  double sample_period_s = 1 / clock->rate_hz();

  /// exp(j 2 pi ((carrier - oscillator) t - carrier range / wavelength)), with an amplitude of zero.
  kernels::CarrierMotion carrier(const Channel& channel, double carrier_hz,
                                 const SegmentRanges& ranges) const;
  /// The waveform's own seconds in a sample.
  double sample_s(const SegmentDelay& delay) const {
    return sample_period_s - delay.slope_s / kernels::kBlockSamples;
  }

  /// The first sample's reading, plus `offset_ns`, as whole periods and the rest.
  struct Periods {
    int64_t offset_ns;
    int64_t period_ns = 0;
    int64_t whole;
    double rest_s;
  };
  const Periods& periods(int64_t offset_ns, int64_t period_ns) const;

  // Successive satellites mostly ask the same, and these take divisions of wide integers.
  mutable Periods last_periods;
  mutable double last_carrier_hz = 0;
  mutable kernels::Tone last_tone;
};

/// A part of a carrier, turned by `phase_cycles`.
inline kernels::CarrierMotion part_of(kernels::CarrierMotion carrier, double power_share,
                                      double phase_cycles) {
  carrier.amplitude *= std::sqrt(power_share);
  carrier.phase_cycles += phase_cycles;
  return carrier;
}

}  // namespace navforge::sim
