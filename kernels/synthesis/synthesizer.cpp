#include "navforge/kernels/synthesis/synthesizer.hpp"

#include <stdexcept>

namespace navforge::kernels {

std::unique_ptr<Synthesizer> make_synthesizer(Backend backend) {
  switch (backend.kind) {
    case BackendKind::kReference:
      return make_reference_synthesizer();
    case BackendKind::kSimd:
      return make_simd_synthesizer(backend.simd_target);
    case BackendKind::kCudaOnHost:
      return make_cuda_on_host_synthesizer();
    case BackendKind::kCuda:
#ifdef NAVFORGE_HAS_CUDA
      return make_cuda_synthesizer();
#else
      break;
#endif
  }
  throw std::invalid_argument("this build has no CUDA");
}

#ifndef NAVFORGE_HAS_CUDA
GpuTimes time_cuda_synthesizer(const FrontEnd&, const Plan&) {
  throw std::invalid_argument("this build has no CUDA");
}
#endif

}  // namespace navforge::kernels
