#include "navforge/kernels/synthesis/waveform.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace navforge::kernels {
namespace {

// The most samples in a table. A long code gives up some rows before it needs a GroupTable.
constexpr double kMostTableSamples = 1 << (31 - kDitherBits);

// Rounding to bytes adds an error of about the same size.
constexpr double kRowErrorDb = 45;
constexpr double kLargestRowErrorDb = 36;

int reach_samples_of(const ChipPulse& pulse, double samples_per_chip) {
  return static_cast<int>(pulse.reach_chips() * samples_per_chip) + 2;
}

// The filtered code from `first_chip` (negative: in the period before) up to `end_chip`.
std::vector<float> filtered_code(std::span<const uint8_t> chips, const ChipPulse& pulse, int first_chip,
                                 int end_chip, float sign_before) {
  const auto length = static_cast<int>(chips.size());
  std::vector<float> levels;
  for (int chip = first_chip - pulse.reach_chips(); chip < end_chip + pulse.reach_chips(); ++chip) {
    const float level = chip_level(chips[(chip + length) % length]);
    levels.push_back(chip < 0 ? sign_before * level : level);
  }
  return pulse.filter(levels);
}

}  // namespace

bool Waveform::suits(size_t chip_count, const ChipPulse& pulse, double samples_per_chip) {
  const double period_samples = static_cast<double>(chip_count) * samples_per_chip;
  const int rows = 1 << wanted_rows_log2(ChipAlphabet(pulse), samples_per_chip, kLargestRowErrorDb);
  return kBlockSamples + 2 * reach_samples_of(pulse, samples_per_chip) <= period_samples &&
         kSegmentSamples / period_samples <= kSegmentPeriods - 3 &&
         period_samples * rows <= kMostTableSamples;
}

TableView Waveform::shape_of(double period_samples, const ChipPulse& pulse, double samples_per_chip) {
  TableView view{};
  view.rows_log2 = wanted_rows_log2(ChipAlphabet(pulse), samples_per_chip, kRowErrorDb);
  while (view.rows_log2 > 0 && period_samples * (1 << view.rows_log2) > kMostTableSamples) --view.rows_log2;
  view.period_fine =
      static_cast<uint32_t>(std::llrint(period_samples * (1 << view.rows_log2) * (1 << kDitherBits)));
  view.seam_columns = kBlockSamples + 2 * reach_samples_of(pulse, samples_per_chip);
  view.flip_column = static_cast<uint32_t>(period_samples) + 2 + kBlockSamples;
  view.row_samples = view.flip_column + view.seam_columns + kBlockSamples;
  return view;
}

size_t Waveform::bytes(size_t chip_count, const ChipPulse& pulse, double samples_per_chip) {
  const TableView view =
      shape_of(static_cast<double>(chip_count) * samples_per_chip, pulse, samples_per_chip);
  return size_t{view.row_samples} << view.rows_log2;
}

Waveform::Waveform(std::span<const uint8_t> chips, const ChipPulse& pulse, double samples_per_chip) {
  if (!suits(chips.size(), pulse, samples_per_chip))
    throw std::invalid_argument("the code's period is too short or too long for a table");
  const double period_samples = static_cast<double>(chips.size()) * samples_per_chip;
  const int lead_samples = kBlockSamples + reach_samples_of(pulse, samples_per_chip);
  lead_periods_ = lead_samples / period_samples;

  view_ = shape_of(period_samples, pulse, samples_per_chip);
  const int rows = 1 << view_.rows_log2;
  allocate_bytes(size_t{view_.row_samples} * rows);

  const int first_chip = -static_cast<int>(lead_samples / samples_per_chip) - 1;
  const auto end_chip = [&](uint32_t columns) {
    return first_chip + static_cast<int>((columns + 1) / samples_per_chip) + 3;
  };
  const uint32_t flip_columns = view_.row_samples - view_.flip_column;
  const std::vector<float> steady = filtered_code(chips, pulse, first_chip, end_chip(view_.flip_column), 1);
  const std::vector<float> flipped = filtered_code(chips, pulse, first_chip, end_chip(flip_columns), -1);

  // Unit power after the filter, so that C/N0 is what the samples hold.
  const auto period = std::span(steady).first(chips.size() * pulse.points_per_chip());
  const double energy = std::transform_reduce(period.begin(), period.end(), period.begin(), 0.0);
  const double rms = std::sqrt(energy / static_cast<double>(period.size()));
  float peak = 0;
  for (const std::vector<float>* points : {&steady, &flipped}) {
    for (const float level : *points) peak = std::max(peak, std::abs(level));
  }
  const float gain = scale_bytes(peak, rms);

  // A few columns of every row at a time, so that their points stay in the cache.
  constexpr uint32_t kColumnsAtOnce = 128;
  float levels[kColumnsAtOnce];
  const double point_step = pulse.points_per_chip() / samples_per_chip;
  const auto tabulate = [&](std::span<const float> points, uint32_t first_column, uint32_t columns) {
    for (uint32_t done = 0; done < columns; done += kColumnsAtOnce) {
      for (int row = 0; row < rows; ++row) {
        const double sample = static_cast<double>(row) / rows + done - lead_samples;
        const std::span part(levels, std::min(kColumnsAtOnce, columns - done));
        resample(points, sample * point_step - first_chip * pulse.points_per_chip(), point_step, part);
        put_bytes(part, gain, view_.row_samples * row + first_column + done);
      }
    }
  };
  tabulate(steady, 0, view_.flip_column);
  tabulate(flipped, view_.flip_column, flip_columns);
}

}  // namespace navforge::kernels
