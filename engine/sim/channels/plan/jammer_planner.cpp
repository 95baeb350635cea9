#include "navforge/engine/sim/channels/plan/jammer_planner.hpp"

namespace navforge::sim {
namespace {

// The pattern of each way to draw a group's chips.
constexpr auto kNoisePatterns = [] {
  constexpr auto kLevels = WaveformBank::kNoiseLevels;
  std::array<uint8_t, kLevels.size() * kLevels.size() * kLevels.size() * kLevels.size()> patterns{};
  for (size_t draw = 0; draw < patterns.size(); ++draw) {
    std::array<uint8_t, kernels::kGroupChips> chips{};
    for (size_t i = 0, rest = draw; i < chips.size(); ++i, rest /= kLevels.size())
      chips[i] = kLevels[rest % kLevels.size()];
    patterns[draw] = kernels::chip_pattern(chips.data(), kernels::kGroupChips, 3);
  }
  return patterns;
}();

// A group is a pure function of its number, so every antenna gets the same noise at its own delay.
void draw_groups(kernels::RandomStream stream, int component, kernels::Plan::Patterns groups) {
  auto group = static_cast<uint64_t>(groups.first_chip / kernels::kGroupChips);
  philox4x32_ctr_t words{};
  for (size_t i = 0; i < groups.patterns.size(); ++i, ++group) {
    if (i == 0 || group % 8 == 0) words = kernels::random_words(stream, group / 8 * 2 + component);
    const uint32_t draw = (words.v[group / 2 % 4] >> (group % 2 * 16)) & 0xFFFF;
    groups.patterns[i] = kNoisePatterns[draw * kNoisePatterns.size() >> 16];
  }
}

}  // namespace

JammerPlanner::JammerPlanner(const Jammer& jammer, kernels::RandomStream stream, const Channel& channel,
                             WaveformBank& bank)
    : jammer_(&jammer),
      stream_(stream),
      channel_(&channel),
      filtered_(jammer, channel),
      noise_chip_rate_hz_(std::llround(WaveformBank::kNoiseChipsPerBand * filtered_.noise_band_hz)) {
  if (jammer.kind == Jammer::Kind::kNoise && filtered_.power > 0)
    noise_table_ = &bank.noise(channel.sample_rate_hz / static_cast<double>(noise_chip_rate_hz_));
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
  SegmentRanges ranges;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const double range_m = jammer_->range_m(segment.at[i].pose.ecef_m) + segment.at[i].clock_m;
    ranges[i] = {range_m, range_m};
  }
  if (is_silent(segment, SegmentDelay(ranges))) return 0;
  kernels::CarrierMotion carrier = segment.carrier(*channel_, filtered_.centre_hz, ranges);
  carrier.amplitude = gain.amplitude(jammer_->jn0_dbhz) * std::sqrt(power);
  carrier.tone.reset();
  if (noise_table_ != nullptr) {
    add_noise(segment, SegmentDelay(ranges), carrier, out);
  } else {
    add_sweep(segment, SegmentDelay(ranges), carrier, out);
  }
  return carrier.amplitude;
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

void JammerPlanner::add_noise(const SampleSegment& segment, const SegmentDelay& delay,
                              const kernels::CarrierMotion& carrier, kernels::Plan& out) const {
  const auto rate_hz = static_cast<double>(noise_chip_rate_hz_);
  const double into_second_s =
      (static_cast<double>(segment.reading.t_ns % kNsPerSecond) + segment.reading.fraction_ns) / 1e9;
  const double chips = (into_second_s - delay.at_first_sample_s()) * rate_hz;
  const double whole = std::floor(chips);
  const kernels::TrainMotion train = {
      segment.reading.t_ns / kNsPerSecond * noise_chip_rate_hz_ + static_cast<int64_t>(whole), chips - whole,
      segment.sample_s(delay) * rate_hz};
  for (const int component : {0, 1})
    draw_groups(stream_, component, out.add(*noise_table_, train, part_of(carrier, 0.5, 0.25 * component)));
}

}  // namespace navforge::sim
