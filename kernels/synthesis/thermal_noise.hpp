#pragma once

#include "navforge/kernels/core/random.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"

// The IF's noise, which takes four random bits a value and has no branch.
//
// Each nibble of a Philox counter's 128 bits picks one of 16 levels. An orthogonal transform turns those 32
// picks into 32 values: the I and Q of two neighbouring samples in each of a block's eight strips. The
// levels' fourth cumulant is zero, so the values' squares are uncorrelated too. The tails are within 4% of a
// Gaussian's at 5 sigma, and end at 12.
namespace navforge::kernels {

inline constexpr int kNoiseCountersPerBlock = 16;
/// Two picks a and b turn into kNoiseCosine a + kNoiseSine b for I, and kNoiseSine a - kNoiseCosine b for Q.
inline constexpr int kNoiseCosine = 15;
inline constexpr int kNoiseSine = 13;
/// sqrt(16 (15^2 + 13^2) times the levels' mean square)
inline constexpr double kNoiseSigma = 4660.772039;

NAVFORGE_HD constexpr int32_t noise_level(uint32_t nibble) {
  constexpr uint64_t kMagnitudes = 0x7F37342F251F1B15;  // 127, 55, 52, 47, 37, 31, 27, 21
  const auto magnitude = static_cast<int32_t>(kMagnitudes >> (nibble % 8 * 8) & 0xFF);
  return nibble < 8 ? magnitude : -magnitude;
}

NAVFORGE_HD constexpr int32_t turned_picks(uint32_t first_nibble, uint32_t second_nibble, int component) {
  const int32_t a = noise_level(first_nibble);
  const int32_t b = noise_level(second_nibble);
  return component == 0 ? kNoiseCosine * a + kNoiseSine * b : kNoiseSine * a - kNoiseCosine * b;
}

/// The Walsh-Hadamard transform in place, of numbers or of vectors.
template <class Value>
NAVFORGE_HD void hadamard(Value (&values)[8]) {
  NAVFORGE_UNROLL
  for (int distance = 1; distance < 8; distance *= 2) {
    NAVFORGE_UNROLL
    for (int i = 0; i < 8; ++i) {
      if ((i & distance) != 0) continue;
      const Value first = values[i];
      values[i] = first + values[i + distance];
      values[i + distance] = first - values[i + distance];
    }
  }
}

/// A counter's values before the transform's last step, as `[component][half][strip]`. Half h comes from
/// bytes 2h and 2h + 1 of each word. An even sample is the sum of both halves, and the odd one after it their
/// difference.
NAVFORGE_HD void noise_halves(RandomStream stream, uint64_t counter, int32_t (&halves)[2][2][8]) {
  const philox4x32_ctr_t words = random_words(stream, counter);
  for (int component = 0; component < 2; ++component) {
    for (int half = 0; half < 2; ++half) {
      for (int i = 0; i < 8; ++i) {
        const uint32_t bits = words.v[i / 2] >> (16 * half + 4 * (i % 2));
        halves[component][half][i] = turned_picks(bits & 15, bits >> 8 & 15, component);
      }
      hadamard(halves[component][half]);
    }
  }
}

/// One component of the sample with this absolute index.
NAVFORGE_HD int32_t noise_value(RandomStream stream, uint64_t index, int component) {
  int32_t halves[2][2][8];
  noise_halves(stream, index / kBlockSamples * kNoiseCountersPerBlock + index / 2 % kNoiseCountersPerBlock,
               halves);
  const uint64_t strip = index % kBlockSamples / (2 * kNoiseCountersPerBlock);
  return halves[component][0][strip] + (index % 2 == 0 ? 1 : -1) * halves[component][1][strip];
}

}  // namespace navforge::kernels
