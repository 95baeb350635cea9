#include <unordered_map>

#include "navforge/kernels/core/cuda_lane.hpp"
#include "navforge/kernels/synthesis/cuda/mix_kernel.cuh"
#include "navforge/kernels/synthesis/sample_table.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::kernels {
namespace {

// A plan costs five runtime calls: its upload, the kernel, the samples' copy, and an event's record and wait.
class CudaSynthesizer final : public Synthesizer {
 public:
  explicit CudaSynthesizer(int gpu)
      : gpu_(gpu),
        plan_(gpu),
        table_staging_({Place::kPinned, gpu}),
        samples_({Place::kGpu, gpu}),
        lane_(gpu) {}

  void deliver(const FrontEnd& front_end, const Plan& plan, const Destination& to) override {
    const size_t bytes = front_end.format.bytes(plan.segment_count() * kSegmentSamples);
    const bool is_direct = to.place.kind == Place::kGpu && to.count == bytes &&
                           reinterpret_cast<uintptr_t>(to.bytes) % kStoreBytes == 0;
    std::byte* const out = is_direct ? to.bytes : samples_.reserve(bytes);
    const MixLaunch launch = upload(front_end, plan, out);
    lane_.reclaim(to);
    lane_.launch("mix_kernel", mix_kernel, static_cast<unsigned>(plan.segment_count() * kTilesPerSegment),
                 kMixThreads, launch);
    if (is_direct) {
      lane_.wait();
    } else {
      lane_.deliver(out, to);
    }
  }

 private:
  MixLaunch upload(const FrontEnd& front_end, const Plan& plan, std::byte* out) {
    plan_.restart({plan.emitters().size_bytes(), plan.bundles().size_bytes(), plan.segments().size_bytes(),
                   plan.patterns().size_bytes()});
    const Upload::Part<Emitter> emitters = plan_.add(plan.emitters());
    std::unordered_map<const SampleTable*, const void*> on_this_gpu;
    for (Emitter& emitter : emitters.host) {
      if (emitter.table == nullptr) continue;
      const void*& samples = on_this_gpu[emitter.table];
      if (samples == nullptr)
        samples = emitter.table->samples_on_gpu(gpu_, [&](auto table) { return upload_table(table); });
      emitter.view.samples = samples;
    }
    const MixLaunch launch = {front_end,
                              plan.first_segment(),
                              emitters.device,
                              plan_.add(plan.bundles()).device,
                              plan_.add(plan.segments()).device,
                              plan_.add(plan.patterns()).device,
                              out};
    lane_.send(plan_);
    return launch;
  }

  // It waits, since other lanes will read the table too.
  std::shared_ptr<std::byte[]> upload_table(std::span<const std::byte> table) {
    std::shared_ptr<std::byte[]> copy = allocate_scratch(table.size(), gpu_);
    std::memcpy(table_staging_.reserve(table.size()), table.data(), table.size());
    lane_.copy(copy.get(), table_staging_.data(), table.size(), cudaMemcpyHostToDevice);
    lane_.wait();
    return copy;
  }

  int gpu_;
  Upload plan_;
  CudaBuffer table_staging_;
  CudaBuffer samples_;
  CudaLane lane_;
};

}  // namespace

std::unique_ptr<Synthesizer> make_cuda_synthesizer(int gpu) {
  check_cuda(cudaSetDevice(gpu), "cudaSetDevice");
  return std::make_unique<CudaSynthesizer>(gpu);
}

}  // namespace navforge::kernels
