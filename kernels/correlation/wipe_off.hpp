#pragma once

#include "navforge/kernels/core/fixed_point.hpp"
#include "navforge/kernels/correlation/correlator.hpp"

// The integer steps that every backend shares. The carrier is its value at the middle of a block, times a
// step from there that is the same in every block.
namespace navforge::kernels {

inline constexpr int kCarrierBlock = 256;
inline constexpr int16_t kSineLinear = 25390;
inline constexpr int16_t kSineSquare = 29491;

/// A Correlation with its memory found.
struct BoundCorrelation {
  SamplePlanes samples;
  const int16_t* taps[kMostTaps];
  int tap_count;
  int count;
  uint32_t phase;
  uint32_t phase_step;
};

inline BoundCorrelation bind(const Correlation& job, std::span<const SamplePlanes> inputs) {
  const SamplePlanes planes = inputs[job.input];
  BoundCorrelation bound = {
      {planes.i + job.first, planes.q + job.first}, {}, job.tap_count, job.count, job.phase, job.phase_step};
  for (int t = 0; t < job.tap_count; ++t)
    bound.taps[t] = job.taps[t].replica->values().data() + job.taps[t].offset;
  return bound;
}

inline int16_t top_half(uint32_t phase) { return static_cast<int16_t>((phase + 0x8000U) >> 16); }

inline uint32_t block_phase(const BoundCorrelation& job, int n) {
  return job.phase + (n / kCarrierBlock * kCarrierBlock + kCarrierBlock / 2) * job.phase_step;
}

inline int16_t step_phase(const BoundCorrelation& job, int n) {
  return static_cast<int16_t>((n % kCarrierBlock - kCarrierBlock / 2) * top_half(job.phase_step));
}

/// 8192 sin(2 pi phase / 2^16) within 0.2%: a parabola u, then 0.775 u + 0.225 u |u|.
inline int32_t quarter_sine(int16_t phase) {
  const int32_t u = mul_q15(phase, static_cast<int16_t>(32767 - (phase < 0 ? -phase : phase)));
  return mul_q15(u, kSineLinear + mul_q15(u < 0 ? -u : u, kSineSquare));
}

inline void add_samples(const BoundCorrelation& job, TapSums& sums) {
  for (int n = 0; n < job.count; ++n) {
    const int32_t block_sine = sine_q15(block_phase(job, n));
    const int32_t block_cosine = cosine_q15(block_phase(job, n));
    const int32_t step_sine = quarter_sine(step_phase(job, n));
    const int32_t step_cosine = quarter_sine(static_cast<int16_t>(step_phase(job, n) + 0x4000));
    const int32_t sine = mul_q15(step_sine, block_cosine) + mul_q15(step_cosine, block_sine);
    const int32_t cosine = mul_q15(step_cosine, block_cosine) - mul_q15(step_sine, block_sine);
    const int32_t re = mul_q15(job.samples.i[n], cosine) + mul_q15(job.samples.q[n], sine);
    const int32_t im = mul_q15(job.samples.q[n], cosine) - mul_q15(job.samples.i[n], sine);
    for (int t = 0; t < job.tap_count; ++t) {
      sums.re[t] += re * job.taps[t][n];
      sums.im[t] += im * job.taps[t][n];
    }
  }
}

}  // namespace navforge::kernels
