#pragma once

#include <span>

#include "navforge/kernels/synthesis/arithmetic.hpp"

// What the CPU keeps while it mixes a segment.
namespace navforge::kernels {

/// The factors of two emitters, which one 16-bit multiply-add mixes together. Each number is a pack_pair() of
/// the first emitter's and the second's.
struct alignas(64) StagedPair {
  template <int kCount>
  struct Factors {
    int32_t re[kCount];
    int32_t im[kCount];
  };
  Factors<kStripSamples> lane_steps;  // in the order that interleaving leaves
  Factors<kSegmentBlocks> rotations;
  uint32_t offsets[2][kSegmentBlocks];
  Factors<kMirrors> strip_steps;
  const int16_t* samples[2];
};

/// Where a train or a sweep is rendered, a few blocks at a time.
struct alignas(64) RenderedRun {
  static constexpr int kBlocks = 16;
  int16_t samples[kBlocks * kBlockSamples];
  char padding[64];  // keeps the same block of successive emitters out of one cache set
};

/// A group of pairs at a time is mixed over such a run, so that its waveforms stay in the nearest cache.
inline constexpr size_t kMostPairsInGroup = 8;

/// For every pair of a segment, and every emitter of a group.
struct MixScratch {
  StagedPair* staged;
  RenderedRun* rendered;
};

struct BlockJob {
  std::span<const StagedPair> pairs;
  size_t block;
  int32_t noise_gain;
  const int16_t* noise;
  int32_t offset;
  // Sums that the group before left, in place of the noise and the offset; and where to leave them, in
  // place of the output. Each may be null.
  const int32_t* from_sums;
  int32_t* to_sums;
};

}  // namespace navforge::kernels
