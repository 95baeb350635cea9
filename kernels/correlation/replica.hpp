#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace navforge::kernels {

/// The most samples that a vector loop reads past the end of a correlation.
inline constexpr int kCorrelationOverrun = 32;

/// One period of a low-pass filtered code at the sample rate, in rows a fraction of a sample apart, so that
/// any delay is one contiguous load. Being filtered, it has no trouble with a whole number of samples a chip.
class Replica {
 public:
  static constexpr int kRmsLevel = 64;
  static constexpr int kMostLevel = 255;
  /// A correlation may start this far either side of the period's start.
  static constexpr int kMarginChips = 24;

  /// `shape` has the levels of equal parts of a chip. `cutoff` is in cycles a sample. A step of position
  /// is a sample over `rows`.
  Replica(std::span<const float> chips, std::span<const float> shape, double samples_per_chip, double cutoff,
          int rows);

  /// For a code of 1 and -1 that is too long to keep: makes the rows that `positions` are in hold the stretch
  /// of `chips` from `first_chip` on. The other rows go stale.
  void move_to(std::span<const float> chips, size_t first_chip, std::span<const int64_t> positions);

  int rows() const { return rows_; }
  std::span<const int16_t> values() const { return values_; }
  /// Where in values() the code runs on from `position` steps after the period's start.
  uint32_t offset(int64_t position) const {
    const int64_t steps = position + int64_t{margin_} * rows_;
    return static_cast<uint32_t>(steps % rows_ * columns_ + steps / rows_);
  }
  /// With itself `steps` later; 1 at zero.
  double autocorrelation(int64_t steps) const;

 private:
  std::vector<float> stretch_of(std::span<const float> chips, size_t first_chip) const;
  std::pair<uint64_t, uint64_t> steps_of(int row) const;
  void fill_row(int row, std::span<const float> stretch);

  int rows_;
  int period_;
  int margin_;
  int columns_;
  double samples_per_chip_;
  int reach_;                    // of the filter, in chips either way
  std::vector<float> weights_;   // of the chips within reach, for each step through a chip
  std::vector<int16_t> levels_;  // for move_to(), by the chips' signs and then the step
  std::vector<int16_t> values_;
};

}  // namespace navforge::kernels
