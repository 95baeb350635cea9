#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/correlation/correlate_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include <algorithm>

#include "navforge/kernels/core/pair_products_simd-inl.hpp"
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

HWY_INLINE int64_t lane_total(Ints sums) {
  constexpr hn::Half<decltype(kInts)> kHalf;
  constexpr hn::ScalableTag<int64_t> kLongs;
  return hn::GetLane(hn::SumOfLanes(kLongs, hn::Add(hn::PromoteTo(kLongs, hn::LowerHalf(kHalf, sums)),
                                                    hn::PromoteTo(kLongs, hn::UpperHalf(kHalf, sums)))));
}

// The taps' sums stay in registers while the carrier is made and wiped off.
template <int kTaps>
HWY_INLINE void add_taps(const BoundCorrelation& job, const CarrierSteps& steps, int first, int end,
                         TapSums& sums) {
  const auto times = [](Shorts a, Shorts b) HWY_ATTR { return hn::MulFixedPoint15(a, b); };
  Ints sum_re[kTaps];
  Ints sum_im[kTaps];
  const int16_t* codes[kTaps];
  HWY_UNROLL(7)
  for (int t = 0; t < kTaps; ++t) {
    sum_re[t] = sum_im[t] = hn::Zero(kInts);
    codes[t] = job.taps[t];
  }
  for (ptrdiff_t block = first; block < end; block += kCarrierBlock) {
    const uint32_t phase = block_phase(job, static_cast<int>(block));
    const Shorts block_sine = hn::Set(kShorts, static_cast<int16_t>(sine_q15(phase)));
    const Shorts block_cosine = hn::Set(kShorts, static_cast<int16_t>(cosine_q15(phase)));
    const auto add = [&](ptrdiff_t n, Shorts i, Shorts q) HWY_ATTR {
      const Shorts step_sine = hn::Load(kShorts, steps.sine + n);
      const Shorts step_cosine = hn::Load(kShorts, steps.cosine + n);
      const Shorts sine = hn::Add(times(step_sine, block_cosine), times(step_cosine, block_sine));
      const Shorts cosine = hn::Sub(times(step_cosine, block_cosine), times(step_sine, block_sine));
      const Shorts re = hn::Add(times(i, cosine), times(q, sine));
      const Shorts im = hn::Sub(times(q, cosine), times(i, sine));
      HWY_UNROLL(7)
      for (int t = 0; t < kTaps; ++t) {
        const Shorts code = hn::LoadU(kShorts, codes[t] + block + n);
        add_pair_products(sum_re[t], code, re);
        add_pair_products(sum_im[t], code, im);
      }
    };
    const int16_t* in_i = job.samples.i + block;
    const int16_t* in_q = job.samples.q + block;
    const ptrdiff_t count = std::min<ptrdiff_t>(kCarrierBlock, end - block);
    ptrdiff_t n = 0;
    for (; n + kWidth <= count; n += kWidth)
      add(n, hn::LoadU(kShorts, in_i + n), hn::LoadU(kShorts, in_q + n));
    if (n == count) continue;
    const auto within = hn::FirstN(kShorts, count - n);
    add(n, hn::IfThenElseZero(within, hn::LoadU(kShorts, in_i + n)),
        hn::IfThenElseZero(within, hn::LoadU(kShorts, in_q + n)));
  }
  HWY_UNROLL(7)
  for (int t = 0; t < kTaps; ++t) {
    sums.re[t] += lane_total(sum_re[t]);
    sums.im[t] += lane_total(sum_im[t]);
  }
}

template <int kTaps>
HWY_INLINE void add_all_taps(const BoundCorrelation& job, const CarrierSteps& steps, int first, int end,
                             TapSums& sums) {
  if (job.tap_count == kTaps) return add_taps<kTaps>(job, steps, first, end, sums);
  if constexpr (kTaps > 1) add_all_taps<kTaps - 1>(job, steps, first, end, sums);
}

void correlate_job(const BoundCorrelation& job, TapSums& sums) {
  CarrierSteps steps;
  fill_steps(job, steps);
  for (int first = 0; first < job.count; first += kRunSamples)
    add_all_taps<kMostTaps>(job, steps, first, std::min(first + kRunSamples, job.count), sums);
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
