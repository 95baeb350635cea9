#pragma once

#include "navforge/kernels/core/memory.hpp"

namespace navforge::kernels {

/// The memory of a ring's blocks. It comes back when its last owner lets go, which may be after the pool's
/// end. Thread-safe.
class BlockPool {
 public:
  /// The ring has `slot_count` blocks in use at a time, unless readers keep some.
  BlockPool(size_t block_bytes, size_t slot_count, Place place);

  /// Pinned memory is scarce, so this gives pageable memory once readers keep many blocks, or none is left.
  Memory take();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace navforge::kernels
