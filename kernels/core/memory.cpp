#include "navforge/kernels/core/memory.hpp"

#include <new>

#include "navforge/kernels/core/gpu.hpp"

namespace navforge::kernels {

Memory allocate(size_t bytes, Place place) {
  if (place.kind == Place::kPinned) return {allocate_pinned(bytes, place.gpu), place};
  if (place.kind == Place::kGpu) return {allocate_on_gpu(bytes, place.gpu), place};
  static constexpr std::align_val_t kPageBytes{4096};
  return {{static_cast<std::byte*>(::operator new(bytes, kPageBytes)),
           [](std::byte* memory) { ::operator delete(memory, kPageBytes); }}};
}

}  // namespace navforge::kernels
