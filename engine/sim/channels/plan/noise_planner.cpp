#include "navforge/engine/sim/channels/plan/noise_planner.hpp"

namespace navforge::sim {
namespace {

// The pattern of each way to draw a group's chips.
constexpr auto kNoisePatterns = [] {
  constexpr auto kLevels = NoiseBand::kLevels;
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

void NoisePlanner::add(const SampleSegment& segment, const SegmentDelay& delay,
                       const kernels::CarrierMotion& carrier, kernels::Plan& out) const {
  const auto rate_hz = static_cast<double>(chip_rate_hz_);
  const double into_second_s =
      (static_cast<double>(segment.reading.t_ns % kNsPerSecond) + segment.reading.fraction_ns) / 1e9;
  const double chips = (into_second_s - delay.at_first_sample_s()) * rate_hz;
  const double whole = std::floor(chips);
  const kernels::TrainMotion train = {
      segment.reading.t_ns / kNsPerSecond * chip_rate_hz_ + static_cast<int64_t>(whole), chips - whole,
      segment.sample_s(delay) * rate_hz};
  for (const int component : {0, 1})
    draw_groups(stream_, component, out.add(*table_, train, part_of(carrier, 0.5, 0.25 * component)));
}

}  // namespace navforge::sim
