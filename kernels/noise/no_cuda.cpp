#include "navforge/kernels/core/gpu.hpp"
#include "navforge/kernels/noise/monte_carlo.hpp"

namespace navforge::kernels {

void fill_errors_cuda(int /*gpu*/, const ErrorModel& /*model*/, const NoiseSlice& /*slice*/,
                      const Destination& /*to*/, int64_t /*first_row*/, int64_t /*end_row*/) {
  throw GpuError(gpu_status().why_none);
}

}  // namespace navforge::kernels
