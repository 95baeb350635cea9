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
#include "navforge/kernels/core/philox_simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `fill_gaussians_q12` takes counts that are multiples of this.
inline constexpr size_t kGaussianBatch = 256;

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
