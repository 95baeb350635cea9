// Included once for each instruction set.
#if defined(NAVFORGE_NOISE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_NOISE_SIMD_INL
#undef NAVFORGE_NOISE_SIMD_INL
#else
#define NAVFORGE_NOISE_SIMD_INL
#endif

#include <hwy/highway.h>

#include "navforge/kernels/core/philox_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"
#include "navforge/kernels/synthesis/cpu/vectors_simd-inl.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

#if HWY_TARGET != HWY_EMU128

// The multiply wants unsigned levels. Their offset reaches only the transform's first output.
inline constexpr int kLevelOffset = 128;
inline constexpr auto kOffsetLevels = [] {
  std::array<uint8_t, 16> levels{};
  for (uint32_t i = 0; i < levels.size(); ++i)
    levels[i] = static_cast<uint8_t>(noise_level(i) + kLevelOffset);
  return levels;
}();

// noise_halves() for one component of a vector of counters.
HWY_INLINE void draw_component(const V8 (&picks)[8], int8_t first, int8_t second, int16_t* out) {
  V16 halves[8];
  HWY_UNROLL(8)
  for (int i = 0; i < 8; ++i) halves[i] = weighted_bytes(picks[i], first, second);
  HWY_UNROLL(3)
  for (int distance = 1; distance < 8; distance *= 2) {
    HWY_UNROLL(8)
    for (int i = 0; i < 8; ++i) {
      if ((i & distance) != 0) continue;
      const V16 before = halves[i];
      halves[i] = hn::Add(before, halves[i + distance]);
      halves[i + distance] = hn::Sub(before, halves[i + distance]);
    }
  }
  halves[0] = hn::Sub(halves[0], hn::Set(kD16, static_cast<int16_t>(8 * kLevelOffset * (first + second))));
  HWY_UNROLL(8)
  for (int strip = 0; strip < 8; ++strip) hn::Store(halves[strip], kD16, out + strip * kStripSamples);
}

/// The noise of a run of blocks.
HWY_NOINLINE inline void draw_noise(RandomStream stream, int components, uint64_t first_block,
                                    BlockNoise* noise) {
  constexpr size_t kCounters = kRunBlocks * kNoiseCountersPerBlock;
  constexpr size_t kVectorCounters = kLanes / 2;
  // Drawing first keeps the multiplier's long chains apart from the transform's many registers.
  HWY_ALIGN uint32_t words[4 * kCounters];
  fill_random_columns(stream, first_block * kNoiseCountersPerBlock, kCounters, words);
  const V8 levels = hn::LoadDup128(kD8, kOffsetLevels.data());
  for (size_t counter = 0; counter < kCounters; counter += kVectorCounters) {
    V8 picks[8];
    HWY_UNROLL(4)
    for (size_t word = 0; word < 4; ++word) {
      const V8 bytes =
          hn::Load(kD8, reinterpret_cast<const uint8_t*>(words + 4 * counter + word * kVectorCounters));
      picks[2 * word] = hn::TableLookupBytes(levels, hn::And(bytes, hn::Set(kD8, 15)));
      picks[2 * word + 1] = hn::TableLookupBytes(levels, hn::ShiftRight<4>(bytes));
    }
    int16_t* const first =
        noise[counter / kNoiseCountersPerBlock].halves + counter % kNoiseCountersPerBlock * 2;
    draw_component(picks, kNoiseCosine, kNoiseSine, first);
    if (components == 2) draw_component(picks, kNoiseSine, -kNoiseCosine, first + kBlockSamples);
  }
}

#endif

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
