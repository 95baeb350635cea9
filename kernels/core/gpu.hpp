#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// What the rest of the program asks of CUDA itself. None of it changes the caller's current device.
namespace navforge::kernels {

/// A call to CUDA or cuFFT failed. The message names it.
class GpuError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr int kMostGpus = 64;

struct GpuStatus {
  std::vector<std::string> gpus;  // the name and compute capability of each, in CUDA's order
  std::string why_none;
  bool is_fault = false;  // there is a driver, but it cannot be used
};

/// The first call starts the driver, after which a forked child can use no GPU. It opens no context.
const GpuStatus& gpu_status();

/// Host memory that every GPU can copy to while it computes. It opens a context on `gpu` only.
std::shared_ptr<std::byte[]> allocate_pinned(size_t bytes, int gpu);
/// Before it is freed, the GPU finishes all that it has been given, since a user's kernel may be reading it.
std::shared_ptr<std::byte[]> allocate_on_gpu(size_t bytes, int gpu);

/// The GPU whose memory holds `pointer`, or -1 if none does. Asking opens a context on `likely_gpu`.
int gpu_holding(const void* pointer, int likely_gpu);

/// The rate of plain copies of `bytes` from a GPU to pinned memory, which bounds that of any samples.
double pinned_copy_bytes_per_s(int gpu, size_t bytes, double duration_s);

}  // namespace navforge::kernels
