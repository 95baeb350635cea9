#include "navforge/kernels/core/gpu.hpp"

namespace navforge::kernels {

const GpuStatus& gpu_status() {
  static const GpuStatus status = {.why_none = "this build has no CUDA"};
  return status;
}

std::shared_ptr<std::byte[]> allocate_pinned(size_t /*bytes*/, int /*gpu*/) {
  throw GpuError(gpu_status().why_none);
}

std::shared_ptr<std::byte[]> allocate_on_gpu(size_t /*bytes*/, int /*gpu*/) {
  throw GpuError(gpu_status().why_none);
}

int gpu_holding(const void* /*pointer*/, int /*likely_gpu*/) { return -1; }

double pinned_copy_bytes_per_s(int /*gpu*/, size_t /*bytes*/, double /*duration_s*/) {
  throw GpuError(gpu_status().why_none);
}

}  // namespace navforge::kernels
