// The definition of the samples, one at a time.
#include "navforge/kernels/synthesis/arithmetic.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::kernels {
namespace {

ComplexInt reference_sample(const FrontEnd& front_end, const Plan& plan, int64_t i) {
  const size_t segment = i / kSegmentSamples;
  const int64_t index = plan.first_segment() * kSegmentSamples + i;
  const int64_t absolute_block = index / kBlockSamples;
  const uint32_t n = index % kBlockSamples;
  const auto noise = [&](int component) {
    const uint64_t draw = first_noise_draw(front_end.format, absolute_block, component) + n;
    return plan.noise_gains()[segment] * gaussian_q12(front_end.noise, draw);
  };
  ComplexInt sum = {noise(0), noise(1)};
  for (const Emitter& emitter : plan.emitters_of(segment)) {
    const BlockPlace place = block_place(emitter, absolute_block % kSegmentBlocks);
    int16_t waveform = 0;
    if (emitter.kind == Emitter::kPeriodic) {
      waveform = emitter.view.samples[place.offset + n];
    } else {
      render<1>(emitter, plan.patterns().data(), static_cast<int32_t>(i % kSegmentSamples), &waveform);
    }
    const uint32_t strip = n / kStripSamples;
    const bool is_later = strip >= kMirrors;
    const Mirrored carrier =
        mirrored_q15(product_q15(root_phasor(emitter, place.phase), lane_step(emitter, n % kStripSamples)),
                     strip_step(emitter, is_later ? strip - kMirrors : kMirrors - 1 - strip));
    accumulate(sum, waveform, is_later ? carrier.later : carrier.earlier);
  }
  return sum;
}

class ReferenceSynthesizer final : public HostSynthesizer {
  void make_segment(const FrontEnd& front_end, const Plan& plan, size_t segment, std::byte* out) override {
    with_format(front_end.format, [&]<class Value>(Value, bool complex) {
      const SampleFormat format = front_end.format;
      size_t count = 0;
      const auto put = [&](int32_t sum) {
        const auto value = output_value<Value>(sum + rounding_offset<Value>(format));
        if (!format.packed()) {
          reinterpret_cast<Value*>(out)[count++] = value;
          return;
        }
        const size_t bit = count++ * format.value_bits();
        if (bit % 8 == 0) out[bit / 8] = {};
        out[bit / 8] |= std::byte{packed_field(static_cast<int8_t>(value), format)} << bit % 8;
      };
      for (int64_t i = 0; i < kSegmentSamples; ++i) {
        const ComplexInt sum =
            reference_sample(front_end, plan, static_cast<int64_t>(segment) * kSegmentSamples + i);
        put(sum.re);
        if (complex) put(sum.im);
      }
    });
  }
};

}  // namespace

std::unique_ptr<Synthesizer> make_reference_synthesizer() { return std::make_unique<ReferenceSynthesizer>(); }

}  // namespace navforge::kernels
