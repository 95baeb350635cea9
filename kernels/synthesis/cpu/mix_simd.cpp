#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "navforge/kernels/synthesis/cpu/mix_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's other headers must follow that one.
#include <hwy/highway.h>

#include "navforge/kernels/core/simd_dispatch.hpp"
#include "navforge/kernels/synthesis/cpu/block_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/noise_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/output_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/plain_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/render_simd-inl.hpp"
#include "navforge/kernels/synthesis/cpu/stage_simd-inl.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {
namespace {

template <bool kComplex>
void mix_with_its_hold(const BundleJob& job) {
  switch (job.bundle.hold) {
    case 1:
      return mix_bundle<1, kComplex>(job);
    case 2:
      return mix_bundle<2, kComplex>(job);
    case 8:
      return mix_bundle<8, kComplex>(job);
    case 16:
      return mix_bundle<16, kComplex>(job);
    default:
      return mix_bundle<32, kComplex>(job);
  }
}

void mix_run(const Plan& plan, size_t segment, size_t first_block, const MixScratch& scratch,
             const RunOutput& output) {
  const std::span<const Bundle> bundles = plan.bundles_of(segment);
  for (size_t i = 0; i < kRunBlocks && bundles.empty(); ++i) output.put_block(output, {}, i);
  BlockSums sums[kRunBlocks];
  const StagedPair* pairs = scratch.staged;
  for (const Bundle& bundle : bundles) {
    RenderedRun* rendered = scratch.rendered;
    RunWindows* windows = scratch.windows;
    for (const Emitter& emitter : plan.emitters_of(bundle).subspan(bundle.counts[kBlockRuns])) {
      if (emitter.kind == Emitter::kWindowed) {
        place_windows(emitter, plan.patterns().data(), first_block * kBlockSamples / kStripSamples,
                      *windows++);
      } else {
        render_run(emitter, plan.patterns().data(), static_cast<int32_t>(first_block * kBlockSamples),
                   kRunBlocks * kBlockSamples, rendered++->samples);
      }
    }
    const BundleJob job = {bundle,
                           pairs,
                           first_block,
                           sums,
                           &bundle == bundles.data(),
                           &bundle == &bundles.back() ? &output : nullptr};
    output.format.complex || bundle.is_rotated ? mix_with_its_hold<true>(job) : mix_with_its_hold<false>(job);
    pairs += Slots(bundle).end / 2;
  }
}

template <class Value, bool kComplex>
void put_block(const RunOutput& output, const BlockSums& sums, size_t block) {
  constexpr size_t kBlockValues = kComplex ? 2 * kBlockSamples : kBlockSamples;
  const SampleFormat format = output.format;
  std::byte* const out = output.bytes + block * format.bytes(kBlockSamples);
  HWY_ALIGN Value unpacked[kBlockValues];
  output_block<Value, kComplex>(
      {sums, output.noise[block], output.noise_gain, rounding_offset<Value>(format)},
      format.packed() ? unpacked : reinterpret_cast<Value*>(out));
  if constexpr (std::is_same_v<Value, int8_t>) {
    auto* const bytes = reinterpret_cast<uint8_t*>(out);
    if (format.type == ValueType::kInt4) pack_as<ValueType::kInt4, kBlockValues>(unpacked, bytes);
    if (format.type == ValueType::kInt2) pack_as<ValueType::kInt2, kBlockValues>(unpacked, bytes);
    if (format.type == ValueType::kInt1) pack_as<ValueType::kInt1, kBlockValues>(unpacked, bytes);
  }
}

void mix_segment(const FrontEnd& front_end, const Plan& plan, size_t segment, const MixScratch& scratch,
                 std::byte* out) {
  StagedPair* staged = scratch.staged;
  for (const Bundle& bundle : plan.bundles_of(segment)) {
    for (uint32_t slot = 0; slot < Slots(bundle).end; slot += 2)
      stage_pair(bundle, plan.emitters().data(), slot, scratch, *staged++);
  }
  const SampleFormat format = front_end.format;
  BlockNoise noise[kRunBlocks] = {};
  RunOutput output = {nullptr, format, noise, plan.segments()[segment].noise_gain};
  with_format(format, [&]<class Value, bool kComplex>(Value, std::bool_constant<kComplex>) {
    output.put_block = put_block<Value, kComplex>;
  });
  for (size_t block = 0; block < kSegmentBlocks; block += kRunBlocks) {
    if (output.noise_gain != 0)
      draw_noise(front_end.noise, format.components(),
                 (plan.first_segment() + segment) * kSegmentBlocks + block, noise);
    output.bytes = out + format.bytes(block * kBlockSamples);
    mix_run(plan, segment, block, scratch, output);
  }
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
    size_t pairs = 0;
    for (const Bundle& bundle : plan.bundles_of(segment)) {
      pairs += Slots(bundle).end / 2;
      rendered_.resize(std::max<size_t>(rendered_.size(), bundle.counts[kRendered]));
    }
    staged_.resize(std::max(staged_.size(), pairs));
    HWY_DISPATCH_TABLE(mix_segment)
    [dispatch_index_](front_end, plan, segment, {staged_.data(), rendered_.data(), windows_.data()}, out);
  }

  size_t dispatch_index_;
  std::vector<StagedPair> staged_;
  std::vector<RenderedRun> rendered_;
  std::array<RunWindows, kMostInBundle> windows_;
};

}  // namespace

std::unique_ptr<Synthesizer> make_simd_synthesizer(size_t simd_target) {
  return std::make_unique<SimdSynthesizer>(simd_target);
}

}  // namespace navforge::kernels
#endif
