#include "navforge/kernels/core/gpu.hpp"
#include "navforge/kernels/search/searcher.hpp"

namespace navforge::kernels {

std::optional<std::string> why_no_cufft() { return gpu_status().why_none; }

std::unique_ptr<Searcher> make_cuda_searcher(int /*gpu*/) { throw GpuError(gpu_status().why_none); }

}  // namespace navforge::kernels
