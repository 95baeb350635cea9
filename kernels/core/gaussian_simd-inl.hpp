// gaussian.hpp in Highway. Included once for each instruction set, hence the toggling guard.
#if defined(NAVFORGE_GAUSSIAN_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_GAUSSIAN_SIMD_INL
#undef NAVFORGE_GAUSSIAN_SIMD_INL
#else
#define NAVFORGE_GAUSSIAN_SIMD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <utility>

#include "navforge/kernels/core/gaussian.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `fill_gaussians_q12` takes counts that are multiples of this.
inline constexpr size_t kGaussianBatch = 256;

// Each 32-bit Philox word sits in the low half of a 64-bit lane, where the widening multiply wants it.
// The high halves hold leftovers that nothing reads. The counters must share their upper 32 bits: then only
// one word differs between them, and most of the first two rounds is the same for all.
inline void fill_random_bits(RandomStream stream, uint64_t first_counter, size_t counters, uint16_t* out) {
  const hn::ScalableTag<uint64_t> d64;
  const hn::Repartition<uint32_t, decltype(d64)> d32;
  const hn::Repartition<uint16_t, decltype(d64)> d16;
  using V = hn::Vec<decltype(d64)>;
  constexpr size_t kLanes = hn::MaxLanes(d64);
  constexpr size_t kChains = 2;  // independent vectors, to hide the multiplier's latency

  // Interleaving works within 128 bits, so this order of counters comes out ascending.
  HWY_ALIGN uint64_t order[kLanes];
  for (size_t i = 0; i < kLanes; ++i) order[i] = i / 2 + i % 2 * kLanes / 2;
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
      first_product0 = hn::Add(first_product0, hn::Set(d64, kLanes * PHILOX_M4x32_0));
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
    HWY_UNROLL(4)
    for (const V* x : words) {
      const V first = join(x[0], x[1]);
      const V second = join(x[2], x[3]);
      hn::StoreU(hn::BitCast(d16, hn::InterleaveLower(d64, first, second)), d16, out);
      hn::StoreU(hn::BitCast(d16, hn::InterleaveUpper(d64, first, second)), d16, out + 4 * kLanes);
      out += 8 * kLanes;
    }
  }
}

// A mark for each of 64 draws. Two vectors take turns: mark 2 i is draw i of the first, and 2 i + 1 of the
// second.
using Marks = uint64_t;
inline constexpr size_t kMarkedDraws = 64;

// Right for the eight octaves that a byte shuffle can look up. It marks the other draws: those whose high
// byte is zero.
inline void gaussians_from_bits(const uint16_t* bits, size_t count, int16_t* out, Marks* tails) {
  const hn::ScalableTag<int16_t> d;
  const hn::RebindToUnsigned<decltype(d)> du;
  const hn::Repartition<uint8_t, decltype(d)> d8;

  // Tables by j = floor(log2(high byte)), which is 7 - octave.
  const auto table = [&](auto entry) HWY_ATTR {
    HWY_ALIGN int16_t entries[8];
    for (int j = 0; j < 8; ++j) entries[j] = static_cast<int16_t>(entry(7 - j));
    return hn::LoadDup128(d, entries);
  };
  const auto scale = table([](int octave) { return 1 << octave; });
  const auto c0 = table([](int octave) { return kGaussianOctaves[octave].c0; });
  const auto c1 = table([](int octave) { return kGaussianOctaves[octave].c1; });
  const auto c2 = table([](int octave) { return kGaussianOctaves[octave].c2; });
  const auto c3 = table([](int octave) { return kGaussianOctaves[octave].c3; });
  // 2 j by nibble. A shuffle reads the low nibble of its index, or gives zero where the high one decides
  // anyway.
  HWY_ALIGN static constexpr uint8_t kByLow[16] = {0, 0, 2, 2, 4, 4, 4, 4, 6, 6, 6, 6, 6, 6, 6, 6};
  HWY_ALIGN static constexpr uint8_t kByHigh[16] = {0,  8,  10, 10, 12, 12, 12, 12,
                                                    14, 14, 14, 14, 14, 14, 14, 14};
  HWY_ALIGN static constexpr uint8_t kTwice[2][16] = {{0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10, 12, 12, 14, 14},
                                                      {1, 1, 3, 3, 5, 5, 7, 7, 9, 9, 11, 11, 13, 13, 15, 15}};
  constexpr size_t kLanes = hn::MaxLanes(d);

  auto* marks = reinterpret_cast<uint8_t*>(tails);
  for (size_t i = 0; i < count; i += 2 * kLanes) {
    const hn::Vec<decltype(du)> draws[2] = {hn::Load(du, bits + i), hn::Load(du, bits + i + kLanes)};
    const auto high_bytes =
        hn::BitCast(d8, hn::Or(hn::ShiftRight<8>(draws[0]), hn::And(draws[1], hn::Set(du, 0xFF00))));
    hn::StoreMaskBits(d8, hn::Eq(high_bytes, hn::Zero(d8)), marks + i / 8);
    const auto twice_j =
        hn::Max(hn::TableLookupBytesOr0(hn::LoadDup128(d8, kByLow), high_bytes),
                hn::TableLookupBytes(hn::LoadDup128(d8, kByHigh), hn::ShiftRight<4>(high_bytes)));
    HWY_UNROLL(2)
    for (size_t v = 0; v < 2; ++v) {
      const auto entry = hn::Or(hn::BitCast(d, hn::TableLookupBytes(twice_j, hn::LoadDup128(d8, kTwice[v]))),
                                hn::Set(d, 0x0100));
      const auto draw = hn::BitCast(d, draws[v]);
      const auto p = hn::Or(draw, hn::Set(d, 1));
      const auto t = hn::Mul(p, hn::TableLookupBytes(scale, entry));
      auto z = hn::TableLookupBytes(c3, entry);
      z = hn::Add(hn::MulFixedPoint15(t, z), hn::TableLookupBytes(c2, entry));
      z = hn::Add(hn::MulFixedPoint15(t, z), hn::TableLookupBytes(c1, entry));
      z = hn::Add(hn::MulFixedPoint15(t, z), hn::TableLookupBytes(c0, entry));
      const auto positive = hn::Sub(draw, p);  // all ones, or none
      hn::StoreU(hn::Sub(positive, hn::Xor(z, positive)), d, out + i + v * kLanes);
    }
  }
}

// Redoes the one draw in 256 that is marked. Listing them first keeps branches predictable.
template <size_t kMostDraws>
void mend_gaussian_tails(RandomStream stream, uint64_t first, const uint16_t* bits, std::span<Marks> tails,
                         int16_t* out) {
  constexpr size_t kLanes = hn::MaxLanes(hn::ScalableTag<int16_t>());
  // The groups that still have a mark. Each round takes one from each.
  uint8_t groups[kMostDraws / kMarkedDraws + 1];
  size_t left = 0;
  for (size_t group = 0; group < tails.size(); ++group) {
    groups[left] = static_cast<uint8_t>(group);
    left += tails[group] != 0 ? 1 : 0;
  }
  uint16_t refined[kMostDraws + 1];
  size_t to_refine = 0;
  while (left != 0) {
    for (const uint8_t group : std::span(groups, std::exchange(left, 0))) {
      const size_t mark = group * kMarkedDraws + std::countr_zero(tails[group]);
      const size_t i = mark / (2 * kLanes) * 2 * kLanes + mark % 2 * kLanes + mark / 2 % kLanes;
      out[i] = static_cast<int16_t>(signed_gaussian_q12(bits[i], (bits[i] | 1U) << 16));
      refined[to_refine] = static_cast<uint16_t>(i);
      to_refine += bits[i] < kRefinedBelow ? 1 : 0;
      groups[left] = group;
      tails[group] &= tails[group] - 1;
      left += tails[group] != 0 ? 1 : 0;
    }
  }
  for (const size_t i : std::span(refined, to_refine))
    out[i] = static_cast<int16_t>(gaussian_from_bits_q12(bits[i], stream, first + i));
}

/// out[i] = gaussian_q12(stream, first + i). `first` is a multiple of 8; a count of 2048 or more is fastest.
inline void fill_gaussians_q12(RandomStream stream, uint64_t first, size_t count, int16_t* out) {
  // Emulated vectors are slower than none.
  if (HWY_TARGET == HWY_EMU128 || (first / 8) >> 32 != ((first + count - 1) / 8) >> 32) {
    for (size_t i = 0; i < count; i += 8) eight_gaussians_q12(stream, first + i, out + i);
    return;
  }
  constexpr size_t kMostDraws = 2048;
  HWY_ALIGN uint16_t bits[kMostDraws];
  Marks tails[kMostDraws / kMarkedDraws + 1];  // StoreMaskBits wants room for eight bytes
  for (size_t done = 0; done < count; done += kMostDraws) {
    const size_t draws = std::min(kMostDraws, count - done);
    fill_random_bits(stream, (first + done) / 8, draws / 8, bits);
    gaussians_from_bits(bits, draws, out + done, tails);
    mend_gaussian_tails<kMostDraws>(stream, first + done, bits, {tails, draws / kMarkedDraws}, out + done);
  }
}

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
