#include "navforge/kernels/synthesis/group_table.hpp"

#include <cmath>

namespace navforge::kernels {
namespace {

constexpr double kGroupRowErrorDb = 42;

}  // namespace

size_t GroupTable::bytes(const ChipAlphabet& alphabet, double samples_per_chip) {
  const auto columns =
      static_cast<size_t>((2 * alphabet.pulse().spread_chips() + kGroupChips) * samples_per_chip);
  return sizeof(int16_t) * alphabet.pattern_count(kGroupChips) * (columns + kGroupMargin)
         << wanted_rows_log2(alphabet, samples_per_chip, kGroupRowErrorDb);
}

GroupTable::GroupTable(const ChipAlphabet& alphabet, double samples_per_chip)
    : centre_samples_((alphabet.pulse().spread_chips() + kGroupChips / 2.0) * samples_per_chip) {
  const ChipPulse& pulse = alphabet.pulse();
  view_.rows_log2 = wanted_rows_log2(alphabet, samples_per_chip, kGroupRowErrorDb);
  view_.group_samples = static_cast<uint32_t>(std::ceil(2 * centre_samples_));
  view_.row_samples = view_.group_samples + kGroupMargin;
  // The margin is for neighbouring groups that lie in different rows.
  levels_ = {1.1 * alphabet.peak(), 1};
  const int rows = 1 << view_.rows_log2;
  const int64_t patterns = alphabet.pattern_count(kGroupChips);
  auto* const samples = reinterpret_cast<int16_t*>(
      allocate(sizeof(int16_t) * (size_t{view_.row_samples} * rows * patterns + kGroupMargin)).data());

  const double point_step = pulse.points_per_chip() / samples_per_chip;
  const double first_point = (pulse.reach_chips() - pulse.spread_chips()) * pulse.points_per_chip();
  std::vector<float> levels(view_.group_samples);
  for (int pattern = 0; pattern < patterns; ++pattern) {
    // The last column of the last row reaches up to two samples further.
    const std::vector<float> points =
        alphabet.points_of(pattern, kGroupChips, static_cast<int>(2 / samples_per_chip) + 2);
    for (int row = 0; row < rows; ++row) {
      int16_t* const out = samples + kGroupMargin + size_t{view_.row_samples} * (pattern * rows + row);
      resample(points, first_point + point_step * row / rows, point_step, levels);
      std::ranges::transform(levels, out, [](float level) {
        return static_cast<int16_t>(std::lrint((1 << kWaveformBits) * level));
      });
    }
  }
}

}  // namespace navforge::kernels
