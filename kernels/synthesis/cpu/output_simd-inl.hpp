// Included once for each instruction set.
#if defined(NAVFORGE_OUTPUT_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_OUTPUT_SIMD_INL
#undef NAVFORGE_OUTPUT_SIMD_INL
#else
#define NAVFORGE_OUTPUT_SIMD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"
#include "navforge/kernels/synthesis/cpu/vectors_simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

#if HWY_TARGET != HWY_EMU128

// Saturates. Of every eight, the four even samples come first.
template <class Value>
HWY_INLINE V16 narrow(Sums sums) {
  return hn::ReorderDemote2To(kD16, hn::ShiftRight<kOutputShift<Value> >(sums.even),
                              hn::ShiftRight<kOutputShift<Value> >(sums.odd));
}

HWY_INLINE V16 in_order(V16 narrowed) {
  HWY_ALIGN static constexpr uint8_t kOrder[16] = {0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15};
  return shuffled(narrowed, kOrder);
}

template <bool kComplex>
HWY_INLINE void store(Sums i, Sums q, int8_t* out) {
  if constexpr (kComplex) {
    // Saturating to 16 bits saturates the high byte too.
    const hn::ScalableTag<uint16_t> du;
    const V16 low = hn::BitCast(kD16, hn::ShiftRight<8>(hn::BitCast(du, narrow<int16_t>(i))));
    const hn::ScalableTag<int8_t> d8;
    hn::StoreU(hn::BitCast(d8, in_order(hn::OrAnd(low, narrow<int16_t>(q), hn::Set(kD16, -256)))), d8, out);
  } else {
    const hn::Rebind<int8_t, hn::ScalableTag<int16_t> > d8;
    hn::StoreU(hn::DemoteTo(d8, in_order(narrow<int8_t>(i))), d8, out);
  }
}

template <bool kComplex>
HWY_INLINE void store(Sums i, Sums q, int16_t* out) {
  if constexpr (kComplex) {
    hn::StoreInterleaved2(in_order(narrow<int16_t>(i)), in_order(narrow<int16_t>(q)), kD16, out);
  } else {
    hn::StoreU(in_order(narrow<int16_t>(i)), kD16, out);
  }
}

template <bool kComplex>
HWY_INLINE void store(Sums i, Sums q, float* out) {
  const hn::ScalableTag<float> df;
  const auto scaled = [&](V32 sums)
                          HWY_ATTR { return hn::Mul(hn::ConvertTo(df, sums), hn::Set(df, kFloatPerUnit)); };
  if constexpr (kComplex) {
    hn::StoreInterleaved4(scaled(i.even), scaled(q.even), scaled(i.odd), scaled(q.odd), df, out);
  } else {
    hn::StoreInterleaved2(scaled(i.even), scaled(i.odd), df, out);
  }
}

// The noise's last step and its gain are one multiply-add.
template <class Value, bool kComplex, bool kNoise>
HWY_INLINE void output_vectors(const BlockParts& parts, Value* HWY_RESTRICT out) {
  const int32_t* const sums = parts.sums.values;
  const int16_t* const noise = parts.noise.halves;
  const V32 offset = hn::Set(kD32, parts.offset);
  const V16 even_gains = broadcast_pair(pack_pair(parts.noise_gain, parts.noise_gain));
  const V16 odd_gains = broadcast_pair(pack_pair(parts.noise_gain, -parts.noise_gain));
  const auto total = [&](size_t n) HWY_ATTR {
    Sums found = load_sums(sums + n);
    found = {hn::Add(found.even, offset), hn::Add(found.odd, offset)};
    if constexpr (kNoise) {
      add_pair_products(found.even, hn::Load(kD16, noise + n), even_gains);
      add_pair_products(found.odd, hn::Load(kD16, noise + n), odd_gains);
    }
    return found;
  };
  for (size_t n = 0; n < kBlockSamples; n += kLanes)
    store<kComplex>(total(n), total(kComplex ? kBlockSamples + n : n), out + n * (kComplex ? 2 : 1));
}

template <class Value, bool kComplex>
HWY_INLINE void output_block(const BlockParts& parts, Value* out) {
  parts.noise_gain != 0 ? output_vectors<Value, kComplex, true>(parts, out)
                        : output_vectors<Value, kComplex, false>(parts, out);
}

// packed_field(), and multiply-adds that gather the fields.
template <ValueType kType, size_t kCount>
HWY_INLINE void pack_as(const int8_t* values, uint8_t* out) {
  constexpr int kBits = static_cast<int>(kType);
  constexpr int kShift = SampleFormat{.type = kType}.packed_shift();
  constexpr int kLimit = 1 << (kBits - 1 + kShift);
  const hn::ScalableTag<int8_t> d8;
  for (size_t i = 0; i < kCount; i += 2 * kLanes, out += kLanes * kBits / 4) {
    const auto all = hn::Load(d8, values + i);
    const auto clamped = hn::BitCast(kD16, hn::Clamp(all, hn::Set(d8, -kLimit), hn::Set(d8, kLimit - 1)));
    const V8 fields =
        hn::And(hn::BitCast(kD8, hn::ShiftRight<kShift>(clamped)), hn::Set(kD8, (1 << kBits) - 1));
    if constexpr (kBits == 4) {
      const hn::Rebind<uint8_t, hn::ScalableTag<int16_t> > bytes;
      hn::StoreU(hn::DemoteTo(bytes, weighted_bytes(fields, 1, 16)), bytes, out);
    } else if constexpr (kBits == 2) {
      const hn::Rebind<uint8_t, hn::ScalableTag<int32_t> > bytes;
      V32 fours = hn::Zero(kD32);
      add_pair_products(fours, weighted_bytes(fields, 1, 4), broadcast_pair(pack_pair(1, 16)));
      hn::StoreU(hn::U8FromU32(hn::BitCast(hn::ScalableTag<uint32_t>(), fours)), bytes, out);
    } else {
      uint8_t signs[8];
      std::copy_n(signs, hn::StoreMaskBits(d8, hn::Lt(all, hn::Zero(d8)), signs), out);
    }
  }
}

#endif

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
