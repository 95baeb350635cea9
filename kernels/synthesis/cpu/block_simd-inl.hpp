// Included once for each instruction set.
#if defined(NAVFORGE_BLOCK_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_BLOCK_SIMD_INL
#undef NAVFORGE_BLOCK_SIMD_INL
#else
#define NAVFORGE_BLOCK_SIMD_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"
#include "navforge/kernels/synthesis/cpu/vectors_simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

#if HWY_TARGET != HWY_EMU128

inline constexpr size_t kAccumulators = kLanes == 32 ? 16 : 8;  // half of the registers
inline constexpr size_t kColumns = kStripSamples / kLanes;      // vectors in a strip

inline constexpr size_t kLineBytes = 64;

struct Phasors {
  V16 re;
  V16 im;
};

/// A StagedPair's steps, times one block's rotation.
struct alignas(64) Turned : StagedPair::Factors<kStripSamples> {};

template <size_t kHold>
HWY_INLINE void enter_block(const StagedPair& pair, size_t block, Turned& out) {
  constexpr size_t kSteps = (kHold >= kShortestLongHold ? kBlockSamples : kStripSamples) / kHold;
  const V16 re = broadcast_pair(pair.rotations.re[block]);
  const V16 im = broadcast_pair(pair.rotations.im[block]);
  HWY_UNROLL(8)
  for (size_t i = 0; i < kSteps; i += kLanes / 2) {
    const V16 step_re = hn::BitCast(kD16, hn::Load(kD32, pair.steps.re + i));
    const V16 step_im = hn::BitCast(kD16, hn::Load(kD32, pair.steps.im + i));
    hn::Store(hn::BitCast(kD32, hn::Sub(hn::MulFixedPoint15(re, step_re), hn::MulFixedPoint15(im, step_im))),
              kD32, out.re + i);
    hn::Store(hn::BitCast(kD32, hn::Add(hn::MulFixedPoint15(im, step_re), hn::MulFixedPoint15(re, step_im))),
              kD32, out.im + i);
  }
}

struct ComplexSums {
  Sums i;
  Sums q;
};

/// The same column of a mirror's later strip and of its earlier one.
template <class Value>
struct Sides {
  Value later;
  Value earlier;
};

HWY_INLINE void add_both(Sums& sums, const PairedSamples& samples, V16 weights) {
  add_pair_products(sums.even, samples.even, weights);
  add_pair_products(sums.odd, samples.odd, weights);
}

template <size_t kHold, bool kComplex>
HWY_INLINE void add_long_held(const Turned& turned, size_t sample, const PairedSamples& samples,
                              ComplexSums& sums) {
  add_both(sums.i, samples, spread_weights<kHold>(turned.re + sample / kHold));
  if constexpr (kComplex) add_both(sums.q, samples, spread_weights<kHold>(turned.im + sample / kHold));
}

// mirrored_q15() and accumulate().
template <size_t kHold, bool kComplex>
HWY_INLINE void add_mirrored(const StagedPair& pair, const Turned& turned, size_t column, size_t mirror,
                             const Sides<PairedSamples>& samples, Sides<ComplexSums>& sums) {
  const Phasors strip = {broadcast_pair(pair.strip_steps.re[mirror]),
                         broadcast_pair(pair.strip_steps.im[mirror])};
  HWY_UNROLL(2)
  for (size_t parity = 0; parity < 2 / kHold; ++parity) {
    const auto add = [&](Sums& to, const PairedSamples& from, V16 weights) HWY_ATTR {
      if (kHold == 2 || parity == 0) add_pair_products(to.even, from.even, weights);
      if (kHold == 2 || parity == 1) add_pair_products(to.odd, from.odd, weights);
    };
    const size_t first = (parity * kStripSamples + column * kLanes) / 2;
    const Phasors lanes = {hn::BitCast(kD16, hn::Load(kD32, turned.re + first)),
                           hn::BitCast(kD16, hn::Load(kD32, turned.im + first))};
    const V16 common_re = hn::MulFixedPoint15(lanes.re, strip.re);
    const V16 opposed_re = hn::MulFixedPoint15(lanes.im, strip.im);
    add(sums.later.i, samples.later, hn::Sub(common_re, opposed_re));
    add(sums.earlier.i, samples.earlier, hn::Add(common_re, opposed_re));
    if constexpr (kComplex) {
      const V16 common_im = hn::MulFixedPoint15(lanes.im, strip.re);
      const V16 opposed_im = hn::MulFixedPoint15(lanes.re, strip.im);
      add(sums.later.q, samples.later, hn::Add(common_im, opposed_im));
      add(sums.earlier.q, samples.earlier, hn::Sub(common_im, opposed_im));
    }
  }
}

/// As many samples of a block as have their sums in registers: one column of a few mirrors.
template <size_t kHold, bool kComplex>
class Tile {
 public:
  static constexpr size_t kTileMirrors = std::min<size_t>(kAccumulators / (kComplex ? 8 : 4), kMirrors / 2);
  static constexpr size_t kSamples = 2 * kTileMirrors * kLanes;

  HWY_INLINE Tile(size_t number, int32_t start)
      : number_(number), column_(number % kColumns), first_mirror_(number / kColumns * kTileMirrors) {
    const Sums all = {hn::Set(kD32, start), hn::Set(kD32, start)};
    HWY_UNROLL(4)
    for (Sides<ComplexSums>& sums : sums_) sums = {{all, all}, {all, all}};
  }

  template <Source kSource>
  HWY_INLINE void add(const StagedPair& pair, const Turned& turned, size_t block) {
    // The dither hops between rows, which the hardware's prefetcher cannot follow. The tiles share out the
    // lines of both waveforms' next block.
    constexpr size_t kLines = kBlockSamples / kLineBytes + 1;
    constexpr size_t kTilesEach = kBlockSamples / kSamples / 2;
    constexpr size_t kOwnLines = kSource == kBlockRuns ? (kLines + kTilesEach - 1) / kTilesEach : 0;
    HWY_UNROLL(8)
    for (size_t i = 0; i != kOwnLines; ++i) {
      const size_t line = number_ % kTilesEach * kOwnLines + i;
      if (kTilesEach == 1 || line < kLines)
        hwy::Prefetch(pair.waveforms[number_ / kTilesEach][block + 1] + line * kLineBytes);
    }
    const auto samples_at = [&](int e, size_t n) {
      if constexpr (kSource == kStripRuns) {
        return pair.window_tables[e] +
               reinterpret_cast<const uint32_t*>(pair.waveforms[e][block])[n / kStripSamples] +
               column_ * kLanes;
      } else {
        return reinterpret_cast<const std::conditional_t<kSource == kRendered, int16_t, int8_t>*>(
                   pair.waveforms[e][block]) +
               n;
      }
    };
    const auto load = [&](size_t n)
                          HWY_ATTR { return load_paired<kHold>(samples_at(0, n), samples_at(1, n)); };
    HWY_UNROLL(4)
    for (size_t m = 0; m < kTileMirrors; ++m) {
      const Sides<size_t> at = firsts(m);
      if constexpr (kHold >= kShortestLongHold) {
        add_long_held<kHold, kComplex>(turned, at.later, load(at.later), sums_[m].later);
        add_long_held<kHold, kComplex>(turned, at.earlier, load(at.earlier), sums_[m].earlier);
      } else {
        add_mirrored<kHold, kComplex>(pair, turned, column_, first_mirror_ + m,
                                      {load(at.later), load(at.earlier)}, sums_[m]);
      }
    }
  }

  /// Follows the last add().
  HWY_INLINE void put_in_order() {
    HWY_UNROLL(4)
    for (auto& [later, earlier] : sums_) {
      later = {in_lane_order<kHold>(later.i), in_lane_order<kHold>(later.q)};
      earlier = {in_lane_order<kHold>(earlier.i), in_lane_order<kHold>(earlier.q)};
    }
  }

  HWY_INLINE void add_shifted_to(BlockSums& totals, int shift, bool replaces) const {
    const auto put = [&](Sums sums, size_t n) HWY_ATTR {
      sums = {hn::ShiftRightSame(sums.even, shift), hn::ShiftRightSame(sums.odd, shift)};
      if (!replaces) {
        const Sums before = load_sums(totals.values + n);
        sums = {hn::Add(sums.even, before.even), hn::Add(sums.odd, before.odd)};
      }
      store_sums(sums, totals.values + n);
    };
    HWY_UNROLL(4)
    for (size_t m = 0; m < kTileMirrors; ++m) {
      put(sums_[m].later.i, firsts(m).later);
      put(sums_[m].earlier.i, firsts(m).earlier);
      if constexpr (kComplex) put(sums_[m].later.q, kBlockSamples + firsts(m).later);
      if constexpr (kComplex) put(sums_[m].earlier.q, kBlockSamples + firsts(m).earlier);
    }
  }

  /// baseband_value() of I and Q are a pair of waveforms. The sums have started from its rounding.
  HWY_INLINE void rotate(const StagedPair& rotation, const Turned& turned) {
    const auto paired = [](V32 i, V32 q) HWY_ATTR {
      const V32 low = hn::And(hn::ShiftRight<kRotatedShift>(i), hn::Set(kD32, 0xFFFF));
      return hn::BitCast(kD16, hn::OrAnd(low, hn::ShiftLeft<16 - kRotatedShift>(q), hn::Set(kD32, -0x10000)));
    };
    const Sums zero = {hn::Zero(kD32), hn::Zero(kD32)};
    HWY_UNROLL(4)
    for (size_t m = 0; m < kTileMirrors; ++m) {
      const auto& [later, earlier] = sums_[m];
      const Sides<PairedSamples> samples = {
          {paired(later.i.even, later.q.even), paired(later.i.odd, later.q.odd)},
          {paired(earlier.i.even, earlier.q.even), paired(earlier.i.odd, earlier.q.odd)}};
      sums_[m] = {{zero, zero}, {zero, zero}};
      add_mirrored<1, kComplex>(rotation, turned, column_, first_mirror_ + m, samples, sums_[m]);
    }
  }

 private:
  HWY_INLINE Sides<size_t> firsts(size_t m) const {
    return {later_strip(first_mirror_ + m) + column_ * kLanes,
            earlier_strip(first_mirror_ + m) + column_ * kLanes};
  }

  size_t number_;
  size_t column_;
  size_t first_mirror_;
  Sides<ComplexSums> sums_[kTileMirrors];
};

/// A rotated bundle must be mixed as complex.
template <size_t kHold, bool kComplex>
HWY_NOINLINE void mix_bundle(const BundleJob& job) {
  using BundleTile = Tile<kHold, kComplex>;
  const Bundle bundle = job.bundle;
  const Slots slots(bundle);
  const StagedPair* const pairs = job.pairs;
  const size_t rotation = slots.first_rotation / 2;
  Turned turned[kMostSlots / 2];
  for (size_t i = 0; i < kRunBlocks; ++i) {
    const size_t block = job.first_block + i;
    for (size_t p = 0; p < rotation; ++p) enter_block<kHold>(pairs[p], block, turned[p]);
    if (bundle.is_rotated) enter_block<1>(pairs[rotation], block, turned[rotation]);
    for (size_t number = 0; number < kBlockSamples / BundleTile::kSamples; ++number) {
      BundleTile tile(number, bundle.is_rotated ? 1 << (kRotatedShift - 1) : 0);
      size_t p = 0;
      for (; p < slots.first_windowed / 2; ++p) tile.template add<kBlockRuns>(pairs[p], turned[p], block);
      for (; p < slots.first_rendered / 2; ++p) tile.template add<kStripRuns>(pairs[p], turned[p], block);
      for (; p < rotation; ++p) tile.template add<kRendered>(pairs[p], turned[p], block);
      tile.put_in_order();
      if (kComplex && bundle.is_rotated) tile.rotate(pairs[rotation], turned[rotation]);
      tile.add_shifted_to(job.sums_of(i), bundle.is_rotated ? 0 : static_cast<int>(bundle.shift),
                          job.is_first);
    }
    job.finish(i);
  }
}

#endif

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
