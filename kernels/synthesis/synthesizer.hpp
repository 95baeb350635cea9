#pragma once

#include <memory>

#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/core/memory.hpp"
#include "navforge/kernels/synthesis/plan.hpp"

namespace navforge::kernels {

/// Turns plans into samples. It holds scratch memory, so each thread needs its own. For CUDA that is the
/// thread that makes it, whose current device it sets.
class Synthesizer {
 public:
  virtual ~Synthesizer() = default;
  /// Returns once the destination has its part of the plan's segments. Only CUDA can write to a GPU.
  virtual void deliver(const FrontEnd& front_end, const Plan& plan, const Destination& to) = 0;

  /// Writes the plan's whole segments to the host's memory.
  void synthesize(const FrontEnd& front_end, const Plan& plan, std::byte* out) {
    deliver(front_end, plan, {out, front_end.format.bytes(plan.segment_count() * kSegmentSamples)});
  }
};

/// Works on the CPU, a segment at a time.
class HostSynthesizer : public Synthesizer {
 public:
  void deliver(const FrontEnd& front_end, const Plan& plan, const Destination& to) final;

 private:
  virtual void make_segment(const FrontEnd& front_end, const Plan& plan, size_t segment, std::byte* out) = 0;
};

/// On CUDA it uses the backend's first GPU.
std::unique_ptr<Synthesizer> make_synthesizer(Backend backend);

// One for each BackendKind.
std::unique_ptr<Synthesizer> make_reference_synthesizer();
std::unique_ptr<Synthesizer> make_simd_synthesizer(size_t simd_target);
std::unique_ptr<Synthesizer> make_cuda_synthesizer(int gpu);

}  // namespace navforge::kernels
