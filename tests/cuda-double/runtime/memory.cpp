// Device and pinned memory. No address is used twice, so a stale pointer is always seen.
#include <sys/mman.h>

#include <cstring>

#include "machine.hpp"

namespace cuda_double {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kArenaBytes = size_t{1} << 37;
constexpr int kPoison = 0xA5;

size_t whole_pages(size_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes; }

struct Arena {
  std::byte* const first = static_cast<std::byte*>(
      mmap(nullptr, kArenaBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  size_t used = 0;
};

Arena& arena(bool is_pinned) {
  static Arena arenas[2];
  return arenas[is_pinned ? 1 : 0];
}

const char* bytes_name(int device) { return device == Allocation::kPinned ? "pinned_bytes" : "device_bytes"; }

cudaError_t allocate(void** memory, size_t bytes, int device) {
  const bool is_pinned = device == Allocation::kPinned;
  const int64_t number = count(is_pinned ? "pinned_allocations" : "device_allocations");
  Arena& from = arena(is_pinned);
  if (number >= fault(is_pinned ? "no_pinned" : "no_memory").value_or(INT64_MAX) || bytes > (size_t{4} << 30))
    return cudaErrorMemoryAllocation;
  std::byte* const first = from.first + from.used;
  from.used += whole_pages(bytes) + kPageBytes;
  if (from.first == MAP_FAILED || from.used > kArenaBytes) abort_with("the addresses have run out");
  mprotect(first, bytes, PROT_READ | PROT_WRITE);
  std::memset(first, kPoison, bytes);
  if (!is_pinned) mprotect(first, bytes, PROT_NONE);
  const auto address = reinterpret_cast<uintptr_t>(first);
  machine().allocations[address] = {address, bytes, device};
  count(bytes_name(device), static_cast<int64_t>(bytes));
  *memory = first;
  return cudaSuccess;
}

// The documentation says only that freeing may wait for the device, so this never does.
cudaError_t release(void* memory, bool is_pinned) {
  const auto found = machine().allocations.find(reinterpret_cast<uintptr_t>(memory));
  if (found == machine().allocations.end() || found->second.is_freed ||
      (found->second.device == Allocation::kPinned) != is_pinned)
    abort_with("memory was freed that is not a live allocation of that kind");
  Allocation& allocation = found->second;
  allocation.is_freed = true;
  mprotect(memory, allocation.bytes, PROT_NONE);
  madvise(memory, allocation.bytes, MADV_DONTNEED);
  count(bytes_name(allocation.device), -static_cast<int64_t>(allocation.bytes));
  return cudaSuccess;
}

bool is_pageable(const void* pointer) {
  const auto in = [&](const Arena& one) { return pointer >= one.first && pointer < one.first + kArenaBytes; };
  return !in(arena(true)) && !in(arena(false));
}

}  // namespace

const Allocation* allocation_near(uintptr_t address) {
  const auto after = machine().allocations.upper_bound(address);
  return after == machine().allocations.begin() ? nullptr : &std::prev(after)->second;
}

const Allocation& require_memory(const char* who, const void* pointer, size_t bytes, int device) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Allocation* const near = allocation_near(address);
  if (near == nullptr || is_pageable(pointer))
    abort_with(fmt::format("{} used the host's pageable memory", who));
  if (!near->holds(address, bytes))
    abort_with(fmt::format("{} overran an allocation of {} bytes, at byte {}", who, near->bytes,
                           address - near->first));
  if (near->is_freed) abort_with(fmt::format("{} used memory that had been freed", who));
  if (near->device != device)
    abort_with(fmt::format("{} used the memory of the host or of another device", who));
  return *near;
}

void set_device_memory_mapped(bool is_mapped) {
  mprotect(arena(false).first, arena(false).used, is_mapped ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace cuda_double

using namespace cuda_double;

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return in_context("cudaMalloc", [&](int device) { return allocate(memory, bytes, device); });
}

cudaError_t cudaFree(void* memory) {
  return in_context("cudaFree", [&](int) { return release(memory, false); });
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned flags) {
  if (flags != cudaHostAllocPortable) abort_with("pinned memory must be portable, to serve every device");
  return in_context("cudaHostAlloc", [&](int) { return allocate(memory, bytes, Allocation::kPinned); });
}

cudaError_t cudaFreeHost(void* memory) {
  return in_context("cudaFreeHost", [&](int) { return release(memory, true); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool is_upload = kind == cudaMemcpyHostToDevice;
  const bool is_download = kind == cudaMemcpyDeviceToHost;
  if ((is_upload && is_pageable(from)) || (is_download && is_pageable(to)))
    abort_with("a copy used pageable memory, which would hold up the other streams");
  return enqueue("cudaMemcpyAsync", stream, [=] {
    require_memory("a copy", from, bytes, is_upload ? Allocation::kPinned : stream->device);
    require_memory("a copy", to, bytes, is_download ? Allocation::kPinned : stream->device);
    std::memcpy(to, from, bytes);
    count(is_upload ? "uploads" : is_download ? "downloads" : "device_copies");
    if (is_download && fault("wrong_bit"))
      static_cast<std::byte*>(to)[std::min<size_t>(bytes - 1, 1003)] ^= std::byte{0x40};
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return enqueue("cudaMemsetAsync", stream, [=] {
    require_memory("a memset", to, bytes, stream->device);
    std::memset(to, value, bytes);
  });
}
