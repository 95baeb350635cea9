#pragma once

#include <cstdint>

#include "navforge/kernels/core/fixed_point.hpp"
#include "navforge/kernels/core/random.hpp"

// Standard normal values in Q12, by an integer inverse CDF that reaches 6.3 sigma.
//
// Draw n is the 16-bit field n % 8 of Philox counter n / 8. Its low bit is the sign, and the rest is the
// top of p, the probability of a larger magnitude. Beyond 3.3 sigma a second counter refines p.
namespace navforge::kernels {

inline constexpr int kGaussianOne = 1 << 12;

struct alignas(8) Cubic {
  int16_t c0, c1, c2, c3;
};

// Row k is the Chebyshev fit of 4096 sqrt(2) erfc^-1(p) for p = 2^-k (1 + t / 2), with t in [-1, 0).
// clang-format off
#define NAVFORGE_GAUSSIAN_OCTAVES \
  {-1, -2584, -74, -252}, {2762, -1630, 128, -191}, {4711, -1261, 138, -172}, {6283, -1057, 130, -159}, \
  {7629, -925, 119, -148}, {8822, -830, 111, -139}, {9902, -759, 103, -131}, {10895, -703, 97, -125}, \
  {11819, -657, 91, -119}, {12686, -619, 86, -114}, {13505, -587, 82, -109}, {14283, -559, 79, -105}, \
  {15025, -534, 75, -101}, {15736, -513, 73, -98}, {16420, -494, 70, -95}, {17078, -476, 68, -92}, \
  {17715, -461, 66, -90}, {18331, -447, 64, -87}, {18928, -434, 62, -85}, {19509, -422, 60, -83}, \
  {20074, -411, 59, -81}, {20625, -401, 57, -79}, {21162, -391, 56, -78}, {21687, -382, 55, -76}, \
  {22200, -374, 54, -75}, {22702, -366, 52, -73}, {23194, -359, 51, -72}, {23676, -352, 50, -71}, \
  {24150, -345, 50, -69}, {24614, -339, 49, -68}, {25070, -333, 48, -67}, {25519, -328, 47, -66},
// clang-format on
inline constexpr Cubic kGaussianOctaves[32] = {NAVFORGE_GAUSSIAN_OCTAVES};
#ifdef __CUDACC__
static __device__ const Cubic kDeviceGaussianOctaves[32] = {NAVFORGE_GAUSSIAN_OCTAVES};
#endif
#undef NAVFORGE_GAUSSIAN_OCTAVES

/// The magnitude that is exceeded with probability p_q32 / 2^32, which is not zero.
NAVFORGE_HD int32_t gaussian_magnitude_q12(uint32_t p_q32) {
#ifdef __CUDA_ARCH__
  const int octave = __clz(p_q32);
  const Cubic fit = kDeviceGaussianOctaves[octave];
#else
  const int octave = __builtin_clz(p_q32);
  const Cubic fit = kGaussianOctaves[octave];
#endif
  const int32_t t = static_cast<int32_t>(p_q32 << octave) >> 16;
  return fit.c0 + mul_q15(t, fit.c1 + mul_q15(t, fit.c2 + mul_q15(t, fit.c3)));
}

NAVFORGE_HD int32_t signed_gaussian_q12(uint32_t bits, uint32_t p_q32) {
  return gaussian_magnitude_q12(p_q32) * (1 - 2 * static_cast<int32_t>(bits & 1));
}

inline constexpr uint32_t kRefinedBelow = 64;

/// The value of draw `index`, given its 16 bits.
NAVFORGE_HD int32_t gaussian_from_bits_q12(uint32_t bits, RandomStream stream, uint64_t index) {
  uint32_t p_q32 = (bits | 1) << 16;
  if (bits < kRefinedBelow)
    p_q32 = (bits >> 1 << 17) | (random_words(stream, index | (1ULL << 63)).v[0] >> 15) | 1;
  return signed_gaussian_q12(bits, p_q32);
}

NAVFORGE_HD int32_t gaussian_q12(RandomStream stream, uint64_t index) {
  const uint32_t word = random_words(stream, index / 8).v[index / 2 % 4];
  return gaussian_from_bits_q12((word >> (index % 2 * 16)) & 0xFFFFU, stream, index);
}

/// Draws `first` to `first + 7` for the price of one; `first` is a multiple of 8.
template <class Integer>
NAVFORGE_HD void eight_gaussians_q12(RandomStream stream, uint64_t first, Integer* out) {
  const philox4x32_ctr_t words = random_words(stream, first / 8);
  NAVFORGE_UNROLL
  for (int i = 0; i < 8; ++i) {
    out[i] = gaussian_from_bits_q12((words.v[i / 2] >> (i % 2 * 16)) & 0xFFFFU, stream, first + i);
  }
}

}  // namespace navforge::kernels
