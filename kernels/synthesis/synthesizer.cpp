// The mixer turns a plan into IF samples. A sample is noise plus a sum over emitters, and an emitter is a
// real waveform (a filtered code, noise chips or a sweep) on a complex carrier. Read the files in this order:
//
//   plan            The input. For each segment of 65,536 samples, it turns each signal's carrier and code
//                   motion from doubles into the fixed-point numbers of an Emitter (emitter.hpp).
//   bundling        Sorts the emitters into bundles, and chooses how long each may hold its weights.
//   chip_pulse      One chip after the front end's filter. With chip_alphabet, it gives three sample_tables:
//   waveform        A short code's whole period, from which a block is read as one run.
//   window_table    Every pattern of the few long chips that a strip sees, from which a strip is one run.
//   group_table     Every pattern of four chips, from which rendering.hpp adds up any other code, and noise.
//   arithmetic.hpp  The integer steps from a Bundle to a sample. Every backend follows them, and those of
//                   thermal_noise.hpp, so all give the same bytes.
//   reference.cpp   The definition of the output, a sample at a time.
//   cpu/            The same with Highway. mix_simd.cpp drives five steps: stage the carrier factors of each
//                   pair of emitters, render the waveforms that are not one run of a table, mix each bundle
//                   into a block, draw its noise, and output it in the channel's format (sample_format.hpp).
//   cuda/           The same on a GPU. mix_kernel.cuh is the kernel, which cuda_synthesizer.cu launches.
//   self_check      Compares two backends on a random plan.
#include "navforge/kernels/synthesis/synthesizer.hpp"

#include <algorithm>

namespace navforge::kernels {

void HostSynthesizer::deliver(const FrontEnd& front_end, const Plan& plan, const Destination& to) {
  const size_t segment_bytes = front_end.format.bytes(kSegmentSamples);
  for (size_t done = 0; done < to.count;) {
    const size_t segment = (to.skipped + done) / segment_bytes;
    const size_t offset = (to.skipped + done) % segment_bytes;
    const size_t count = std::min(segment_bytes - offset, to.count - done);
    if (count == segment_bytes) {
      make_segment(front_end, plan, segment, to.bytes + done);
    } else {
      const Memory whole = allocate(segment_bytes);
      make_segment(front_end, plan, segment, whole.bytes.get());
      std::copy_n(whole.bytes.get() + offset, count, to.bytes + done);
    }
    done += count;
  }
}

std::unique_ptr<Synthesizer> make_synthesizer(Backend backend) {
  if (backend.is_cuda()) return make_cuda_synthesizer(backend.first_gpu);
  if (backend.kind == BackendKind::kReference) return make_reference_synthesizer();
  return make_simd_synthesizer(backend.simd_target);
}

}  // namespace navforge::kernels
