#pragma once

#include <memory>

#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/synthesis/plan.hpp"

namespace navforge::kernels {

/// Turns plans into samples. It holds scratch memory (and on a GPU a stream), so each thread needs its own.
class Synthesizer {
 public:
  virtual ~Synthesizer() = default;
  /// Writes the plan's whole segments to `out`, which is 16-byte aligned, and for a GPU best pinned.
  virtual void synthesize(const FrontEnd& front_end, const Plan& plan, std::byte* out) = 0;
};

std::unique_ptr<Synthesizer> make_synthesizer(Backend backend);

// One for each BackendKind.
std::unique_ptr<Synthesizer> make_reference_synthesizer();
std::unique_ptr<Synthesizer> make_simd_synthesizer(size_t simd_target);
std::unique_ptr<Synthesizer> make_cuda_synthesizer();
std::unique_ptr<Synthesizer> make_cuda_on_host_synthesizer();

/// What a plan costs a GPU: to make its samples in device memory, and only to copy them to pinned memory.
struct GpuTimes {
  double in_device_s;
  double copy_s;
};
GpuTimes time_cuda_synthesizer(const FrontEnd& front_end, const Plan& plan);

}  // namespace navforge::kernels
