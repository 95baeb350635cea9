#pragma once

#include <span>

#include "navforge/kernels/synthesis/arithmetic.hpp"

// What the CPU keeps while it mixes a segment.
namespace navforge::kernels {

/// The factors of two slots, which one 16-bit multiply-add mixes together. Each number is a pack_pair() of
/// the first slot's and the second's.
struct alignas(64) StagedPair {
  template <int kCount>
  struct Factors {
    int32_t re[kCount];
    int32_t im[kCount];
  };
  /// Of each long hold. For short ones, those of the even lanes and then of the odd lanes.
  Factors<kStripSamples> steps;
  Factors<kSegmentBlocks> rotations;
  uint32_t offsets[2][kSegmentBlocks];  // in bytes
  Factors<kMirrors> strip_steps;
  const std::byte* samples[2];  // for a windowed emitter, those of its RunWindows
  const int8_t* window_tables[2];
};

/// All bundles are mixed over a run of this many blocks before the next, so that its sums stay in the cache.
inline constexpr size_t kRunBlocks = 8;

/// Where a train or a sweep is rendered.
struct alignas(64) RenderedRun {
  int16_t samples[kRunBlocks * kBlockSamples];
  char padding[64];  // keeps the same block of successive emitters out of one cache set
};

/// The window_offset() of each strip of a run.
struct RunWindows {
  uint32_t offsets[kRunBlocks * kBlockSamples / kStripSamples];
};

/// A block's I, and then its Q. Each vector's even samples stand before its odd ones.
struct alignas(64) BlockSums {
  int32_t values[2 * kBlockSamples];
};

/// A block's I, and then its Q. An even sample's place and the next hold their noise_halves().
struct alignas(64) BlockNoise {
  int16_t halves[2 * kBlockSamples];
};

/// What a block's output is made of.
struct BlockParts {
  const BlockSums& sums;
  const BlockNoise& noise;
  int32_t noise_gain;
  int32_t offset;
};

/// For every pair of a segment, and every rendered or windowed emitter of a bundle.
struct MixScratch {
  StagedPair* staged;
  RenderedRun* rendered;
  RunWindows* windows;
};

struct BundleJob {
  const Bundle& bundle;
  const StagedPair* pairs;
  size_t first_block;  // of the run
  BlockSums* sums;
  bool is_first;  // it replaces the sums, where the others add to them
};

}  // namespace navforge::kernels
