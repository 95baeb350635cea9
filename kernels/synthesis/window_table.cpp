#include "navforge/kernels/synthesis/window_table.hpp"

#include <stdexcept>

namespace navforge::kernels {
namespace {

constexpr double kWindowRowErrorDb = 48;

int window_chips_of(const ChipAlphabet& alphabet, double samples_per_chip) {
  return static_cast<int>(
      std::ceil(1 + kStripSamples / samples_per_chip + 2 * alphabet.pulse().spread_chips()));
}

}  // namespace

bool WindowTable::suits(const ChipAlphabet& alphabet, double samples_per_chip) {
  return alphabet.pattern_count(window_chips_of(alphabet, samples_per_chip)) <= 256;
}

TableView WindowTable::shape_of(const ChipAlphabet& alphabet, double samples_per_chip) {
  TableView view{};
  view.rows_log2 = wanted_rows_log2(alphabet, samples_per_chip, kWindowRowErrorDb);
  view.row_samples = static_cast<uint32_t>(samples_per_chip) + 1 + kStripSamples;
  view.period_fine = static_cast<uint32_t>(
      std::llrint(std::ldexp(samples_per_chip, static_cast<int>(view.rows_log2) + kDitherBits)));
  return view;
}

size_t WindowTable::bytes(const ChipAlphabet& alphabet, double samples_per_chip) {
  const TableView view = shape_of(alphabet, samples_per_chip);
  return alphabet.pattern_count(window_chips_of(alphabet, samples_per_chip)) * view.row_samples
         << view.rows_log2;
}

WindowTable::WindowTable(const ChipAlphabet& alphabet, double samples_per_chip)
    : window_chips_(window_chips_of(alphabet, samples_per_chip)),
      lead_chips_(alphabet.pulse().spread_chips()),
      chips_per_sample_(1 / samples_per_chip) {
  if (!suits(alphabet, samples_per_chip)) throw std::invalid_argument("a strip sees too many of these chips");
  view_ = shape_of(alphabet, samples_per_chip);
  allocate_bytes(bytes(alphabet, samples_per_chip));
  const float gain = scale_bytes(alphabet.peak(), 1);

  const ChipPulse& pulse = alphabet.pulse();
  const int rows = 1 << view_.rows_log2;
  const double point_step = pulse.points_per_chip() / samples_per_chip;
  const double origin = (pulse.reach_chips() + lead_chips_) * pulse.points_per_chip();
  std::vector<float> levels(view_.row_samples);
  for (int pattern = 0; pattern < alphabet.pattern_count(window_chips_); ++pattern) {
    const std::vector<float> points = alphabet.points_of(pattern, window_chips_, 1);
    for (int row = 0; row < rows; ++row) {
      resample(points, origin + point_step * row / rows, point_step, levels);
      put_bytes(levels, gain, view_.row_samples * (pattern * rows + row));
    }
  }
}

}  // namespace navforge::kernels
