#pragma once

#include <cstdint>

// A channel's samples are cut into segments, and a segment into blocks, on a grid tied to the absolute sample
// index. The host plans each segment in double precision; everything after that is integer arithmetic.
namespace navforge::kernels {

inline constexpr int kBlockSamples = 256;
inline constexpr int kSegmentBlocks = 256;
inline constexpr int kSegmentSamples = kBlockSamples * kSegmentBlocks;

inline constexpr int kWaveformBits = 12;   // a waveform's RMS is 2^12
inline constexpr int kFullScaleBits = 29;  // of the accumulator, which wraps only at four times that
inline constexpr int kDitherBits = 10;

/// The most code periods that a segment may touch, with the one before them.
inline constexpr int kSegmentPeriods = 96;

inline constexpr int kGroupChips = 4;
inline constexpr int kGroupMargin = 32;  // zeros before and after each row of a GroupTable

class SampleTable;

/// How to find samples in a table.
struct TableView {
  const int16_t* samples;
  uint32_t rows_log2;  // a row for each 2^-rows_log2 of a sample's delay
  uint32_t row_samples;
  // Of a Waveform.
  uint32_t period_fine;   // the code's period in 2^-(rows_log2 + kDitherBits) samples
  uint32_t seam_columns;  // a block that starts before this column sees the period before
  uint32_t flip_column;   // where those columns stand again, with the period before negated
  // Of a GroupTable.
  uint32_t group_samples;
};

/// A code that is read from a Waveform. Its phase at the first sample of block b, in periods and with
/// Waveform::lead_periods() added, is phase + b step (Q48).
struct PeriodicCode {
  uint64_t phase;
  uint64_t step;
  /// Bit k is set where period k is negated, and where its sign is not that of the period before.
  uint32_t negated_periods[kSegmentPeriods / 32];
  uint32_t flipped_periods[kSegmentPeriods / 32];
  uint32_t first_block;  // low bits of the absolute index
};

/// Chips that are summed from a GroupTable. Column 0 of group k lies at sample first + k step (Q32).
struct ChipTrain {
  int64_t first;
  int64_t step;
  uint32_t first_pattern;  // among the plan's
  uint32_t count;
  uint32_t first_group;  // low bits of the absolute index
};

/// gate(u) cos(2 pi (K (u - 1/2)^2 + offset)), where u = phase + n step (Q64) wraps once in each period.
struct Sweep {
  uint64_t phase;
  uint64_t step;
  uint32_t depth;  // K / 2, times 2^depth_shift
  uint32_t depth_shift;
  uint32_t offset;
  // The gate opens at u = open and has closed `width` later (Q32). With no ramp it is always open.
  uint32_t open;
  uint32_t width;
  uint32_t ramp;
  uint32_t per_ramp;  // 2^38 / ramp
};

/// A real waveform on a carrier, in one segment. At the middle sample of block b,
///   carrier phase, in cycles = carrier_phase + b carrier_step + b^2 carrier_curvature    (Q32)
struct Emitter {
  enum Kind : uint32_t { kPeriodic, kTrain, kSweep };

  Kind kind;
  const SampleTable* table;  // null for a sweep
  TableView view;
  // Those of the other kinds are zero.
  PeriodicCode code;
  ChipTrain train;
  Sweep sweep;

  uint32_t carrier_phase;
  uint32_t carrier_step;
  uint32_t carrier_curvature;
  uint32_t carrier_per_sample;
  /// Its square is the amplitude against full scale (Q32). Two factors of the carrier each take one root, so
  /// that both keep their precision in a weak signal.
  int32_t root_amplitude;
};

}  // namespace navforge::kernels
