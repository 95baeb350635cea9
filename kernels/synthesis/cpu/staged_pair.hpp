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
  Factors<kMirrors> strip_steps;
  /// Each block's samples, or for a windowed emitter its RunWindows. The last is there to be prefetched.
  const std::byte* waveforms[2][kSegmentBlocks + 1];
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

/// Turns a run's finished sums into samples, a block at a time, while they are in the cache.
struct RunOutput {
  void (*put_block)(const RunOutput& output, const BlockSums& sums, size_t block);
  SampleFormat format;
  const BlockNoise* noise;
  int32_t noise_gain;
  std::byte* bytes;
};

struct BundleJob {
  const Bundle& bundle;
  const StagedPair* pairs;
  size_t first_block;  // of the run
  BlockSums* sums;
  bool is_first;            // it replaces the sums, where the others add to them
  const RunOutput* output;  // null but for the last bundle

  /// A lone bundle needs only one block of sums.
  BlockSums& sums_of(size_t block) const { return sums[is_first && output != nullptr ? 0 : block]; }
  void finish(size_t block) const {
    if (output != nullptr) output->put_block(*output, sums_of(block), block);
  }
};

}  // namespace navforge::kernels
