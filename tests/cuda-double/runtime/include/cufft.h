#pragma once

// The double's cuFFT. navforge opens the library by name, so the loader's calls come here too.

#include <cuda_runtime.h>
#include <dlfcn.h>

#define CUFFT_VER_MAJOR 12
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

enum cufftResult { CUFFT_SUCCESS = 0, CUFFT_INVALID_PLAN = 1, CUFFT_ALLOC_FAILED = 2, CUFFT_EXEC_FAILED = 6 };
enum cufftType { CUFFT_C2C = 0x29 };
using cufftHandle = int;
struct alignas(8) cufftComplex {
  float x, y;
};

cufftResult cufftPlan1d(cufftHandle* plan, int size, cufftType type, int batch);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction);
cufftResult cufftDestroy(cufftHandle plan);

namespace cuda_double {
void* open_library(const char* name, int flags);
void* find_symbol(void* library, const char* name);
}  // namespace cuda_double

#define dlopen cuda_double::open_library
#define dlsym cuda_double::find_symbol
