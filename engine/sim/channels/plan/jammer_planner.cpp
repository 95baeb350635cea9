#include "navforge/engine/sim/channels/plan/jammer_planner.hpp"

namespace navforge::sim {

JammerPlanner::JammerPlanner(const Jammer& jammer, kernels::RandomStream stream, const Channel& channel,
                             WaveformBank& bank)
    : jammer_(&jammer), channel_(&channel), filtered_(jammer, channel) {
  if (jammer.kind == Jammer::Kind::kNoise && filtered_.power > 0)
    noise_.emplace(NoiseBand{filtered_.noise_band_hz}, stream, channel, bank);
}

double JammerPlanner::phase_periods(const SampleSegment& segment, const SegmentDelay& delay) const {
  const double into_period_s =
      (static_cast<double>(segment.reading.t_ns % jammer_->period_ns) + segment.reading.fraction_ns) / 1e9;
  return (into_period_s - delay.at_first_sample_s()) / seconds_from_ns(jammer_->period_ns);
}

// Whether the segment lies between two pulses, or two of a chirp's crossings of the band.
bool JammerPlanner::is_silent(const SampleSegment& segment, const SegmentDelay& delay) const {
  if (jammer_->kind == Jammer::Kind::kTone || jammer_->kind == Jammer::Kind::kNoise) return false;
  const double opened = phase_periods(segment, delay) - filtered_.open_periods;
  const double first = opened - std::floor(opened);
  const double length =
      kernels::kSegmentSamples * segment.sample_s(delay) / seconds_from_ns(jammer_->period_ns);
  return first > filtered_.width_periods && first + length < 1;
}

double JammerPlanner::add(const SampleSegment& segment, const Site& site, const ChannelGain& gain,
                          kernels::Plan& out) const {
  AntennaPose pose = segment.at[1].pose;
  pose.t_ns = std::max<int64_t>(0, pose.t_ns);  // a clock that is ahead samples before the start
  const double power = filtered_.power * jammer_->share_at(site, pose);
  if (power == 0) return 0;
  SegmentRanges arriving;
  for (size_t i = 0; i < arriving.size(); ++i) {
    const AntennaPose& at = segment.at[i].pose;
    const double range_m = jammer_->range_m(at.ecef_m) + segment.at[i].clock_m;
    const Detour detour = site.antenna_detour(jammer_->arrival_ecef(at.ecef_m), at, filtered_.centre_hz);
    arriving[i] = {range_m + detour.code_m, range_m + detour.carrier_m};
  }
  double amplitude = 0;
  for (const CablePath& path : channel_->paths) {
    const SegmentRanges ranges = lengthened(arriving, path.delay_m);
    const SegmentDelay delay(ranges);
    if (is_silent(segment, delay)) continue;
    kernels::CarrierMotion carrier = segment.carrier(*channel_, filtered_.centre_hz, ranges);
    carrier.amplitude = path.amplitude * gain.amplitude(jammer_->jn0_dbhz) * std::sqrt(power);
    carrier.tone.reset();
    if (noise_) {
      noise_->add(segment, delay, carrier, out);
    } else {
      add_sweep(segment, delay, carrier, out);
    }
    amplitude += carrier.amplitude;
  }
  return amplitude;
}

void JammerPlanner::add_sweep(const SampleSegment& segment, const SegmentDelay& delay,
                              const kernels::CarrierMotion& carrier, kernels::Plan& out) const {
  if (jammer_->kind == Jammer::Kind::kTone) return out.add(kernels::SweepMotion{}, carrier);
  const double period_s = seconds_from_ns(jammer_->period_ns);
  kernels::SweepMotion sweep = {.phase_periods = phase_periods(segment, delay),
                                .periods_per_sample = segment.sample_s(delay) / period_s,
                                .depth_cycles = std::abs(jammer_->width_hz) * period_s / 2,
                                .open_periods = filtered_.open_periods,
                                .width_periods = filtered_.width_periods,
                                .ramp_periods = filtered_.ramp_periods};
  out.add(sweep, carrier);
  if (jammer_->kind == Jammer::Kind::kPulsed) return;
  // exp(+-j x) = cos x +- j cos(x - pi/2)
  sweep.offset_cycles = -0.25;
  out.add(sweep, part_of(carrier, 1, std::copysign(0.25, jammer_->width_hz)));
}

}  // namespace navforge::sim
