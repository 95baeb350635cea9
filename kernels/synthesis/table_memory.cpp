#include "navforge/kernels/synthesis/table_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace navforge::kernels {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kSlabBytes = 4 * kHugePageBytes;

size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Tables are cut from it one after another. It goes when the last of them does.
class Slab {
 public:
  explicit Slab(size_t bytes)
      : bytes_(bytes + kHugePageBytes),
        mapping_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED) throw std::bad_alloc();
    const auto address = reinterpret_cast<uintptr_t>(mapping_);
    used_ = rounded_up(address, kHugePageBytes) - address;
    end_ = used_ + bytes;
    madvise(static_cast<std::byte*>(mapping_) + used_, bytes, MADV_HUGEPAGE);  // only a hint
  }
  ~Slab() { munmap(mapping_, bytes_); }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  /// Null if there is no room.
  std::byte* take(size_t bytes) {
    if (bytes > end_ - used_) return nullptr;
    used_ += bytes;
    return static_cast<std::byte*>(mapping_) + used_ - bytes;
  }

 private:
  size_t bytes_;
  void* mapping_;
  size_t used_;
  size_t end_;
};

}  // namespace

std::shared_ptr<std::byte[]> allocate_table(size_t bytes) {
  static std::mutex mutex;
  static std::weak_ptr<Slab> newest;
  bytes = rounded_up(bytes, sysconf(_SC_PAGESIZE));
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Slab> slab = newest.lock();
  std::byte* table = slab ? slab->take(bytes) : nullptr;
  if (table == nullptr) {
    newest = slab = std::make_shared<Slab>(std::max(bytes, kSlabBytes));
    table = slab->take(bytes);
  }
  // A table's pages go back at once. Otherwise the kernel would fill the gap again, to make a huge page.
  return {table, [slab, bytes](std::byte* unused) mutable {
            madvise(unused, bytes, MADV_NOHUGEPAGE);
            madvise(unused, bytes, MADV_DONTNEED);
            slab.reset();
          }};
}

}  // namespace navforge::kernels
