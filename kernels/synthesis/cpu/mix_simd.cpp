#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/synthesis/cpu/mix_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include "navforge/kernels/core/gaussian_simd-inl.hpp"
#include "navforge/kernels/core/simd_dispatch.hpp"
#include "navforge/kernels/synthesis/cpu/block_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/render_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/stage_simd-inl.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {
namespace {

size_t pair_count(size_t emitters) { return hwy::DivCeil(emitters, size_t{2}); }

size_t group_size_for(size_t pairs) {
  return pairs == 0 ? 1 : hwy::DivCeil(pairs, hwy::DivCeil(pairs, kMostPairsInGroup));
}

template <class Value, bool kComplex>
HWY_NOINLINE void mix_blocks(const FrontEnd& front_end, const Plan& plan, size_t i, const MixScratch& scratch,
                             std::byte* out) {
  const int64_t segment = plan.first_segment() + static_cast<int64_t>(i);
  const std::span<const Emitter> planned = plan.emitters_of(i);
  constexpr size_t kRun = RenderedRun::kBlocks;
  constexpr size_t kBlockValues = kComplex ? 2 * kBlockSamples : kBlockSamples;
  constexpr size_t kNoiseValues = 2048;
  const SampleFormat format = front_end.format;
  const size_t pairs = pair_count(planned.size());
  const size_t group_size = group_size_for(pairs);
  HWY_ALIGN int16_t noise[kNoiseValues];
  HWY_ALIGN int32_t sums[kRun][2 * kBlockSamples];
  HWY_ALIGN Value unpacked[kBlockValues];
  for (size_t run = 0; run < kSegmentBlocks; run += kRun) {
    for (size_t first = 0; first == 0 || first < pairs; first += group_size) {
      const size_t end = std::min(first + group_size, pairs);
      for (size_t e = 2 * first; e < std::min(2 * end, planned.size()); ++e) {
        if (planned[e].kind == Emitter::kPeriodic) continue;
        render_run(planned[e], plan.patterns().data(), static_cast<int32_t>(run * kBlockSamples),
                   kRun * kBlockSamples, scratch.rendered[e - 2 * first].samples);
      }
      const bool is_last = end == pairs;
      const int32_t noise_gain = first == 0 ? plan.noise_gains()[i] : 0;
      for (size_t block = run; block < run + kRun; ++block) {
        const size_t noise_used = block * kBlockValues % kNoiseValues;
        if (noise_gain != 0 && noise_used == 0) {
          const int64_t absolute_block = segment * kSegmentBlocks + static_cast<int64_t>(block);
          fill_gaussians_q12(front_end.noise, first_noise_draw(format, absolute_block, 0), kNoiseValues,
                             noise);
        }
        std::byte* bytes = out + block * format.bytes(kBlockSamples);
        mix_block<Value, kComplex>({{scratch.staged + first, end - first},
                                    block,
                                    noise_gain,
                                    noise + noise_used,
                                    rounding_offset<Value>(format),
                                    first == 0 ? nullptr : sums[block - run],
                                    is_last ? nullptr : sums[block - run]},
                                   format.packed() ? unpacked : reinterpret_cast<Value*>(bytes));
        if constexpr (std::is_same_v<Value, int8_t>) {
          if (is_last) pack<kBlockValues>(format.type, unpacked, reinterpret_cast<uint8_t*>(bytes));
        }
      }
    }
  }
}

void mix_segment(const FrontEnd& front_end, const Plan& plan, size_t segment, const MixScratch& scratch,
                 std::byte* out) {
  const std::span<const Emitter> emitters = plan.emitters_of(segment);
  const size_t group_size = group_size_for(pair_count(emitters.size()));
  // An odd one out is paired with whatever its neighbour's run holds, at no amplitude.
  static constexpr Emitter kSilent = {.kind = Emitter::kSweep};
  for (size_t e = 0; e < emitters.size(); e += 2) {
    stage_pair(emitters[e], e + 1 < emitters.size() ? emitters[e + 1] : kSilent,
               scratch.rendered + e % (2 * group_size), scratch.staged[e / 2]);
  }
  with_format(front_end.format, [&]<class Value, bool kComplex>(Value, std::bool_constant<kComplex>) {
    mix_blocks<Value, kComplex>(front_end, plan, segment, scratch, out);
  });
}

}  // namespace
}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace navforge::kernels {
namespace {

HWY_EXPORT(mix_segment);

class SimdSynthesizer final : public HostSynthesizer {
 public:
  explicit SimdSynthesizer(size_t simd_target) : dispatch_index_(dispatch_index(simd_target)) {}

 private:
  void make_segment(const FrontEnd& front_end, const Plan& plan, size_t segment, std::byte* out) override {
    staged_.resize(std::max(staged_.size(), (plan.emitters_of(segment).size() + 1) / 2));
    rendered_.resize(2 * std::min(staged_.size(), kMostPairsInGroup));
    HWY_DISPATCH_TABLE(mix_segment)
    [dispatch_index_](front_end, plan, segment, {staged_.data(), rendered_.data()}, out);
  }

  size_t dispatch_index_;
  std::vector<StagedPair> staged_;
  std::vector<RenderedRun> rendered_;
};

}  // namespace

std::unique_ptr<Synthesizer> make_simd_synthesizer(size_t simd_target) {
  return std::make_unique<SimdSynthesizer>(simd_target);
}

}  // namespace navforge::kernels
#endif
