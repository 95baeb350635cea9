#pragma once

#include <cuda_runtime.h>
#include <fmt/core.h>

#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

// The state of the double. One lock guards it all, and is held while any kernel or copy runs.

struct CUstream_st {
  int device;
  std::deque<std::function<void()>> pending;
  uint64_t done = 0;
};

struct CUevent_st {
  int device;
  bool is_blocking;
  cudaStream_t stream = nullptr;
  uint64_t position = 0;
};

namespace cuda_double {

struct Allocation {
  static constexpr int kPinned = -1;

  uintptr_t first = 0;
  size_t bytes = 0;
  int device = kPinned;
  bool is_freed = false;

  bool holds(uintptr_t address, size_t count) const {
    return address >= first && address - first + count <= bytes;
  }
};

struct Machine {
  std::recursive_mutex mutex;
  /// The physical number of each device that CUDA_VISIBLE_DEVICES leaves, of two.
  std::vector<int> devices;
  std::map<int, cudaError_t> contexts;  // with each one's sticky error
  std::list<CUstream_st> streams;
  std::map<uintptr_t, Allocation> allocations;
  /// These are appended to the file CUDA_DOUBLE_COUNTS at the end, as a line of JSON.
  std::map<std::string, int64_t> counts;
};

Machine& machine();

/// The number after the name, or else 1, if CUDA_DOUBLE_FAULT is "name" or "name=N".
std::optional<int64_t> fault(std::string_view name);
/// Adds to a count and returns it. The count "most_NAME" keeps its peak.
int64_t count(const std::string& name, int64_t more = 1);

[[noreturn]] void abort_with(const std::string& message);

/// Counts a call, and runs `work` under the lock unless the calling thread's context cannot be used.
cudaError_t in_context(const char* name, const std::function<cudaError_t(int device)>& work);
/// Work runs as late as it may: when something waits for it.
cudaError_t enqueue(const char* name, cudaStream_t stream, std::function<void()> work);

/// The allocation at or before an address, or null.
const Allocation* allocation_near(uintptr_t address);
/// Aborts unless these bytes are live memory of the device, or pinned. `who` is for the message.
const Allocation& require_memory(const char* who, const void* pointer, size_t bytes, int device);
/// Device memory can be read only in between, so the host faults on it.
void set_device_memory_mapped(bool is_mapped);

void run_grid(const cudaLaunchConfig_t& config, const BoundKernel& kernel);

}  // namespace cuda_double
