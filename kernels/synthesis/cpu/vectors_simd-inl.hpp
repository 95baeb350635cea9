// Included once for each instruction set.
#if defined(NAVFORGE_VECTORS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_VECTORS_SIMD_INL
#undef NAVFORGE_VECTORS_SIMD_INL
#else
#define NAVFORGE_VECTORS_SIMD_INL
#endif

#include <hwy/highway.h>

#include "navforge/kernels/core/pair_products_simd-inl.hpp"
#include "navforge/kernels/synthesis/arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

// The few operations of the mixer that differ between instruction sets. Plain C++ has loops of its own
// instead.
#if HWY_TARGET != HWY_EMU128

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<uint8_t> kD8;
inline constexpr hn::ScalableTag<int16_t> kD16;
inline constexpr hn::ScalableTag<int32_t> kD32;
using V8 = hn::Vec<hn::ScalableTag<uint8_t> >;
using V16 = hn::Vec<hn::ScalableTag<int16_t> >;
using V32 = hn::Vec<hn::ScalableTag<int32_t> >;
inline constexpr size_t kLanes = hn::MaxLanes(kD16);

/// One component of kLanes samples.
struct Sums {
  V32 even;
  V32 odd;
};

/// The same samples of two waveforms. Each 32 bits hold one of the first and one of the second.
struct PairedSamples {
  V16 even;
  V16 odd;
};

HWY_INLINE Sums load_sums(const int32_t* from) {
  return {hn::Load(kD32, from), hn::Load(kD32, from + kLanes / 2)};
}

HWY_INLINE void store_sums(Sums sums, int32_t* to) {
  hn::Store(sums.even, kD32, to);
  hn::Store(sums.odd, kD32, to + kLanes / 2);
}

HWY_INLINE V16 broadcast_pair(int32_t pair) { return hn::BitCast(kD16, hn::Set(kD32, pair)); }

/// `first` times each even unsigned byte, plus `second` times the odd one after it.
HWY_INLINE V16 weighted_bytes(V8 bytes, int8_t first, int8_t second) {
#if HWY_ARCH_X86
  const V16 weights = hn::Set(kD16, static_cast<int16_t>(static_cast<uint8_t>(first) + 256 * second));
#if HWY_TARGET <= HWY_AVX3
  return {_mm512_maddubs_epi16(bytes.raw, weights.raw)};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_maddubs_epi16(bytes.raw, weights.raw)};
#else
  return V16{_mm_maddubs_epi16(bytes.raw, weights.raw)};
#endif
#else
  const V16 words = hn::BitCast(kD16, bytes);
  const V16 low_byte = hn::Set(kD16, 0xFF);
  return hn::Add(hn::Mul(hn::And(words, low_byte), hn::Set(kD16, first)),
                 hn::Mul(hn::And(hn::ShiftRight<8>(words), low_byte), hn::Set(kD16, second)));
#endif
}

/// Rearranges each 16 bytes. An index of 0x80 gives zero.
HWY_INLINE V16 shuffled(V16 values, const uint8_t (&indices)[16]) {
  return hn::BitCast(kD16, hn::TableLookupBytesOr0(hn::BitCast(kD8, values), hn::LoadDup128(kD8, indices)));
}

#if HWY_TARGET == HWY_AVX3_DL

/// Here any order of lanes costs the same. Where a vector has several holds, successive lanes take turns
/// among them, so that its weights come by a broadcast with no shuffle.
template <size_t kHold>
inline constexpr size_t kTurns = kHold >= kShortestLongHold ? kLanes / kHold : 1;

/// The even one of a 32-bit lane's two samples.
constexpr size_t lane_sample(size_t lane, size_t turns) {
  return lane % turns * (kLanes / turns) + lane / turns * 2;
}

// For each half of a lane, its sample's place in the first vector and then in the second.
template <size_t kHold, size_t kParity, int kUnit>
HWY_INLINE __m512i paired_places() {
  static constexpr auto kPlaces = [] {
    std::array<uint16_t, kLanes> places{};
    for (size_t i = 0; i < kLanes; ++i)
      places[i] = kUnit * (lane_sample(i / 2, kTurns<kHold>) + kParity + i % 2 * kLanes);
    return places;
  }();
  return _mm512_loadu_si512(kPlaces.data());
}

/// A byte becomes the high half of a sample.
template <size_t kHold>
HWY_INLINE PairedSamples load_paired(const int8_t* a, const int8_t* b) {
  constexpr uint64_t kHighBytes = 0xAAAA'AAAA'AAAA'AAAA;
  const auto half = [](const int8_t* from)
                        HWY_ATTR { return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)); };
  const __m512i both = _mm512_inserti64x4(_mm512_broadcast_i64x4(half(a)), half(b), 1);
  return {{_mm512_maskz_permutexvar_epi8(kHighBytes, paired_places<kHold, 0, kByteUnit>(), both)},
          {_mm512_maskz_permutexvar_epi8(kHighBytes, paired_places<kHold, 1, kByteUnit>(), both)}};
}

template <size_t kHold>
HWY_INLINE PairedSamples load_paired(const int16_t* a, const int16_t* b) {
  const __m512i first = hn::Load(kD16, a).raw;
  const __m512i second = hn::Load(kD16, b).raw;
  return {{_mm512_permutex2var_epi16(first, paired_places<kHold, 0, 1>(), second)},
          {_mm512_permutex2var_epi16(first, paired_places<kHold, 1, 1>(), second)}};
}

/// The weights of a vector, from those of its long holds.
template <size_t kHold>
HWY_INLINE V16 spread_weights(const int32_t* weights) {
  if constexpr (kTurns<kHold> == 4) {
    return hn::BitCast(kD16, hn::LoadDup128(kD32, weights));
  } else if constexpr (kTurns<kHold> == 2) {
    return {_mm512_broadcastq_epi64(_mm_loadu_si64(weights))};
  } else {
    return broadcast_pair(*weights);
  }
}

template <size_t kHold>
HWY_INLINE Sums in_lane_order(Sums sums) {
  if constexpr (kTurns<kHold> == 1) return sums;
  static constexpr auto kOrder = [] {
    std::array<int32_t, kLanes / 2> order{};
    for (size_t lane = 0; lane < order.size(); ++lane)
      order[lane_sample(lane, kTurns<kHold>) / 2] = static_cast<int32_t>(lane);
    return order;
  }();
  const auto order = hn::SetTableIndices(kD32, kOrder.data());
  return {hn::TableLookupLanes(sums.even, order), hn::TableLookupLanes(sums.odd, order)};
}

#else

/// Each 16 bytes get eight from `a`, and then the same eight from `b`.
HWY_INLINE V16 side_by_side(const int8_t* a, const int8_t* b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const hn::Half<hn::ScalableTag<int8_t> > half;
  return {_mm512_permutex2var_epi64(_mm512_castsi256_si512(hn::LoadU(half, a).raw),
                                    _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11),
                                    _mm512_castsi256_si512(hn::LoadU(half, b).raw))};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  const auto twice = [](const int8_t* from) HWY_ATTR {
    return _mm256_castsi256_pd(
        _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
  };
  return {_mm256_castpd_si256(_mm256_shuffle_pd(twice(a), twice(b), 0b1100))};
#else
  const hn::Full64<int8_t> half;
  return hn::BitCast(kD16, hn::Combine(hn::Full128<int8_t>(), hn::LoadU(half, b), hn::LoadU(half, a)));
#endif
}

/// A byte becomes the high half of a sample.
template <size_t kHold>
HWY_INLINE PairedSamples load_paired(const int8_t* a, const int8_t* b) {
  constexpr uint8_t kNo = 0x80;
  HWY_ALIGN static constexpr uint8_t kEven[16] = {kNo, 0, kNo, 8,  kNo, 2, kNo, 10,
                                                  kNo, 4, kNo, 12, kNo, 6, kNo, 14};
  HWY_ALIGN static constexpr uint8_t kOdd[16] = {kNo, 1, kNo, 9,  kNo, 3, kNo, 11,
                                                 kNo, 5, kNo, 13, kNo, 7, kNo, 15};
  const V16 both = side_by_side(a, b);
  return {shuffled(both, kEven), shuffled(both, kOdd)};
}

template <size_t kHold>
HWY_INLINE PairedSamples load_paired(const int16_t* a, const int16_t* b) {
  HWY_ALIGN static constexpr uint8_t kEvenFirst[16] = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
  const V16 first = shuffled(hn::Load(kD16, a), kEvenFirst);
  const V16 second = shuffled(hn::Load(kD16, b), kEvenFirst);
  return {hn::InterleaveLower(kD16, first, second), hn::InterleaveUpper(kD16, first, second)};
}

/// The weights of a vector, from those of its long holds.
template <size_t kHold>
HWY_INLINE V16 spread_weights(const int32_t* weights) {
  if constexpr (kHold >= kLanes) {
    return broadcast_pair(*weights);
  } else {
    static constexpr auto kIndices = [] {
      std::array<uint8_t, 2 * kLanes> indices{};
      for (size_t i = 0; i < indices.size(); ++i)
        indices[i] = static_cast<uint8_t>(i / (2 * kHold) * 4 + i % 4);
      return indices;
    }();
    const V8 nearest = hn::LoadDup128(kD8, reinterpret_cast<const uint8_t*>(weights));
    return hn::BitCast(kD16, hn::TableLookupBytes(nearest, hn::LoadU(kD8, kIndices.data())));
  }
}

template <size_t kHold>
HWY_INLINE Sums in_lane_order(Sums sums) {
  return sums;
}

#endif

#endif

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
