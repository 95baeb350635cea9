#include "navforge/kernels/correlation/replica.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

namespace navforge::kernels {
namespace {

constexpr int kPulseStepsPerChip = 480;  // a multiple of the usual numbers of parts
constexpr int kLeadChips = 64;           // covers the margin and the filter's reach

// The offset makes the conversion round to the nearest.
int16_t quantised(float level) {
  return static_cast<int16_t>(
      std::clamp(static_cast<int>(level + 4096.5F) - 4096, -Replica::kMostLevel, Replica::kMostLevel));
}

// A chip after a Hann-windowed sinc, from `reach` chips before its start to as long after its end.
std::vector<float> filtered_chip(std::span<const float> shape, double cutoff_per_chip, int reach) {
  using std::numbers::pi;
  const int half = reach * kPulseStepsPerChip;
  const double window_chips = std::min<double>(reach, 4 / cutoff_per_chip);
  std::vector<double> step_response(2 * half + 1);
  for (int i = 0; i < 2 * half; ++i) {
    const double x = (i + 0.5 - half) / kPulseStepsPerChip;
    const double window = std::abs(x) < window_chips ? 1 + std::cos(pi * x / window_chips) : 0;
    step_response[i + 1] = step_response[i] + window * std::sin(2 * pi * cutoff_per_chip * x) / x;
  }
  const auto step_at = [&](int i) {
    return step_response[std::clamp(i, 0, 2 * half)] / step_response.back();
  };
  const auto parts = static_cast<int>(shape.size());
  std::vector<float> pulse(2 * half + kPulseStepsPerChip + 2);
  for (int i = 0; i < std::ssize(pulse); ++i) {
    for (int part = 0; part < parts; ++part) {
      pulse[i] += shape[part] * static_cast<float>(step_at(i - part * kPulseStepsPerChip / parts) -
                                                   step_at(i - (part + 1) * kPulseStepsPerChip / parts));
    }
  }
  return pulse;
}

}  // namespace

Replica::Replica(std::span<const float> chips, std::span<const float> shape, double samples_per_chip,
                 double cutoff, int rows)
    : rows_(rows),
      period_(static_cast<int>(samples_per_chip * static_cast<double>(chips.size()))),
      margin_(static_cast<int>(kMarginChips * samples_per_chip) + 4),
      columns_(period_ + 2 * margin_ + kCorrelationOverrun),
      samples_per_chip_(samples_per_chip),
      reach_(std::min(8, static_cast<int>(std::ceil(4 / (cutoff * samples_per_chip))))),
      values_(static_cast<size_t>(rows) * columns_) {
  const std::vector<float> pulse = filtered_chip(shape, cutoff * samples_per_chip, reach_);
  const double chip_energy =
      std::inner_product(pulse.begin(), pulse.end(), pulse.begin(), 0.0) / kPulseStepsPerChip *
      std::inner_product(chips.begin(), chips.end(), chips.begin(), 0.0) / static_cast<double>(chips.size());
  const auto scale = static_cast<float>(kRmsLevel / std::sqrt(chip_energy));
  for (int k = 2 * reach_; k >= 0; --k) {
    for (int part = 0; part < kPulseStepsPerChip; ++part)
      weights_.push_back(scale * pulse[part + k * kPulseStepsPerChip]);
  }
  const std::vector<float> stretch = stretch_of(chips, 0);
  for (int row = 0; row < rows; ++row) fill_row(row, stretch);
}

// This runs all the time, so it looks each level up by the signs of the nearest chips.
void Replica::move_to(std::span<const float> chips, size_t first_chip, std::span<const int64_t> positions) {
  const int reach = std::min(reach_, 3);
  const int patterns = 2 << 2 * reach;
  for (int entry = static_cast<int>(levels_.size()); entry < patterns * kPulseStepsPerChip; ++entry) {
    float level = 0;
    for (int k = 0; k <= 2 * reach; ++k) {
      const float weight = weights_[(reach_ + reach - k) * kPulseStepsPerChip + entry % kPulseStepsPerChip];
      level += (entry / kPulseStepsPerChip >> k & 1) != 0 ? -weight : weight;
    }
    levels_.push_back(quantised(level));
  }
  // For each chip, what to add to a step within it to reach its level.
  const std::vector<float> stretch = stretch_of(chips, first_chip);
  std::vector<int> shifts(stretch.size());
  for (int last = 0, pattern = 0; last < std::ssize(stretch); ++last) {
    pattern = (2 * pattern + (stretch[last] < 0 ? 1 : 0)) & (patterns - 1);
    if (const int chip = last - reach_ - reach; chip >= 0)
      shifts[chip] = (pattern - chip) * kPulseStepsPerChip;
  }
  std::set<int> rows;
  for (const int64_t position : positions) rows.insert(static_cast<int>(offset(position)) / columns_);
  for (const int row : rows) {
    int16_t* const out = &values_[static_cast<size_t>(row) * columns_];
    auto [position, stride] = steps_of(row);
    for (int n = 0; n < columns_; ++n, position += stride) {
      const auto step = static_cast<uint32_t>(position >> 32);
      out[n] = levels_[step + shifts[step / kPulseStepsPerChip]];
    }
  }
}

// Where a row starts in a stretch, counted from the first chip within reach, and how far each sample moves
// on. Both are in 2^-32 steps of the pulse.
std::pair<uint64_t, uint64_t> Replica::steps_of(int row) const {
  const double stride = kPulseStepsPerChip / samples_per_chip_;
  const double first = (static_cast<double>(row) / rows_ - margin_) * stride +
                       (kLeadChips - reach_) * kPulseStepsPerChip + 0.5;
  return {std::llround(first * 0x1p32), std::llround(stride * 0x1p32)};
}

// The code from kLeadChips before `first_chip`, so that no index wraps.
std::vector<float> Replica::stretch_of(std::span<const float> chips, size_t first_chip) const {
  std::vector<float> stretch(static_cast<size_t>(columns_ / samples_per_chip_) + 2 * kLeadChips);
  size_t from = (first_chip + kLeadChips * (chips.size() - 1)) % chips.size();
  for (float& chip : stretch) {
    chip = chips[from];
    from = from + 1 == chips.size() ? 0 : from + 1;
  }
  return stretch;
}

// A block at a time, and one chip of the filter's reach at a time, so that the sums do not wait on each
// other.
void Replica::fill_row(int row, std::span<const float> stretch) {
  constexpr int kBlock = 256;
  const auto [start, stride] = steps_of(row);
  for (int first = 0; first < columns_; first += kBlock) {
    const int count = std::min(kBlock, columns_ - first);
    std::array<uint32_t, kBlock> chips;
    std::array<uint32_t, kBlock> parts;
    std::array<float, kBlock> levels{};
    for (int n = 0; n < count; ++n) {
      const auto step = static_cast<uint32_t>((start + (first + n) * stride) >> 32);
      chips[n] = step / kPulseStepsPerChip;
      parts[n] = step % kPulseStepsPerChip;
    }
    for (int k = 0; k <= 2 * reach_; ++k) {
      for (int n = 0; n < count; ++n)
        levels[n] += stretch[chips[n] + k] * weights_[k * kPulseStepsPerChip + parts[n]];
    }
    int16_t* out = &values_[static_cast<size_t>(row) * columns_ + first];
    std::transform(levels.begin(), levels.begin() + count, out, quantised);
  }
}

double Replica::autocorrelation(int64_t steps) const {
  const auto product = [&](int64_t a, int64_t b) {
    const int16_t* first = values_.data() + offset(a);
    return static_cast<double>(
        std::inner_product(first, first + period_, values_.data() + offset(b), int64_t{0}));
  };
  return product(0, steps) / std::sqrt(product(0, 0) * product(steps, steps));
}

}  // namespace navforge::kernels
