#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <future>
#include <span>

#include "navforge/kernels/core/gpu.hpp"
#include "navforge/kernels/core/memory.hpp"

// What the .cu files share. They use only the runtime calls that tests/cuda-double also has.
namespace navforge::kernels {

/// Throws GpuError, which names the call.
void check_cuda(cudaError_t status, const char* call);

/// Runs `work` on a new thread with `gpu` as its device. Restoring the caller's own device instead would open
/// a context on GPU 0, as cudaSetDevice does since CUDA 12.
template <class Work>
auto on_gpu(int gpu, const Work& work) {
  return std::async(std::launch::async,
                    [&] {
                      check_cuda(cudaSetDevice(gpu), "cudaSetDevice");
                      return work();
                    })
      .get();
}

/// Its owner must wait for the work that uses it before letting it go.
std::shared_ptr<std::byte[]> allocate_scratch(size_t bytes, int gpu);

/// Memory that grows as needed, and loses its contents when it does.
class CudaBuffer {
 public:
  explicit CudaBuffer(Place place) : place_(place) {}

  template <class T = std::byte>
  T* reserve(size_t count) {
    if (count * sizeof(T) > capacity_) grow(count * sizeof(T));
    return data<T>();
  }
  template <class T = std::byte>
  T* data() const {
    return reinterpret_cast<T*>(memory_.get());
  }

 private:
  void grow(size_t bytes);

  Place place_;
  std::shared_ptr<std::byte[]> memory_;
  size_t capacity_ = 0;
};

/// Lays several arrays out in pinned memory, so that one copy takes them all to a GPU.
class Upload {
 public:
  template <class T>
  struct Part {
    std::span<T> host;  // may be changed until it is sent
    const T* device;
  };

  explicit Upload(int gpu) : host_({Place::kPinned, gpu}), device_({Place::kGpu, gpu}) {}

  /// Starts anew, with room for arrays of these sizes in bytes. The last upload's users have finished.
  void restart(std::initializer_list<size_t> sizes);

  template <class T>
  Part<T> add(std::span<const T> items) {
    const size_t offset = used_;
    used_ += padded(items.size_bytes());
    if (!items.empty()) std::memcpy(host_.data() + offset, items.data(), items.size_bytes());
    return {{reinterpret_cast<T*>(host_.data() + offset), items.size()},
            reinterpret_cast<const T*>(device_.data() + offset)};
  }

 private:
  friend class CudaLane;
  static size_t padded(size_t bytes) { return (bytes + 15) / 16 * 16; }

  CudaBuffer host_;
  CudaBuffer device_;
  size_t used_ = 0;
};

/// A stream on one GPU. The thread that uses it must have that GPU as its device. Declare it after the memory
/// that its work uses, as its destructor waits for that work.
class CudaLane {
 public:
  explicit CudaLane(int gpu);

  cudaStream_t stream() const { return stream_.get(); }

  template <class Argument>
  void launch(const char* name, void (*kernel)(Argument), dim3 grid, dim3 block, const Argument& argument) {
    cudaLaunchConfig_t config = {};
    config.gridDim = grid;
    config.blockDim = block;
    config.stream = stream();
    check_cuda(cudaLaunchKernelEx(&config, kernel, argument), name);
  }

  /// Host memory must be pinned.
  void copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
  void send(const Upload& upload);
  /// Sleeps until the stream is empty.
  void wait();

  /// Waits for any kernel of the user's that may still read or write the destination.
  void reclaim(const Destination& to) const;
  /// Copies its part of `output`, which is on this GPU, to the destination, and waits.
  void deliver(const std::byte* output, const Destination& to);

 private:
  int gpu_;
  CudaBuffer bounce_;  // a copy to pageable memory would hold up the other lanes
  std::unique_ptr<CUevent_st, void (*)(cudaEvent_t)> done_;
  std::unique_ptr<CUstream_st, void (*)(cudaStream_t)> stream_;
};

}  // namespace navforge::kernels
