// The definition of the samples, one at a time.
#include "navforge/kernels/synthesis/arithmetic.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

namespace navforge::kernels {
namespace {

// `n` counts from the segment's start.
void add_bundle(const Plan& plan, const Bundle& bundle, uint32_t n, ComplexInt& total) {
  const uint32_t block = n / kBlockSamples;
  const uint32_t in_block = n % kBlockSamples;
  ComplexInt sum = {0, 0};
  for (const Emitter& emitter : plan.emitters_of(bundle)) {
    BlockPlace place = {0, carrier_phase(emitter.carrier, block)};
    const auto byte_at = [&](uint32_t i) {
      return static_cast<int16_t>(kByteUnit * static_cast<const int8_t*>(emitter.view.samples)[i]);
    };
    int16_t waveform = 0;
    if (emitter.kind == Emitter::kPeriodic) {
      place = block_place(emitter, block);
      waveform = byte_at(place.offset + in_block);
    } else if (emitter.kind == Emitter::kWindowed) {
      waveform =
          byte_at(window_offset(emitter, plan.patterns().data(), window_place(emitter, n / kStripSamples)) +
                  n % kStripSamples);
    } else {
      render<1>(emitter, plan.patterns().data(), static_cast<int32_t>(n), &waveform);
    }
    accumulate(sum, waveform, weight_of(emitter.carrier, place.phase, bundle.hold, in_block));
  }
  if (!bundle.is_rotated) {
    total = {total.re + (sum.re >> bundle.shift), total.im + (sum.im >> bundle.shift)};
    return;
  }
  for (const uint32_t component : {0, 1}) {
    const Carrier carrier = rotation_of(bundle, component);
    accumulate(total, baseband_value(component == 0 ? sum.re : sum.im),
               weight_of(carrier, carrier_phase(carrier, block), 1, in_block));
  }
}

ComplexInt reference_sample(const FrontEnd& front_end, const Plan& plan, size_t segment, uint32_t n) {
  const uint64_t index = (plan.first_segment() + segment) * kSegmentSamples + n;
  const int32_t gain = plan.segments()[segment].noise_gain;
  ComplexInt total = {0, 0};
  if (gain != 0)
    total = {gain * noise_value(front_end.noise, index, 0), gain * noise_value(front_end.noise, index, 1)};
  for (const Bundle& bundle : plan.bundles_of(segment)) add_bundle(plan, bundle, n, total);
  return total;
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
      for (uint32_t n = 0; n < kSegmentSamples; ++n) {
        const ComplexInt sum = reference_sample(front_end, plan, segment, n);
        put(sum.re);
        if (complex) put(sum.im);
      }
    });
  }
};

}  // namespace

std::unique_ptr<Synthesizer> make_reference_synthesizer() { return std::make_unique<ReferenceSynthesizer>(); }

}  // namespace navforge::kernels
