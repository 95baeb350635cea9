#pragma once

#include <cuda_runtime.h>

#include "navforge/kernels/synthesis/arithmetic.hpp"

// How one thread of the mixing kernel adds up its samples: eight lanes of both strips of a mirror.
namespace navforge::kernels {

inline constexpr unsigned kMixThreads = 256;
inline constexpr int kThreadLanes = 8;
inline constexpr unsigned kBlockThreads = kBlockSamples / (2 * kThreadLanes);
/// A tile is the blocks of samples that one block of threads makes.
inline constexpr unsigned kTileBlocks = kMixThreads / kBlockThreads;
inline constexpr unsigned kTilesPerSegment = kSegmentBlocks / kTileBlocks;

/// `[side][lane]`, with the later strip first.
using ThreadSums = ComplexInt[2][kThreadLanes];

/// Where a thread's samples lie.
struct ThreadPlace {
  __device__ ThreadPlace(unsigned tile, unsigned thread)
      : tile_block(thread / kBlockThreads),
        block(tile * kTileBlocks + tile_block),
        mirror(thread % kBlockThreads / (kStripSamples / kThreadLanes)),
        lane(thread % (kStripSamples / kThreadLanes) * kThreadLanes),
        firsts{later_strip(mirror) + lane, earlier_strip(mirror) + lane} {}

  unsigned tile_block;
  unsigned block;  // of the segment
  unsigned mirror;
  unsigned lane;
  unsigned firsts[2];  // within the block
};

struct alignas(8) Factor : ComplexInt {};

/// A slot's factors for one tile, in shared memory.
struct StagedSlot {
  struct alignas(16) Block {
    ComplexInt rotation;
    const int8_t* waveform;  // of a periodic emitter
  };
  Block blocks[kTileBlocks];
  Factor steps[kStripSamples];  // of each long hold, or else of each lane
  Factor strip_steps[kMirrors];
};

/// Each of kTileBlocks threads does one `part`.
__device__ inline void stage_slot(const Slot& slot, uint32_t hold, unsigned block, unsigned part,
                                  StagedSlot& staged) {
  const Carrier& carrier = slot.carrier;
  BlockPlace place = {0, carrier_phase(carrier, block)};
  const int8_t* samples = nullptr;
  if (slot.emitter != nullptr && slot.emitter->kind == Emitter::kPeriodic) {
    place = block_place(*slot.emitter, block);
    samples = static_cast<const int8_t*>(slot.emitter->view.samples);
  }
  staged.blocks[part] = {root_phasor(carrier, place.phase), samples + place.offset};
  if (hold >= kShortestLongHold) {
    for (unsigned i = part; i * hold < kBlockSamples; i += kTileBlocks)
      staged.steps[i] = {root_phasor(carrier, hold_phase(carrier, i, hold))};
    return;
  }
  for (unsigned lane = part * hold; lane < kStripSamples; lane += kTileBlocks * hold)
    staged.steps[lane] = {unit_phasor(lane_phase(carrier, lane, hold))};
  if (part < kMirrors) staged.strip_steps[part] = {root_phasor(carrier, strip_phase(carrier, part))};
}

/// One slot's weights for a thread. kHold is 8 for all long holds, as each covers the thread's lanes.
template <int kHold>
class ThreadWeights {
 public:
  __device__ ThreadWeights(const StagedSlot& staged, const ThreadPlace& place, uint32_t hold_log2)
      : staged_(staged), place_(place), hold_log2_(hold_log2), block_(staged.blocks[place.tile_block]) {}

  __device__ const int8_t* waveform() const { return block_.waveform; }

  __device__ Mirrored at(int lane) const {
    const auto turned = [&](unsigned step) {
      return product_q15(block_.rotation, Factor(staged_.steps[step]));
    };
    if constexpr (kHold == kThreadLanes)
      return {turned(place_.firsts[0] >> hold_log2_), turned(place_.firsts[1] >> hold_log2_)};
    return mirrored_q15(turned(place_.lane + lane), Factor(staged_.strip_steps[place_.mirror]));
  }

 private:
  const StagedSlot& staged_;
  const ThreadPlace& place_;
  uint32_t hold_log2_;
  StagedSlot::Block block_;
};

/// Eight bytes of a run that starts anywhere, by aligned loads. `first` is a multiple of four.
__device__ inline void load_bytes(const int8_t* run, unsigned first, uint32_t (&out)[2]) {
  const auto skew = static_cast<unsigned>(reinterpret_cast<uintptr_t>(run) % 4);
  const auto* const words = reinterpret_cast<const uint32_t*>(run - skew + first);
  const uint32_t middle = __ldg(words + 1);
  out[0] = __funnelshift_r(__ldg(words), middle, 8 * skew);
  out[1] = __funnelshift_r(middle, __ldg(words + 2), 8 * skew);
}

/// Adds two emitters, in units of kByteUnit. One dp2a mixes a sample of both. `load(e, side, out)` gives
/// their bytes.
template <int kHold, class Load>
__device__ void add_byte_pair(const ThreadWeights<kHold>& a, const ThreadWeights<kHold>& b, const Load& load,
                              ThreadSums& sums) {
  int paired[2][kThreadLanes / 2];  // a sample of a, the same of b, and the next of both
  NAVFORGE_UNROLL
  for (int side = 0; side < 2; ++side) {
    uint32_t of_a[2], of_b[2];
    load(0, side, of_a);
    load(1, side, of_b);
    NAVFORGE_UNROLL
    for (int i = 0; i < kThreadLanes / 2; ++i)
      paired[side][i] = static_cast<int>(__byte_perm(of_a[i / 2], of_b[i / 2], i % 2 == 0 ? 0x5140 : 0x7362));
  }
  const auto both = [](int32_t low, int32_t high) {
    return static_cast<int>(__byte_perm(low, high, 0x5410));
  };
  NAVFORGE_UNROLL
  for (int first = 0; first < kThreadLanes; first += kHold) {
    const Mirrored of_a = a.at(first);
    const Mirrored of_b = b.at(first);
    const ComplexInt weights[2] = {
        {both(of_a.later.re, of_b.later.re), both(of_a.later.im, of_b.later.im)},
        {both(of_a.earlier.re, of_b.earlier.re), both(of_a.earlier.im, of_b.earlier.im)}};
    NAVFORGE_UNROLL
    for (int i = 0; i < 2 * kHold; ++i) {
      const int side = i % 2;
      const int lane = first + i / 2;
      const auto dot = [&](int weight, int sum) {
        return lane % 2 == 0 ? __dp2a_lo(weight, paired[side][lane / 2], sum)
                             : __dp2a_hi(weight, paired[side][lane / 2], sum);
      };
      sums[side][lane] = {dot(weights[side].re, sums[side][lane].re),
                          dot(weights[side].im, sums[side][lane].im)};
    }
  }
}

template <int kHold>
__device__ void add_words(const ThreadWeights<kHold>& weights, const int16_t (&waveform)[2][kThreadLanes],
                          ThreadSums& sums) {
  NAVFORGE_UNROLL
  for (int first = 0; first < kThreadLanes; first += kHold) {
    const Mirrored weight = weights.at(first);
    NAVFORGE_UNROLL
    for (int lane = first; lane < first + kHold; ++lane) {
      accumulate(sums[0][lane], waveform[0][lane], weight.later);
      accumulate(sums[1][lane], waveform[1][lane], weight.earlier);
    }
  }
}

}  // namespace navforge::kernels
