#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

namespace navforge::kernels {

/// Where some memory is.
struct Place {
  enum Kind { kPageable, kPinned, kGpu };

  Kind kind = kPageable;
  int gpu = 0;  // that holds it, or that pinned it
};

/// When a user last held some memory on a GPU. Kernels that the user launched before then may still be
/// running, so the GPU must finish them before the memory is written again.
using LentUntil = std::chrono::steady_clock::time_point;

struct Memory {
  std::shared_ptr<std::byte[]> bytes;
  Place place;
  LentUntil lent_until;
};

/// Uninitialised. Throws GpuError or std::bad_alloc.
Memory allocate(size_t bytes, Place place = {});

/// Where a part of a kernel's output goes: `count` bytes, after the first `skipped`, are written at `bytes`.
struct Destination {
  std::byte* bytes;
  size_t count;
  size_t skipped = 0;
  Place place;
  LentUntil lent_until;
};

}  // namespace navforge::kernels
