#include "navforge/engine/sim/channels/plan/segment.hpp"

namespace navforge::sim {
namespace {

// value + slope b + curvature b^2 at the middle of block b.
struct Parabola {
  double value;
  double slope;
  double curvature;

  // Through a segment's start, middle and end.
  static Parabola through(double start, double middle, double end, double blocks) {
    const double per_block = 1 / blocks;
    const double curvature = 2 * ((end - middle) - (middle - start)) * (per_block * per_block);
    const double start_slope = (end - start) * per_block - curvature * blocks;
    return {start + start_slope / 2 + curvature / 4, start_slope + curvature, curvature};
  }
};

}  // namespace

// The least-squares line over the segment.
SegmentDelay::SegmentDelay(const SegmentRanges& ranges, int blocks) {
  constexpr double kSecondsPerM = 1 / kSpeedOfLightMps;
  const double last = blocks - 1;
  const Parabola code_m = Parabola::through(ranges[0].code_m, ranges[1].code_m, ranges[2].code_m, blocks);
  value_s = (code_m.value - code_m.curvature * (last * (last - 1) / 6)) * kSecondsPerM;
  slope_s = (code_m.slope + code_m.curvature * last) * kSecondsPerM;
}

kernels::CarrierMotion SampleSegment::carrier(const Channel& channel, double carrier_hz,
                                              const SegmentRanges& ranges) const {
  const Parabola carrier_m =
      Parabola::through(ranges[0].carrier_m, ranges[1].carrier_m, ranges[2].carrier_m, blocks);
  const double cycles_per_m = carrier_hz * (1 / kSpeedOfLightMps);
  if (carrier_hz != last_carrier_hz) {
    const double if_hz = carrier_hz - channel.lo_hz;
    last_carrier_hz = carrier_hz;
    last_tone = {
        clock->tone_phase_cycles(if_hz, first_sample + kernels::kBlockSamples / 2) + channel.phase_cycles,
        if_hz * kernels::kBlockSamples / clock->rate_hz()};
  }
  const kernels::Tone tone = last_tone;
  return {.phase_cycles = tone.phase_cycles - carrier_m.value * cycles_per_m,
          .step_cycles = tone.step_cycles - carrier_m.slope * cycles_per_m,
          .curvature_cycles = -carrier_m.curvature * cycles_per_m,
          .tone = tone};
}

const SampleSegment::Periods& SampleSegment::periods(int64_t offset_ns, int64_t period_ns) const {
  if (offset_ns != last_periods.offset_ns || period_ns != last_periods.period_ns) {
    const int64_t t_ns = reading.t_ns + offset_ns;
    last_periods = {offset_ns, period_ns, t_ns / period_ns,
                    (static_cast<double>(t_ns % period_ns) + reading.fraction_ns) / 1e9};
  }
  return last_periods;
}

}  // namespace navforge::sim
