#pragma once

// Marks code that the CPU and the GPU share.
#ifdef __CUDACC__
#define NAVFORGE_HD __host__ __device__ __forceinline__
#else
#define NAVFORGE_HD inline __attribute__((always_inline))
#endif

// A GPU keeps an array in registers only if every loop over it is unrolled.
#ifdef __CUDA_ARCH__
#define NAVFORGE_UNROLL _Pragma("unroll")
#define NAVFORGE_ROLLED _Pragma("unroll 1")
#else
#define NAVFORGE_UNROLL
#define NAVFORGE_ROLLED
#endif
