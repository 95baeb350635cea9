#include "navforge/kernels/synthesis/self_check.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/kernels/core/first_difference.hpp"
#include "navforge/kernels/synthesis/group_table.hpp"
#include "navforge/kernels/synthesis/waveform.hpp"
#include "navforge/kernels/synthesis/window_table.hpp"

namespace navforge::kernels {

std::optional<size_t> difference_on_random_plan(Synthesizer& a, Synthesizer& b, SampleFormat format,
                                                bool noise, uint64_t seed) {
  uint64_t draws = 0;
  const auto bits = [&] {
    const philox4x32_ctr_t words = random_words(named_stream(seed, "self check"), draws++);
    return uint64_t{words.v[0]} << 32 | words.v[1];
  };
  const auto uniform = [&] { return static_cast<double>(bits() >> 11) * 0x1p-53; };

  std::vector<uint8_t> chips(1023);
  std::ranges::generate(chips, [&] { return bits() & 1; });
  const double samples_per_chip = std::pow(40, uniform());
  const ChipPulse pulse(0.4 * samples_per_chip, 0.5 * samples_per_chip);
  const Waveform waveform(chips, pulse, samples_per_chip);
  const GroupTable groups(ChipAlphabet(pulse), samples_per_chip);
  const double samples_per_long_chip = 20 + 60 * uniform();
  const ChipPulse sharp(0.4 * samples_per_long_chip, 0.5 * samples_per_long_chip);
  const WindowTable windows(ChipAlphabet(sharp), samples_per_long_chip);

  // The fastest step, in cycles a block, for each hold and for none.
  constexpr double kSteps[] = {0.02, 0.05, 0.1, 0.5, 20};
  Plan plan;
  plan.restart(static_cast<int64_t>(bits() >> 32));
  for (const int emitters : {7, 0, 23}) {
    // The first segment is loud. The last has one bundle at baseband, one that is rotated, and exact
    // carriers.
    const Tone tones[] = {{uniform(), 0}, {uniform(), kBlockSamples * (uniform() - 0.5)}};
    const double steps[] = {kSteps[bits() % 5], kSteps[bits() % 5]};
    for (int e = 0; e < emitters; ++e) {
      const double amplitude = emitters == 7 && e < 4 ? kLargestAmplitude : std::pow(1e-4, uniform()) / 8;
      CarrierMotion carrier = {uniform(), kBlockSamples * (uniform() - 0.5), 1e-5 * (uniform() - 0.5),
                               amplitude};
      if (e % 4 != 2) {
        carrier.tone = tones[e % 3 % 2];
        carrier.step_cycles = carrier.tone->step_cycles + steps[e % 3 % 2] * (2 * uniform() - 1);
      }
      const double chips_per_sample = (1 + 1e-4 * uniform()) / samples_per_chip;
      if (e % 5 == 4) {
        const TrainMotion train = {static_cast<int64_t>(bits()) >> 8, uniform(),
                                   chips_per_sample * samples_per_chip / samples_per_long_chip};
        const int64_t patterns = ChipAlphabet(sharp).pattern_count(windows.window_chips());
        std::ranges::generate(plan.add(windows, train, carrier).patterns, [&] { return bits() % patterns; });
      } else if (e % 4 == 1) {
        const TrainMotion train = {static_cast<int64_t>(bits()) >> 8, uniform(), chips_per_sample};
        std::ranges::generate(plan.add(groups, train, carrier).patterns, [&] { return bits() % 81; });
      } else if (e % 4 == 2) {
        const double width = uniform();
        plan.add({uniform(), std::pow(1e-5, uniform()), std::pow(1e6, uniform()), uniform(), uniform(), width,
                  e == 2 ? width * uniform() / 2 : 0},
                 carrier);
      } else {
        plan.add(waveform,
                 {uniform(), kBlockSamples * chips_per_sample / 1023,
                  static_cast<unsigned __int128>(bits()) << 64 | bits()},
                 carrier);
      }
    }
    plan.end_segment(noise ? 0.16 - 0.006 * emitters : 0);
  }

  const FrontEnd front_end = {format, {bits(), bits()}};
  std::vector<std::byte> from_a(format.bytes(plan.segment_count() * kSegmentSamples));
  std::vector<std::byte> from_b(from_a.size(), std::byte{0x55});
  a.synthesize(front_end, plan, from_a.data());
  b.synthesize(front_end, plan, from_b.data());
  return first_difference(from_a, from_b);
}

}  // namespace navforge::kernels
