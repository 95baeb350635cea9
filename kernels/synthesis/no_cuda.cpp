#include "navforge/kernels/core/gpu.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::kernels {

std::unique_ptr<Synthesizer> make_cuda_synthesizer(int /*gpu*/) { throw GpuError(gpu_status().why_none); }

}  // namespace navforge::kernels
