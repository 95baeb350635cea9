// Included once for each instruction set.
#if defined(NAVFORGE_PHILOX_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_PHILOX_SIMD_INL
#undef NAVFORGE_PHILOX_SIMD_INL
#else
#define NAVFORGE_PHILOX_SIMD_INL
#endif

#include <hwy/highway.h>

#include "navforge/kernels/core/random.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Each 32-bit Philox word sits in the low half of a 64-bit lane, where the widening multiply wants it.
// The high halves hold leftovers that nothing reads. The counters must share their upper 32 bits: then only
// one word differs between them, and most of the first two rounds is the same for all.
template <bool kInColumns>
HWY_INLINE void fill_philox(RandomStream stream, uint64_t first_counter, size_t counters, uint16_t* out) {
  const hn::ScalableTag<uint64_t> d64;
  const hn::Repartition<uint32_t, decltype(d64)> d32;
  const hn::Repartition<uint16_t, decltype(d64)> d16;
  using V = hn::Vec<decltype(d64)>;
  constexpr size_t kLanes = hn::MaxLanes(d64);
  constexpr size_t kChains = 2;  // independent vectors, to hide the multiplier's latency

  // Either order of counters comes out ascending: the chains are joined word by word for columns, and
  // otherwise interleaving works within 128 bits.
  HWY_ALIGN uint64_t order[kLanes];
  for (size_t i = 0; i < kLanes; ++i) order[i] = kInColumns ? 2 * i : i / 2 + i % 2 * kLanes / 2;
  const auto key = [&](int round, int word) {
    return static_cast<uint32_t>(stream.seed >> (32 * word)) +
           round * (word == 0 ? PHILOX_W32_0 : PHILOX_W32_1);
  };
  V keys[kPhiloxRounds][2];
  for (int round = 0; round < kPhiloxRounds; ++round) {
    for (int word = 0; word < 2; ++word) keys[round][word] = hn::Set(d64, key(round, word));
  }
  const uint64_t first_product1 = uint64_t{PHILOX_M4x32_1} * static_cast<uint32_t>(stream.id);
  const uint64_t second_product0 = PHILOX_M4x32_0 * (((first_product1 ^ first_counter) >> 32) ^ key(0, 0));
  keys[0][1] = hn::Set(d64, key(0, 1) ^ (stream.id >> 32));
  keys[1][0] = hn::Set(d64, key(1, 0) ^ first_product1);
  keys[1][1] = hn::Set(d64, key(1, 1) ^ (second_product0 >> 32));
  keys[2][1] = hn::Set(d64, key(2, 1) ^ second_product0);

  const auto times = [&](V word, uint32_t factor)
                         HWY_ATTR { return hn::MulEven(hn::BitCast(d32, word), hn::Set(d32, factor)); };
  const auto high_to_low = [&](V v)
                               HWY_ATTR { return hn::BitCast(d64, hn::Reverse2(d32, hn::BitCast(d32, v))); };
  const auto join = [&](V low, V high) HWY_ATTR {
    return hn::BitCast(d64, hn::OddEven(hn::BitCast(d32, hn::ShiftLeft<32>(high)), hn::BitCast(d32, low)));
  };

  V first_product0 = times(hn::Add(hn::Load(d64, order), hn::Set(d64, first_counter)), PHILOX_M4x32_0);
  for (size_t done = 0; done < counters; done += kChains * kLanes) {
    V words[kChains][4];
    HWY_UNROLL(4)
    for (V* x : words) {
      x[1] = times(hn::Xor(high_to_low(first_product0), keys[0][1]), PHILOX_M4x32_1);
      x[0] = hn::Xor(high_to_low(x[1]), keys[1][0]);
      x[2] = hn::Xor(first_product0, keys[1][1]);
      x[3] = hn::Zero(d64);  // it is in the next key
      const uint64_t advance = !kInColumns ? kLanes : x == words[0] ? 1 : 2 * kLanes - 1;
      first_product0 = hn::Add(first_product0, hn::Set(d64, advance * PHILOX_M4x32_0));
    }
    HWY_UNROLL(8)
    for (int round = 2; round < kPhiloxRounds; ++round) {
      HWY_UNROLL(4)
      for (V* x : words) {
        const V product0 = times(x[0], PHILOX_M4x32_0);
        const V product1 = times(x[2], PHILOX_M4x32_1);
        x[0] = hn::Xor3(high_to_low(product1), x[1], keys[round][0]);
        x[1] = product1;
        x[2] = hn::Xor3(high_to_low(product0), x[3], keys[round][1]);
        x[3] = product0;
      }
    }
    const auto put = [&](V vector) HWY_ATTR {
      hn::StoreU(hn::BitCast(d16, vector), d16, out);
      out += 4 * kLanes;
    };
    HWY_UNROLL(4)
    for (size_t i = 0; i < (kInColumns ? 4 : kChains); ++i) {
      if constexpr (kInColumns) {
        put(join(words[0][i], words[1][i]));
      } else {
        const V first = join(words[i][0], words[i][1]);
        const V second = join(words[i][2], words[i][3]);
        put(hn::InterleaveLower(d64, first, second));
        put(hn::InterleaveUpper(d64, first, second));
      }
    }
  }
}

/// Each counter's four words in turn.
inline void fill_random_bits(RandomStream stream, uint64_t first_counter, size_t counters, uint16_t* out) {
  fill_philox<false>(stream, first_counter, counters, out);
}

/// For as many counters as a vector has words: a vector of their first words, one of their second, and so on.
inline void fill_random_columns(RandomStream stream, uint64_t first_counter, size_t counters, uint32_t* out) {
  fill_philox<true>(stream, first_counter, counters, reinterpret_cast<uint16_t*>(out));
}

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
