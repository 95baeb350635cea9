// Included once for each instruction set.
#if defined(NAVFORGE_PAIR_PRODUCTS_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_PAIR_PRODUCTS_SIMD_INL
#undef NAVFORGE_PAIR_PRODUCTS_SIMD_INL
#else
#define NAVFORGE_PAIR_PRODUCTS_SIMD_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

/// Each 32-bit lane gains the products of two neighbouring 16-bit ones.
template <class V32, class V16>
HWY_INLINE void add_pair_products(V32& sum, V16 a, V16 b) {
#if HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0.3 checks the CPU for AVX-512 VNNI but does not enable its intrinsics.
  auto raw = sum.raw;  // GCC would keep a member that is an operand in memory
  asm("vpdpwssd %2, %1, %0" : "+v"(raw) : "v"(a.raw), "vm"(b.raw));
  sum = {raw};
#else
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::DFromV<V32> kD32;
  V32 spare = hn::Zero(kD32);
  const V32 products = hn::ReorderWidenMulAccumulate(kD32, a, b, hn::Zero(kD32), spare);
  sum = hn::Add(sum, hn::RearrangeToOddPlusEven(products, spare));
#endif
}

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
