#include <unistd.h>

#include <algorithm>

#include "navforge/kernels/core/cuda_lane.hpp"

namespace navforge::kernels {
namespace {

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

GpuStatus without_gpu(cudaError_t status) {
  if (status == cudaErrorNoDevice) return {{}, "the NVIDIA driver finds no GPU"};
  // The runtime gives the same error for no driver as for an old one.
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0 || status == cudaErrorStubLibrary) return {{}, "no NVIDIA driver is installed"};
  if (status != cudaErrorInsufficientDriver)
    return {{}, std::string("cudaGetDeviceCount failed: ") + cudaGetErrorString(status), true};
  return {{},
          "the NVIDIA driver supports CUDA " + version_text(driver) + ", and this build needs " +
              version_text(CUDART_VERSION / 1000 * 1000) +
              "; update the driver, or build with an older toolkit",
          true};
}

GpuStatus find_gpus() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess)
    return without_gpu(status);
  GpuStatus found;
  for (int gpu = 0; gpu < std::min(count, kMostGpus); ++gpu) {
    cudaDeviceProp device{};
    if (const cudaError_t status = cudaGetDeviceProperties(&device, gpu); status != cudaSuccess)
      return {{}, std::string("cudaGetDeviceProperties failed: ") + cudaGetErrorString(status), true};
    found.gpus.push_back(std::string(device.name) + ", compute capability " + std::to_string(device.major) +
                         "." + std::to_string(device.minor));
  }
  return found;
}

// A deleter must not throw. It fails after a sticky error or as the process ends, and the memory goes then.
template <class Free>
std::shared_ptr<std::byte[]> owned(void* memory, int gpu, Free free) {
  return {static_cast<std::byte*>(memory), [gpu, free](std::byte* unused) {
            try {
              on_gpu(gpu, [&] { free(unused); });
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
            }
          }};
}

void* device_memory(size_t bytes, int gpu) {
  void* memory = nullptr;
  const std::string call = "cudaMalloc of " + std::to_string(bytes) + " bytes";
  on_gpu(gpu, [&] { check_cuda(cudaMalloc(&memory, std::max<size_t>(bytes, 1)), call.c_str()); });
  return memory;
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  std::string message = std::string("CUDA: ") + call + " failed: " + cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice) message += "; build with -DNAVFORGE_ALL_GPUS=ON";
  throw GpuError(message);
}

const GpuStatus& gpu_status() {
  static const pid_t starter = getpid();
  static const GpuStatus status = find_gpus();
  static const GpuStatus forked = {
      {}, "this process was forked after CUDA had started; start workers by \"spawn\" instead", true};
  return getpid() == starter || status.gpus.empty() ? status : forked;
}

std::shared_ptr<std::byte[]> allocate_pinned(size_t bytes, int gpu) {
  void* memory = nullptr;
  const std::string call = "cudaHostAlloc of " + std::to_string(bytes) + " bytes";
  on_gpu(gpu, [&] {
    check_cuda(cudaHostAlloc(&memory, std::max<size_t>(bytes, 1), cudaHostAllocPortable), call.c_str());
  });
  return owned(memory, gpu, [](void* unused) { cudaFreeHost(unused); });
}

std::shared_ptr<std::byte[]> allocate_scratch(size_t bytes, int gpu) {
  return owned(device_memory(bytes, gpu), gpu, [](void* unused) { cudaFree(unused); });
}

std::shared_ptr<std::byte[]> allocate_on_gpu(size_t bytes, int gpu) {
  return owned(device_memory(bytes, gpu), gpu, [](void* unused) {
    cudaDeviceSynchronize();
    cudaFree(unused);
  });
}

int gpu_holding(const void* pointer, int likely_gpu) {
  cudaPointerAttributes attributes{};
  const cudaError_t status =
      on_gpu(likely_gpu, [&] { return cudaPointerGetAttributes(&attributes, pointer); });
  const bool is_on_gpu = attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  return status == cudaSuccess && is_on_gpu ? attributes.device : -1;
}

double pinned_copy_bytes_per_s(int gpu, size_t bytes, double duration_s) {
  const std::shared_ptr<std::byte[]> from = allocate_scratch(bytes, gpu);
  const std::shared_ptr<std::byte[]> to = allocate_pinned(bytes, gpu);
  return on_gpu(gpu, [&] {
    constexpr int kQueued = 8;
    CudaLane lane(gpu);
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> elapsed{};
    size_t copied = 0;
    for (; copied == 0 || elapsed.count() < duration_s; copied += kQueued * bytes) {
      for (int i = 0; i < kQueued; ++i) lane.copy(to.get(), from.get(), bytes, cudaMemcpyDeviceToHost);
      lane.wait();
      elapsed = std::chrono::steady_clock::now() - start;
    }
    return static_cast<double>(copied) / elapsed.count();
  });
}

}  // namespace navforge::kernels
