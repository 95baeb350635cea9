#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/correlation/planes_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "navforge/kernels/core/simd_dispatch.hpp"
#include "navforge/kernels/correlation/planes.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The compiler vectorises these for each instruction set.
template <class ValueAt>
HWY_INLINE void split(bool complex, size_t count, float* HWY_RESTRICT i, float* HWY_RESTRICT q,
                      const ValueAt& value_at) {
  if (complex) {
    for (size_t n = 0; n < count; ++n) {
      i[n] = value_at(2 * n);
      q[n] = value_at(2 * n + 1);
    }
  } else {
    for (size_t n = 0; n < count; ++n) i[n] = value_at(n);
    std::fill_n(q, count, 0.0F);
  }
}

void unpack(SampleFormat format, const std::byte* bytes, size_t count, float* i, float* q) {
  const auto whole = [&](const auto* values) HWY_ATTR {
    split(format.complex, count, i, q, [=](size_t n) HWY_ATTR { return static_cast<float>(values[n]); });
  };
  if (format.type == ValueType::kInt8) return whole(reinterpret_cast<const int8_t*>(bytes));
  if (format.type == ValueType::kInt16) return whole(reinterpret_cast<const int16_t*>(bytes));
  if (format.type == ValueType::kFloat32) return whole(reinterpret_cast<const float*>(bytes));
  const int bits = format.value_bits();
  split(format.complex, count, i, q, [=](size_t n) HWY_ATTR {
    const auto top = static_cast<int8_t>(bytes[n * bits / 8] << (8 - bits - n * bits % 8));
    return static_cast<float>(2 * (top >> (8 - bits)) + 1);
  });
}

// The same partial sums on every instruction set, so that all round alike.
float squares(std::span<const float> values) {
  constexpr size_t kSums = 64;
  std::array<float, kSums> sums{};
  for (; values.size() >= kSums; values = values.subspan(kSums)) {
    for (size_t n = 0; n < kSums; ++n) sums[n] += values[n] * values[n];
  }
  for (const float value : values) sums[0] += value * value;
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

void quantise(std::span<const float> values, float gain, int16_t* out) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<int16_t, decltype(floats)> shorts;
  size_t n = 0;
  for (; n + hn::Lanes(floats) <= values.size(); n += hn::Lanes(floats)) {
    const auto scaled = hn::Mul(hn::LoadU(floats, &values[n]), hn::Set(floats, gain));
    hn::StoreU(hn::DemoteTo(shorts, hn::NearestInt(scaled)), shorts, out + n);
  }
  for (; n < values.size(); ++n)
    out[n] = static_cast<int16_t>(std::lrint(std::clamp<float>(values[n] * gain, INT16_MIN, INT16_MAX)));
}

}  // namespace
}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace navforge::kernels {

HWY_EXPORT(unpack);
HWY_EXPORT(squares);
HWY_EXPORT(quantise);

void unpack_samples(SampleFormat format, const std::byte* bytes, size_t count, float* i, float* q) {
  HWY_DISPATCH_TABLE(unpack)[dispatch_index(0)](format, bytes, count, i, q);
}

float sum_of_squares(std::span<const float> values) {
  return HWY_DISPATCH_TABLE(squares)[dispatch_index(0)](values);
}

void quantise_plane(std::span<const float> values, float gain, int16_t* out) {
  HWY_DISPATCH_TABLE(quantise)[dispatch_index(0)](values, gain, out);
}

}  // namespace navforge::kernels
#endif
