#pragma once

#include <cstdint>

// A channel's samples are cut into segments, and a segment into blocks, on a grid tied to the absolute sample
// index. The host plans each segment in double precision; everything after that is integer arithmetic.
namespace navforge::kernels {

inline constexpr int kBlockSamples = 256;
inline constexpr int kStripSamples = 32;
inline constexpr int kSegmentBlocks = 256;
inline constexpr int kSegmentSamples = kBlockSamples * kSegmentBlocks;

inline constexpr int kWaveformBits = 12;   // a rendered waveform's RMS is 2^12
inline constexpr int kFullScaleBits = 29;  // of the accumulator, which wraps only at four times that
inline constexpr int kDitherBits = 10;

/// The most code periods that a segment may touch, with the one before them.
inline constexpr int kSegmentPeriods = 96;

inline constexpr int kGroupChips = 4;
inline constexpr int kGroupMargin = 32;  // zeros before and after each row of a GroupTable

class SampleTable;

/// How to find samples in a table.
struct TableView {
  const void* samples;  // int16_t for a GroupTable, and otherwise int8_t
  uint32_t rows_log2;   // a row for each 2^-rows_log2 of a sample's delay
  uint32_t row_samples;
  uint32_t
      period_fine;  // a Waveform's period or a WindowTable's chip, in 2^-(rows_log2 + kDitherBits) samples
  // Of a Waveform.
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

/// For a GroupTable, column 0 of group k lies at sample first + k step. For a WindowTable, strip k starts
/// first + k step chips after the first pattern's origin. Both are Q32.
struct ChipTrain {
  int64_t first;
  int64_t step;
  uint32_t first_pattern;  // among the plan's
  uint32_t count;
  uint32_t first_number;  // low bits of the absolute index of that group or strip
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

/// At the middle sample of block b, its phase in cycles is  phase + b step + b^2 curvature  (Q32).
struct Carrier {
  uint32_t phase;
  uint32_t step;
  uint32_t curvature;
  uint32_t per_sample;
  /// Its square is the amplitude against full scale (Q32). Two factors of the carrier each take one root, so
  /// that both keep their precision in a weak signal.
  int32_t root_amplitude;
};

/// A real waveform on a carrier, in one segment.
struct Emitter {
  enum Kind : uint32_t { kPeriodic, kWindowed, kTrain, kSweep };

  Kind kind;
  Carrier carrier;
  const SampleTable* table;  // null for a sweep
  TableView view;
  union {
    PeriodicCode code;
    ChipTrain train;
    Sweep sweep;
  };
};

/// Where the mixer reads a waveform: in a table's run for each block, in one for each strip, or where it has
/// rendered a train or a sweep.
enum Source : uint32_t { kBlockRuns, kStripRuns, kRendered, kSources };

constexpr Source source_of(Emitter::Kind kind) {
  return kind == Emitter::kPeriodic ? kBlockRuns : kind == Emitter::kWindowed ? kStripRuns : kRendered;
}

inline constexpr uint32_t kMostInBundle = 32;

/// Consecutive emitters that are summed together, at a scale that uses all of the sum's 32 bits. They stand
/// in the order of their Source.
struct Bundle {
  uint32_t first_emitter;  // among the plan's
  uint32_t counts[kSources];
  /// Each carrier keeps its value for this many samples: 1, 2, 8, 16 or 32.
  uint32_t hold;
  /// The sum is shifted right by this. If it is rotated, the rest of it is then a waveform on `rotation`.
  uint32_t shift;
  bool is_rotated;
  Carrier rotation;

  uint32_t emitter_count() const { return counts[kBlockRuns] + counts[kStripRuns] + counts[kRendered]; }
};

struct Segment {
  uint32_t first_bundle;  // among the plan's
  uint32_t end_bundle;
  int32_t noise_gain;  // accumulator units for a unit of noise_value()
};

}  // namespace navforge::kernels
