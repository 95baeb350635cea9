#include "navforge/kernels/ring/block_pool.hpp"

#include <deque>
#include <mutex>

#include "navforge/kernels/core/gpu.hpp"

namespace navforge::kernels {

struct BlockPool::State {
  // A GPU's blocks rest before they are used again, so that one wait for the reader's kernels serves several.
  size_t resting_count() const { return place.kind == Place::kGpu ? 4 : 0; }

  Memory take() {
    std::unique_lock lock(mutex);
    if (spares.size() > resting_count()) {
      Memory spare = std::move(spares.front());
      spares.pop_front();
      return spare;
    }
    const bool is_pinned = place.kind == Place::kPinned;
    if (is_pinned && pinned_count >= 2 * slot_count) return allocate(block_bytes);
    pinned_count += is_pinned ? 1 : 0;
    lock.unlock();
    try {
      return allocate(block_bytes, place);
    } catch (const GpuError&) {
      if (!is_pinned) throw;
      return allocate(block_bytes);
    }
  }

  // The host's last block to come back is taken first, as it is still in the cache.
  void give_back(Memory& memory) {
    if (memory.place.kind != place.kind) return;
    const std::scoped_lock lock(mutex);
    if (place.kind != Place::kPinned && spares.size() >= slot_count + resting_count()) return;
    memory.lent_until = LentUntil::clock::now();
    spares.insert(place.kind == Place::kGpu ? spares.end() : spares.begin(), std::move(memory));
  }

  const size_t block_bytes;
  const size_t slot_count;
  const Place place;
  std::mutex mutex;  // for the rest
  std::deque<Memory> spares;
  size_t pinned_count = 0;
};

BlockPool::BlockPool(size_t block_bytes, size_t slot_count, Place place)
    : state_(new State{block_bytes, slot_count, place}) {}

Memory BlockPool::take() {
  Memory memory = state_->take();
  Memory lent = memory;
  lent.bytes = {lent.bytes.get(),
                [memory = std::move(memory), home = std::weak_ptr(state_)](std::byte*) mutable {
                  if (const std::shared_ptr<State> state = home.lock()) state->give_back(memory);
                  memory = {};
                }};
  return lent;
}

}  // namespace navforge::kernels
