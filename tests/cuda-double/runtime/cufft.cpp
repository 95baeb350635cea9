// cuFFT on the CPU's FFT, in the order of its stream.
#include <cufft.h>

#include <algorithm>

#include "machine.hpp"
#include "navforge/kernels/search/fft.hpp"

#undef dlopen

namespace cuda_double {
namespace {

using navforge::kernels::Fft;

struct FftPlan {
  int size;
  int batch;
  void* work_area;
  cudaStream_t stream = nullptr;
};

std::map<cufftHandle, FftPlan> plans;

}  // namespace

// The real loader makes the message for dlerror().
void* open_library(const char* name, int flags) {
  return fault("no_cufft") ? dlopen(fmt::format("/absent/{}", name).c_str(), flags) : &plans;
}

void* find_symbol(void* /*library*/, const char* name) {
  const std::map<std::string_view, void*> symbols = {
      {"cufftPlan1d", reinterpret_cast<void*>(cufftPlan1d)},
      {"cufftSetStream", reinterpret_cast<void*>(cufftSetStream)},
      {"cufftExecC2C", reinterpret_cast<void*>(cufftExecC2C)},
      {"cufftDestroy", reinterpret_cast<void*>(cufftDestroy)}};
  return fault("no_symbol") && name == std::string_view("cufftExecC2C") ? nullptr : symbols.at(name);
}

}  // namespace cuda_double

using namespace cuda_double;

cufftResult cufftPlan1d(cufftHandle* plan, int size, cufftType /*type*/, int batch) {
  const std::scoped_lock lock(machine().mutex);
  void* work_area = nullptr;
  if (cudaMalloc(&work_area, sizeof(cufftComplex) * size * batch) != cudaSuccess) return CUFFT_ALLOC_FAILED;
  *plan = static_cast<cufftHandle>(count("cufftPlan1d"));
  plans[*plan] = {size, batch, work_area};
  count("fft_plans");
  return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
  const std::scoped_lock lock(machine().mutex);
  plans.at(plan).stream = stream;
  return CUFFT_SUCCESS;
}

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction) {
  const std::scoped_lock lock(machine().mutex);
  const FftPlan shape = plans.at(plan);
  const cudaError_t status = enqueue("cufftExecC2C", shape.stream, [=] {
    for (const void* memory : {static_cast<void*>(in), static_cast<void*>(out), shape.work_area})
      require_memory("a transform", memory, sizeof(cufftComplex) * shape.size * shape.batch,
                     shape.stream->device);
    Fft fft(shape.size, direction == CUFFT_FORWARD ? Fft::kForward : Fft::kInverse);
    for (size_t first = 0; first < size_t{1} * shape.size * shape.batch; first += shape.size) {
      std::copy_n(reinterpret_cast<const std::complex<float>*>(in + first), shape.size, fft.in().begin());
      std::ranges::copy(fft.transform(), reinterpret_cast<std::complex<float>*>(out + first));
    }
  });
  return status == cudaSuccess ? CUFFT_SUCCESS : CUFFT_EXEC_FAILED;
}

cufftResult cufftDestroy(cufftHandle plan) {
  const std::scoped_lock lock(machine().mutex);
  cudaFree(plans.at(plan).work_area);
  plans.erase(plan);
  count("fft_plans", -1);
  return CUFFT_SUCCESS;
}
