#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/search/search_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include <bit>
#include <numbers>

#include "navforge/kernels/core/simd_dispatch.hpp"
#include "navforge/kernels/search/simd_search.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Plan = SimdSearch::Plan;

constexpr hn::CappedTag<float, 16> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr ptrdiff_t kPair = 2 * kLanes;
using Floats = hn::Vec<decltype(kFloats)>;

struct Pair {
  Floats re;
  Floats im;
};

HWY_INLINE Pair load(const float* at) { return {hn::Load(kFloats, at), hn::Load(kFloats, at + kLanes)}; }
HWY_INLINE void store(const Pair& x, float* at) {
  hn::Store(x.re, kFloats, at);
  hn::Store(x.im, kFloats, at + kLanes);
}
HWY_INLINE Pair plus(const Pair& a, const Pair& b) { return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)}; }
HWY_INLINE Pair minus(const Pair& a, const Pair& b) { return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)}; }
HWY_INLINE Pair plus_j(const Pair& a, const Pair& b) { return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)}; }
HWY_INLINE Pair minus_j(const Pair& a, const Pair& b) { return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)}; }
HWY_INLINE Pair times(const Pair& a, const Pair& b) {
  return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
}
HWY_INLINE Pair times(const Pair& a, float re, float im) {
  return times(a, {hn::Set(kFloats, re), hn::Set(kFloats, im)});
}
HWY_INLINE Pair scaled(const Pair& a, float by) {
  return {hn::Mul(a.re, hn::Set(kFloats, by)), hn::Mul(a.im, hn::Set(kFloats, by))};
}

// An inverse transform in registers.
template <int kSize>
HWY_INLINE void small_transform(Pair (&x)[kSize]) {
  if constexpr (kSize == 5) {
    constexpr std::array kCosines = {0.30901699F, -0.80901699F};
    constexpr std::array kSines = {0.95105652F, 0.58778525F};
    const Pair sums[] = {plus(x[1], x[4]), plus(x[2], x[3])};
    const Pair differences[] = {minus(x[1], x[4]), minus(x[2], x[3])};
    for (int k = 0; k < 2; ++k) {
      const Pair even = plus(x[0], plus(scaled(sums[0], kCosines[k]), scaled(sums[1], kCosines[1 - k])));
      const Pair odd =
          plus(scaled(differences[0], kSines[k]), scaled(differences[1], k == 0 ? kSines[1] : -kSines[0]));
      x[1 + k] = plus_j(even, odd);
      x[4 - k] = minus_j(even, odd);
    }
    x[0] = plus(x[0], plus(sums[0], sums[1]));
  } else if constexpr (kSize > 1) {
    constexpr std::array kSines = {0.0F, 0.38268343F, 0.70710678F, 0.92387953F,
                                   1.0F};  // of sixteenths of a turn
    constexpr int kHalf = kSize / 2;
    Pair even[kHalf];
    Pair odd[kHalf];
    HWY_UNROLL(8)
    for (int k = 0; k < kHalf; ++k) {
      even[k] = x[2 * k];
      odd[k] = x[2 * k + 1];
    }
    small_transform(even);
    small_transform(odd);
    HWY_UNROLL(8)
    for (int k = 0; k < kHalf; ++k) {
      const int step = 16 / kSize * k;
      const Pair turned = step % 4 == 0 ? odd[k] : times(odd[k], kSines[4 - step % 4], kSines[step % 4]);
      x[k] = step < 4 ? plus(even[k], turned) : plus_j(even[k], turned);
      x[k + kHalf] = step < 4 ? minus(even[k], turned) : minus_j(even[k], turned);
    }
  }
}

// Decimation in frequency, in place. The last pass has no twiddles.
template <int kRadix, bool kIsLast>
HWY_INLINE void run_pass(const Plan::Pass& pass, float* values, int vectors) {
  const int stride = kIsLast ? 1 : pass.vectors / kRadix;
  for (int first = 0; first < vectors; first += pass.vectors) {
    const std::complex<float>* twiddle = pass.twiddles.data();
    for (int k = 0; k < stride; ++k) {
      float* at = values + (first + k) * kPair;
      Pair x[kRadix];
      HWY_UNROLL(8)
      for (int j = 0; j < kRadix; ++j) x[j] = load(at + j * stride * kPair);
      small_transform(x);
      store(x[0], at);
      HWY_UNROLL(8)
      for (int j = 1; j < kRadix; ++j) {
        if constexpr (!kIsLast) {
          x[j] = times(x[j], twiddle->real(), twiddle->imag());
          ++twiddle;
        }
        store(x[j], at + j * stride * kPair);
      }
    }
  }
}

// Depth first, until a part fits the first cache.
// NOLINTNEXTLINE(misc-no-recursion)
void run_passes(std::span<const Plan::Pass> passes, float* values) {
  const int vectors = passes[0].vectors;
  for (; passes.size() > 1; passes = passes.subspan(1)) {
    passes[0].radix == 5 ? run_pass<5, false>(passes[0], values, vectors)
                         : run_pass<4, false>(passes[0], values, vectors);
    if (vectors * kLanes <= 2048) continue;
    for (int first = 0; first < vectors; first += passes[1].vectors)
      run_passes(passes.subspan(1), values + first * kPair);
    return;
  }
  passes[0].radix == 8 ? run_pass<8, true>(passes[0], values, vectors)
                       : run_pass<4, true>(passes[0], values, vectors);
}

HWY_INLINE void transpose(Floats (&rows)[kLanes]) {
  HWY_UNROLL(4)
  for (int round = 1; round < kLanes; round *= 2) {
    Floats next[kLanes];
    HWY_UNROLL(8)
    for (int i = 0; i < kLanes / 2; ++i) {
      next[i] = hn::ConcatEven(kFloats, rows[2 * i + 1], rows[2 * i]);
      next[i + kLanes / 2] = hn::ConcatOdd(kFloats, rows[2 * i + 1], rows[2 * i]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) rows[i] = next[i];
  }
}

float* floats_in(const Memory& memory) { return reinterpret_cast<float*>(memory.bytes.get()); }

// The inverse transform of the plan's work. The lanes' results are turned, transposed and joined by one more
// transform. `take` gets each vector of the first kKept-th of the result.
template <int kKept, class Take>
HWY_INLINE void transform(const Plan& plan, const Take& take) {
  float* const work = floats_in(plan.work);
  const float* const twiddles = floats_in(plan.lane_twiddles);
  const int* const places = plan.places.data();
  run_passes(plan.passes, work);
  const int vectors = plan.size / kLanes;
  for (int first = 0; first < vectors; first += kLanes) {
    Floats re[kLanes];
    Floats im[kLanes];
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) {
      const Pair turned = times(load(work + places[first + i] * kPair), load(twiddles + (first + i) * kPair));
      re[i] = turned.re;
      im[i] = turned.im;
    }
    transpose(re);
    transpose(im);
    Pair x[kLanes];
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) x[i] = {re[i], im[i]};
    small_transform(x);
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes / kKept; ++i) take(i * vectors + first, x[i]);
  }
}

// Swapping the parts before and after turns an inverse transform into a forward one.
void find_spectrum(const Plan& plan, std::span<const std::complex<float>> values, SplitValues out) {
  for (int n = 0; n < plan.size; n += kLanes) {
    Pair x = {hn::Zero(kFloats), hn::Zero(kFloats)};
    if (n < std::ssize(values))
      hn::LoadInterleaved2(kFloats, reinterpret_cast<const float*>(&values[n]), x.im, x.re);
    store(x, floats_in(plan.work) + 2 * n);
  }
  transform<1>(plan, [=](int n, const Pair& x) HWY_ATTR {
    hn::StoreU(x.im, kFloats, out.re + n);
    hn::StoreU(x.re, kFloats, out.im + n);
  });
}

void add_row_powers(const Plan& plan, SplitValues a, SplitValues b, int first, std::span<float> power) {
  float* const work = floats_in(plan.work);
  for (int n = 0, size = plan.size; n < size; n += kLanes) {
    store(times({hn::LoadU(kFloats, a.re + n), hn::LoadU(kFloats, a.im + n)},
                {hn::LoadU(kFloats, b.re + n), hn::Neg(hn::LoadU(kFloats, b.im + n))}),
          work + 2 * n);
  }
  // Most rows start at lag 0, and are added at once.
  const auto count = static_cast<int>(power.size());
  float* const sums = first == 0 ? power.data() : floats_in(plan.powers);
  if (first != 0) std::fill_n(sums, count, 0.0F);
  const auto add = [=](int n, const Pair& x) HWY_ATTR {
    hn::StoreU(hn::MulAdd(x.re, x.re, hn::MulAdd(x.im, x.im, hn::LoadU(kFloats, sums + n))), kFloats,
               sums + n);
  };
  count == plan.size ? transform<1>(plan, add) : transform<2>(plan, add);
  if (first == 0) return;
  for (int n = first; n < count; ++n) power[n - first] += sums[n];
  for (int n = 0; n < first; ++n) power[count - first + n] += sums[n];
}

Plan make_plan(int size) {
  const auto turn = [](int64_t steps, int of) {
    return std::complex<float>(std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(steps) / of));
  };
  const size_t bytes = size * sizeof(std::complex<float>);
  Plan plan = {
      size, {}, std::vector<int>(size / kLanes), allocate(bytes), allocate(bytes), allocate(bytes / 2)};
  for (int vectors = size / kLanes; vectors > 1; vectors /= plan.passes.back().radix) {
    Plan::Pass& pass = plan.passes.emplace_back(Plan::Pass{vectors % 5 == 0 ? 5
                                                           : vectors == 8   ? 8
                                                                            : 4,
                                                           vectors});
    for (int k = 0; k < vectors / pass.radix; ++k) {
      for (int j = 1; j < pass.radix; ++j) pass.twiddles.push_back(turn(j * k, vectors));
    }
  }
  for (int vector = 0; vector < size / kLanes; ++vector) {
    for (int rest = vector; const Plan::Pass& pass : plan.passes) {
      plan.places[vector] += rest % pass.radix * (pass.vectors / pass.radix);
      rest /= pass.radix;
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::complex<float> twiddle = turn(lane * vector, size);
      floats_in(plan.lane_twiddles)[vector * kPair + lane] = twiddle.real();
      floats_in(plan.lane_twiddles)[vector * kPair + kLanes + lane] = twiddle.imag();
    }
  }
  return plan;
}

}  // namespace
}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace navforge::kernels {

HWY_EXPORT(make_plan);
HWY_EXPORT(find_spectrum);
HWY_EXPORT(add_row_powers);

SimdSearch::SimdSearch(int size, size_t simd_target)
    : target_(dispatch_index(simd_target)), plan_(HWY_DISPATCH_TABLE(make_plan)[target_](size)) {}

void SimdSearch::spectrum(std::span<const std::complex<float>> values, SplitValues out) {
  HWY_DISPATCH_TABLE(find_spectrum)[target_](plan_, values, out);
}

void SimdSearch::add_powers(SplitValues a, SplitValues b, int first, std::span<float> power) {
  HWY_DISPATCH_TABLE(add_row_powers)[target_](plan_, a, b, first, power);
}

}  // namespace navforge::kernels
#endif
