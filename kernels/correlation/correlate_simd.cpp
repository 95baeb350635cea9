#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/correlation/correlate_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include <algorithm>

#include "navforge/kernels/core/simd_dispatch.hpp"
#include "navforge/kernels/correlation/wipe_off.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_EMU128

// Emulated vectors are slower than none.
void correlate_job(const BoundCorrelation& job, TapSums& sums) { add_samples(job, sums); }

#else

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<int16_t> kShorts;
constexpr hn::ScalableTag<int32_t> kInts;
using Shorts = hn::Vec<hn::ScalableTag<int16_t> >;
using Ints = hn::Vec<hn::ScalableTag<int32_t> >;
constexpr int kWidth = hn::MaxLanes(kShorts);
// A 32-bit lane then sums 512 products, each at most 11,600 x 255.
constexpr int kRunSamples = 256 * kWidth;
static_assert(kWidth <= kCorrelationOverrun && kRunSamples % kCarrierBlock == 0);

HWY_INLINE Shorts quarter_sines(Shorts phase) {
  const Shorts u = hn::MulFixedPoint15(phase, hn::Sub(hn::Set(kShorts, 32767), hn::Abs(phase)));
  const Shorts bend = hn::MulFixedPoint15(hn::Abs(u), hn::Set(kShorts, kSineSquare));
  return hn::MulFixedPoint15(u, hn::Add(bend, hn::Set(kShorts, kSineLinear)));
}

struct CarrierSteps {
  HWY_ALIGN int16_t sine[kCarrierBlock];
  HWY_ALIGN int16_t cosine[kCarrierBlock];
};

HWY_INLINE void fill_steps(const BoundCorrelation& job, CarrierSteps& steps) {
  const Shorts lanes = hn::Mul(hn::Iota(kShorts, 0), hn::Set(kShorts, top_half(job.phase_step)));
  for (int n = 0; n < kCarrierBlock; n += kWidth) {
    const Shorts phase = hn::Add(lanes, hn::Set(kShorts, step_phase(job, n)));
    hn::Store(quarter_sines(phase), kShorts, steps.sine + n);
    hn::Store(quarter_sines(hn::Add(phase, hn::Set(kShorts, 0x4000))), kShorts, steps.cosine + n);
  }
}

// The carrier comes off first, so that the taps have the registers to themselves.
HWY_INLINE void wipe_block(const BoundCorrelation& job, const CarrierSteps& steps, int first, int count,
                           int16_t* re, int16_t* im) {
  const auto times = [](Shorts a, Shorts b) HWY_ATTR { return hn::MulFixedPoint15(a, b); };
  const Shorts block_sine = hn::Set(kShorts, static_cast<int16_t>(sine_q15(block_phase(job, first))));
  const Shorts block_cosine = hn::Set(kShorts, static_cast<int16_t>(cosine_q15(block_phase(job, first))));
  const int16_t* in_i = job.samples.i + first;
  const int16_t* in_q = job.samples.q + first;
  for (int n = 0; n < count; n += kWidth) {
    const Shorts step_sine = hn::Load(kShorts, steps.sine + n);
    const Shorts step_cosine = hn::Load(kShorts, steps.cosine + n);
    const Shorts sine = hn::Add(times(step_sine, block_cosine), times(step_cosine, block_sine));
    const Shorts cosine = hn::Sub(times(step_cosine, block_cosine), times(step_sine, block_sine));
    const Shorts i = hn::LoadU(kShorts, in_i + n);
    const Shorts q = hn::LoadU(kShorts, in_q + n);
    hn::Store(hn::Add(times(i, cosine), times(q, sine)), kShorts, re + n);
    hn::Store(hn::Sub(times(q, cosine), times(i, sine)), kShorts, im + n);
  }
}

HWY_INLINE Ints dot_pairs(Shorts a, Shorts b) {
  Ints odd = hn::Zero(kInts);
  const Ints even = hn::ReorderWidenMulAccumulate(kInts, a, b, hn::Zero(kInts), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
}

HWY_INLINE int64_t lane_total(Ints sums) {
  HWY_ALIGN int32_t lanes[kWidth / 2];
  hn::Store(sums, kInts, lanes);
  int64_t total = 0;
  for (const int32_t lane : lanes) total += lane;
  return total;
}

template <int kTaps>
HWY_INLINE void add_taps(const BoundCorrelation& job, int tap, int first, int count, const int16_t* re,
                         const int16_t* im, TapSums& sums) {
  Ints sum_re[kTaps];
  Ints sum_im[kTaps];
  for (int t = 0; t < kTaps; ++t) sum_re[t] = sum_im[t] = hn::Zero(kInts);
  for (int n = 0; n < count; n += kWidth) {
    const Shorts wiped_re = hn::Load(kShorts, re + n);
    const Shorts wiped_im = hn::Load(kShorts, im + n);
    HWY_UNROLL(4)
    for (int t = 0; t < kTaps; ++t) {
      const Shorts code = hn::LoadU(kShorts, job.taps[tap + t] + first + n);
      sum_re[t] = hn::Add(sum_re[t], dot_pairs(wiped_re, code));
      sum_im[t] = hn::Add(sum_im[t], dot_pairs(wiped_im, code));
    }
  }
  for (int t = 0; t < kTaps; ++t) {
    sums.re[tap + t] += lane_total(sum_re[t]);
    sums.im[tap + t] += lane_total(sum_im[t]);
  }
}

void correlate_job(const BoundCorrelation& job, TapSums& sums) {
  CarrierSteps steps;
  fill_steps(job, steps);
  HWY_ALIGN int16_t re[kRunSamples + kWidth];
  HWY_ALIGN int16_t im[kRunSamples + kWidth];
  for (int first = 0; first < job.count; first += kRunSamples) {
    const int count = std::min(kRunSamples, job.count - first);
    for (int n = 0; n < count; n += kCarrierBlock)
      wipe_block(job, steps, first + n, std::min(kCarrierBlock, count - n), re + n, im + n);
    hn::StoreU(hn::Zero(kShorts), kShorts, re + count);
    hn::StoreU(hn::Zero(kShorts), kShorts, im + count);
    int tap = 0;
    for (; tap + 4 <= job.tap_count; tap += 4) add_taps<4>(job, tap, first, count, re, im, sums);
    for (; tap + 3 <= job.tap_count; tap += 3) add_taps<3>(job, tap, first, count, re, im, sums);
    for (; tap < job.tap_count; ++tap) add_taps<1>(job, tap, first, count, re, im, sums);
  }
}

#endif

}  // namespace
}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace navforge::kernels {
namespace {

HWY_EXPORT(correlate_job);

class SimdCorrelator final : public Correlator {
 public:
  explicit SimdCorrelator(size_t simd_target) : target_(dispatch_index(simd_target)) {}

  void correlate(std::span<const SamplePlanes> inputs, std::span<const Correlation> jobs,
                 std::span<TapSums> sums) override {
    const auto run = HWY_DISPATCH_TABLE(correlate_job)[target_];
    std::ranges::fill(sums, TapSums{});
    for (size_t j = 0; j < jobs.size(); ++j) run(bind(jobs[j], inputs), sums[j]);
  }

 private:
  size_t target_;
};

}  // namespace

std::unique_ptr<Correlator> make_simd_correlator(size_t simd_target) {
  return std::make_unique<SimdCorrelator>(simd_target);
}

}  // namespace navforge::kernels
#endif
