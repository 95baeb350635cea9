#pragma once

// The one algorithm of Thrust that navforge uses, as a launch on the double. Thrust's own host system would
// run it at once, outside any stream.

#include <cuda_runtime.h>

#include <stdexcept>

namespace thrust {

class system_error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Index>
struct counting_iterator {
  explicit counting_iterator(Index from) : first(from) {}
  Index first;
};

namespace cuda {
struct Policy {
  static Policy on(cudaStream_t where) { return {where}; }
  cudaStream_t stream;
};
inline constexpr Policy par_nosync = {};
}  // namespace cuda

inline constexpr unsigned kForEachThreads = 256;

template <class Index, class Function>
__global__ void for_each_kernel(Index first, Index count, Function function) {
  const Index i = Index{blockIdx.x} * kForEachThreads + threadIdx.x;
  if (i < count) function(first + i);
}

template <class Index, class Function>
void for_each_n(cuda::Policy policy, counting_iterator<Index> from, Index count, Function function) {
  if (count == 0) return;
  const cudaLaunchConfig_t config = {static_cast<unsigned>((count - 1) / kForEachThreads + 1),
                                     kForEachThreads, policy.stream};
  const cudaError_t status =
      cudaLaunchKernelEx(&config, for_each_kernel<Index, Function>, from.first, count, function);
  if (status != cudaSuccess) throw system_error(cudaGetErrorString(status));
}

}  // namespace thrust
