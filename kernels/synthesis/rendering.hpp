#pragma once

#include "navforge/kernels/core/fixed_point.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"

// The waveforms that are worked out as they are needed, instead of being read from one run of a table.
// Samples are counted from the segment's start.
namespace navforge::kernels {

/// Rows are some metres apart. Dither between the two nearest, by the golden ratio, makes the mean delay
/// exact.
NAVFORGE_HD uint32_t dither_q32(uint32_t index) { return index * 0x9E3779B9U; }

struct PlacedGroup {
  int32_t start;           // the sample of its first column
  const int16_t* columns;  // with kGroupMargin zeros at each end
};

NAVFORGE_HD PlacedGroup placed_group(const Emitter& emitter, const uint8_t* patterns, uint32_t k) {
  const ChipTrain& train = emitter.train;
  const TableView& view = emitter.view;
  const int64_t position =
      train.first + k * train.step + (dither_q32(train.first_number + k) >> view.rows_log2);
  const auto rows_early = static_cast<int32_t>(-(position >> (32 - view.rows_log2)));
  const uint32_t row =
      (patterns[train.first_pattern + k] << view.rows_log2) + (rows_early & ((1 << view.rows_log2) - 1));
  return {-(rows_early >> view.rows_log2),
          static_cast<const int16_t*>(view.samples) + kGroupMargin + row * view.row_samples};
}

struct GroupRange {
  uint32_t first;
  uint32_t end;
};

/// Includes every group that touches the samples from `from` up to `to`.
NAVFORGE_HD GroupRange groups_between(const Emitter& emitter, int32_t from, int32_t to) {
  const ChipTrain& train = emitter.train;
  const auto groups_before = [&](int64_t sample) {
    const int64_t ahead = sample * (int64_t{1} << 32) - train.first;
    const int64_t count = ahead < 0 ? 0 : ahead / train.step + 1;
    return static_cast<uint32_t>(count < train.count ? count : train.count);
  };
  return {groups_before(int64_t{from} - emitter.view.group_samples - 2), groups_before(to + 1)};
}

NAVFORGE_HD int32_t sweep_sample(const Sweep& sweep, uint32_t n) {
  const auto u = static_cast<uint32_t>((sweep.phase + n * sweep.step) >> 32);
  const uint32_t from_middle = u < 0x80000000U ? 0x80000000U - u : u - 0x80000000U;
  const auto square = static_cast<uint32_t>((uint64_t{from_middle} * from_middle) >> 31);
  const auto angle = static_cast<uint32_t>((uint64_t{square} * sweep.depth) >> sweep.depth_shift);

  const uint32_t opened = u - sweep.open;
  const uint32_t left = opened < sweep.width ? sweep.width - opened : 0;
  const uint32_t inside = opened < left ? opened : left;
  const int32_t edge = sine_q15(
      inside < sweep.ramp ? static_cast<uint32_t>((uint64_t{inside} * sweep.per_ramp) >> 8) : 0x40000000U);
  return mul_q15(cosine_q15(angle + sweep.offset), mul_q15(edge * edge >> 15, 1 << kWaveformBits));
}

/// kCount samples of a train or a sweep, from `from` on.
template <int kCount>
NAVFORGE_HD void render(const Emitter& emitter, const uint8_t* patterns, int32_t from, int16_t* out) {
  static_assert(kCount <= kGroupMargin);
  const bool sweeps = emitter.kind == Emitter::kSweep;
  NAVFORGE_UNROLL
  for (int i = 0; i < kCount; ++i) out[i] = sweeps ? sweep_sample(emitter.sweep, from + i) : 0;
  if (sweeps) return;
  const GroupRange range = groups_between(emitter, from, from + kCount);
  for (uint32_t k = range.first; k < range.end; ++k) {
    const PlacedGroup group = placed_group(emitter, patterns, k);
    const int32_t column = from - group.start;
    if (column <= -kCount || column >= static_cast<int32_t>(emitter.view.group_samples)) continue;
    NAVFORGE_UNROLL
    for (int i = 0; i < kCount; ++i) out[i] += group.columns[column + i];
  }
}

}  // namespace navforge::kernels
