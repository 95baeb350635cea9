#pragma once

// A test double of the CUDA runtime: the calls that navforge makes, as strict as their documentation allows.
// docs/testing.md says what it catches. A fault of the program aborts it with a line that starts "cuda
// double:".

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <tuple>

#define CUDART_VERSION 13000
#define __global__
#define __device__
#define __launch_bounds__(...)
// One block of one kernel runs at a time.
#define __shared__ static

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorNoDevice = 100,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorIllegalAddress = 700,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice = 1, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaMemoryType {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged
};
inline constexpr unsigned cudaHostAllocPortable = 1;
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventBlockingSync = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;

using cudaStream_t = struct CUstream_st*;
using cudaEvent_t = struct CUevent_st*;

struct dim3 {
  constexpr dim3(unsigned columns = 1, unsigned rows = 1, unsigned layers = 1)
      : x(columns), y(rows), z(layers) {}
  unsigned x, y, z;
};
struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  cudaStream_t stream;
};
struct cudaDeviceProp {
  char name[256];
  int major, minor;
};
struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
};

inline dim3 threadIdx, blockIdx;
void __syncthreads();

// As the CUDA Math API defines them.
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __ldg(const unsigned* from) { return *from; }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((uint64_t{high} << 32 | low) >> (shift % 32));
}
inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  const auto byte = [&](int i) {
    return ((uint64_t{y} << 32 | x) >> 8 * (selectors >> 4 * i & 7) & 0xFF) << 8 * i;
  };
  return static_cast<unsigned>(byte(0) | byte(1) | byte(2) | byte(3));
}
inline int __dp2a_lo(int halves, int bytes, int sum) {
  return sum + static_cast<int16_t>(halves) * static_cast<int8_t>(bytes) +
         (halves >> 16) * static_cast<int8_t>(bytes >> 8);
}
inline int __dp2a_hi(int halves, int bytes, int sum) { return __dp2a_lo(halves, bytes >> 16, sum); }

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();

cudaError_t cudaMalloc(void** memory, size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventDestroy(cudaEvent_t event);

namespace cuda_double {

/// A kernel with a copy of its arguments, which are the only memory of the host that it may read.
struct BoundKernel {
  std::shared_ptr<const void> arguments;
  size_t argument_bytes;
  void (*run)(const void* arguments);
};

cudaError_t launch(const cudaLaunchConfig_t& config, BoundKernel kernel);

}  // namespace cuda_double

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...) && (sizeof(Parameters) + ... + 0) <= 4096);
  using Call = std::pair<decltype(kernel), std::tuple<Parameters...>>;
  return cuda_double::launch(
      *config, {std::make_shared<const Call>(kernel, std::tuple<Parameters...>(arguments...)), sizeof(Call),
                [](const void* bound) {
                  const Call& call = *static_cast<const Call*>(bound);
                  std::apply(call.first, call.second);
                }});
}
