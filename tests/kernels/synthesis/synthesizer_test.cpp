#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <numbers>
#include <random>
#include <set>
#include <utility>

#include "navforge/kernels/synthesis/group_table.hpp"
#include "navforge/kernels/synthesis/self_check.hpp"
#include "navforge/kernels/synthesis/waveform.hpp"
#include "navforge/kernels/synthesis/window_table.hpp"

namespace navforge::kernels {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;
constexpr int kChips = 1023;

// One emitter with a random code, whose symbol may flip at every period.
struct LoneEmitter {
  LoneEmitter(double samples_per_chip, double cutoff) : pulse(cutoff, samples_per_chip / 2) {
    std::mt19937_64 random(7);
    std::ranges::generate(chips, [&] { return random() & 1; });
    waveform.emplace(chips, pulse, samples_per_chip);
    code = {.phase_periods = 0.6180339,
            .step_periods = kBlockSamples / (kChips * samples_per_chip),
            .negated_periods = static_cast<unsigned __int128>(random()) << 64 | random()};
  }

  template <class Sample>
  std::vector<Sample> samples(ValueType type, int copies = 1) const {
    Plan plan;
    for (int i = 0; i < copies; ++i) plan.add(*waveform, code, carrier);
    plan.end_segment(0);
    std::vector<Sample> values(kSegmentSamples);
    make_synthesizer({})->synthesize({{true, type}}, plan, reinterpret_cast<std::byte*>(values.data()));
    return values;
  }

  // The whole run of modulated chips through the filter, from the period before period 0.
  std::vector<float> unbroken_waveform() const {
    std::vector<float> levels(pulse.reach_chips());
    for (int period = 0; period < kSegmentPeriods; ++period) {
      const auto negated = static_cast<uint8_t>((code.negated_periods >> period) & 1);
      for (const uint8_t chip : chips) levels.push_back(chip != negated ? -1 : 1);
    }
    return pulse.filter(levels);
  }

  std::vector<uint8_t> chips = std::vector<uint8_t>(kChips);
  ChipPulse pulse;
  std::optional<Waveform> waveform;
  CodeMotion code{};
  CarrierMotion carrier{.amplitude = 0.2};
};

std::vector<std::complex<float>> float_samples(const Plan& plan) {
  std::vector<std::complex<float>> values(plan.segment_count() * kSegmentSamples);
  make_synthesizer({})->synthesize({{true, ValueType::kFloat32}}, plan,
                                   reinterpret_cast<std::byte*>(values.data()));
  return values;
}

TEST(Synthesizer, EveryBackendGivesTheReferenceBytes) {
  const auto reference = make_reference_synthesizer();
  uint64_t seed = 1000;
  for (const Backend backend : available_backends()) {
    if (backend.kind == BackendKind::kReference) continue;
    const auto tested = make_synthesizer(backend);
    for (size_t i = 0; i < 2 * kFormatNames.size(); ++i) {
      EXPECT_FALSE(difference_on_random_plan(*reference, *tested, format_at(i / 2), i % 2 == 0, ++seed))
          << backend.name() << " " << kFormatNames[i / 2] << " seed " << seed;
    }
  }
}

TEST(Synthesizer, FollowsTheRealValuedFormulaAcrossBlocksAndSymbolFlips) {
  for (const double samples_per_chip : {0.978, 2.5415, 4.0, 16.0, 37.3}) {
    LoneEmitter emitter(samples_per_chip, std::min(0.4 * samples_per_chip, 2.0));
    const CodeMotion& code = emitter.code;
    CarrierMotion& carrier = emitter.carrier;
    carrier.phase_cycles = -1.3e8 - 0.3;
    carrier.step_cycles = 17.123;
    carrier.curvature_cycles = 1e-6;
    const auto actual = emitter.samples<std::complex<float>>(ValueType::kFloat32);
    const std::vector<float> points = emitter.unbroken_waveform();

    std::vector<std::complex<double>> expected;
    double energy = 0;
    for (int n = 0; n < kSegmentSamples; ++n) {
      const double block = static_cast<double>(n) / kBlockSamples;
      const double periods =
          1 + code.phase_periods - emitter.waveform->lead_periods() + block * code.step_periods;
      const double point = periods * kChips * emitter.pulse.points_per_chip();
      const auto before = static_cast<size_t>(point);
      const double level = std::lerp(points[before], points[before + 1], point - std::floor(point));
      const double b = block - 0.5;
      const double cycles = -0.3 + b * (carrier.step_cycles + b * carrier.curvature_cycles);
      expected.push_back(level * std::polar(1.0, kTwoPi * cycles));
      energy += level * level;
    }
    double worst = 0;
    double error_energy = 0;
    for (int n = 0; n < kSegmentSamples; ++n) {
      const double error = std::abs(std::complex<double>(actual[n]) / carrier.amplitude -
                                    expected[n] / std::sqrt(energy / kSegmentSamples));
      worst = std::max(worst, error);
      error_energy += error * error;
    }
    EXPECT_LT(worst, 0.07) << samples_per_chip;
    EXPECT_LT(10 * std::log10(error_energy / kSegmentSamples), -38) << samples_per_chip;
  }
}

// The same emitters with exact carriers are the measure.
TEST(Synthesizer, HeldWeightsStayFortyThreeDecibelsDownAtAnyDopplerAndIf) {
  const LoneEmitter emitter(4, 1.6);
  std::set<uint32_t> holds;
  int rotated = 0;
  for (const double if_cycles : {0.0, 37.7}) {
    for (double doppler_cycles = 0.01; doppler_cycles < 5; doppler_cycles *= 1.3) {
      std::array<Plan, 2> plans;  // the first has the tone
      for (int i = 0; i < 14; ++i) {
        const int number = i % 7;
        CarrierMotion carrier = {0.1 * number, if_cycles + doppler_cycles * (number % 2 == 0 ? 1 : -1), 1e-7,
                                 0.05};
        if (i < 7) carrier.tone = {0.3, if_cycles};
        plans[i / 7].add(*emitter.waveform, {0.13 * number, emitter.code.step_periods, 0}, carrier);
      }
      for (Plan& plan : plans) plan.end_segment(0);
      holds.insert(plans[0].bundles()[0].hold);
      rotated += plans[0].bundles()[0].is_rotated ? 1 : 0;
      const std::vector<std::complex<float>> held = float_samples(plans[0]);
      const std::vector<std::complex<float>> exact = float_samples(plans[1]);
      double error = 0;
      double energy = 0;
      for (int n = 0; n < kSegmentSamples; ++n) {
        error += std::norm(held[n] - exact[n]);
        energy += std::norm(exact[n]);
      }
      EXPECT_LT(10 * std::log10(error / energy), -43) << doppler_cycles << " at " << if_cycles;
    }
  }
  EXPECT_EQ(holds, (std::set<uint32_t>{1, 2, 8, 16, 32}));
  EXPECT_GT(rotated, 10);
}

// Taking the strong signals away leaves the weak one, whose carrier may hardly turn.
TEST(Synthesizer, ASignalFortyDecibelsDownKeepsItsPowerAndPhase) {
  const LoneEmitter emitter(4, 1.6);
  constexpr double kWeak = 0.0005;
  for (int trial = 0; trial < 24; ++trial) {
    const Tone tone = {0.2, trial % 2 == 0 ? 0 : 41.3};
    const CarrierMotion weak = {0.37 * trial, tone.step_cycles + (trial % 3 == 0 ? 0 : 0.004 * trial), 0,
                                kWeak, tone};
    const auto among_strong = [&](double sign_cycles) {
      Plan plan;
      for (int i = 1; i < 12; ++i)
        plan.add(*emitter.waveform, {0.08 * i, emitter.code.step_periods, 0},
                 {0.1 * i, tone.step_cycles + 0.01 * i, 0, 100 * kWeak, tone});
      plan.add(*emitter.waveform, emitter.code,
               {weak.phase_cycles + sign_cycles, weak.step_cycles, 0, kWeak, tone});
      plan.end_segment(0);
      return float_samples(plan);
    };
    Plan alone;
    alone.add(*emitter.waveform, emitter.code, {weak.phase_cycles, weak.step_cycles, 0, 0.2});
    alone.end_segment(0);
    const std::array values = {among_strong(0), among_strong(0.5), float_samples(alone)};
    std::complex<double> gain;
    for (int n = 0; n < kSegmentSamples; ++n)
      gain += std::complex<double>((values[0][n] - values[1][n]) * std::conj(values[2][n]));
    gain /= 2 * kWeak * 0.2 * kSegmentSamples;
    EXPECT_NEAR(20 * std::log10(std::abs(gain)), 0, 0.2) << trial;
    EXPECT_LT(std::abs(std::arg(gain)) / kTwoPi * 0.19, 0.0005) << trial;  // in metres, on L1
  }
}

TEST(Synthesizer, WindowsFollowTheFilteredChips) {
  for (const double samples_per_chip : {20.0, 44.97, 200.0}) {
    const ChipPulse pulse(std::min(0.4 * samples_per_chip, 12.0), std::min(0.5 * samples_per_chip, 15.0));
    const WindowTable table(ChipAlphabet(pulse), samples_per_chip);
    std::mt19937_64 random(3);
    std::vector<uint8_t> chips(4000);
    std::ranges::generate(chips, [&] { return random() & 1; });
    std::vector<float> levels(pulse.reach_chips());
    for (const uint8_t chip : chips) levels.push_back(chip_level(chip));
    const std::vector<float> points = pulse.filter(levels);

    Plan plan;
    const TrainMotion train = {100, 0.37, (1 + 1e-5) / samples_per_chip};
    const auto [first_chip, patterns] = plan.add(table, train, {.amplitude = 0.2});
    fill_window_patterns(&chips[first_chip], table.window_chips(), 3, patterns);
    plan.end_segment(0);
    const std::vector<std::complex<float>> values = float_samples(plan);
    double error = 0;
    for (int n = 0; n < kSegmentSamples; ++n) {
      const double point = (100.37 + n * train.chips_per_sample) * pulse.points_per_chip();
      const double level = std::lerp(points[static_cast<size_t>(point)],
                                     points[static_cast<size_t>(point) + 1], point - std::floor(point));
      error += std::norm(std::complex<double>(values[n]) / 0.2 - level / std::sqrt(pulse.energy()));
    }
    EXPECT_LT(10 * std::log10(error / kSegmentSamples), -42) << samples_per_chip;
  }
}

// A tone's own waveform is constant, so its samples are the carrier alone.
std::vector<std::complex<float>> tone_samples(const CarrierMotion& carrier) {
  Plan plan;
  plan.add(SweepMotion{}, carrier);
  plan.end_segment(0);
  return float_samples(plan);
}

TEST(Synthesizer, CarrierIsCleanAtAnyFrequencyAndKeepsItsPowerWhenWeak) {
  std::mt19937_64 random(11);
  std::uniform_real_distribution<double> uniform(-0.5, 0.5);
  for (int trial = 0; trial < 200; ++trial) {
    const double cycles_per_sample = uniform(random) * (trial % 2 == 0 ? 1 : 1e-3);
    const double amplitude = kLargestAmplitude * std::pow(10, -(trial / 2 % 5));  // down to -80 dB
    const double phase_cycles = uniform(random);
    const auto actual = tone_samples({phase_cycles, kBlockSamples * cycles_per_sample, 0, amplitude});
    std::complex<double> gain;
    double error_energy = 0;
    for (int n = 0; n < kSegmentSamples; ++n) {
      const auto expected =
          std::polar(1.0, kTwoPi * (phase_cycles + (n - kBlockSamples / 2.0) * cycles_per_sample));
      gain += std::complex<double>(actual[n]) / expected / (amplitude * kSegmentSamples);
      error_energy += std::norm(std::complex<double>(actual[n]) - amplitude * expected);
    }
    // The weakest is three steps of that rounding, so where it hardly turns its power depends on its phase.
    EXPECT_NEAR(20 * std::log10(std::abs(gain)), 0, amplitude > 1e-4 ? 0.2 : 1)
        << amplitude << " at " << cycles_per_sample;
    // Two roundings in each of I and Q, to 2^-17 of full scale, give 0.58 of that. The sines add 2 parts in
    // 10,000.
    EXPECT_LT(std::sqrt(error_energy / kSegmentSamples), 0.7 * 0x1p-17 + 3e-4 * amplitude)
        << amplitude << " at " << cycles_per_sample;
  }
}

TEST(Synthesizer, TwoTrainsInOneTableAreTheSumOfBoth) {
  constexpr double kSamplesPerChip = 23.7;
  constexpr std::array<float, 4> kFirstShape = {1, 0.5, -0.5, -1};
  constexpr std::array<float, 4> kSecondShape = {0.5, 1, -1, -0.5};
  const std::array<ChipPulse, 2> pulses = {ChipPulse(8, 11, kFirstShape), ChipPulse(8, 11, kSecondShape)};
  const std::array<ChipAlphabet::Part, 2> parts = {{{&pulses[0], 0.6}, {&pulses[1], -0.8}}};
  const GroupTable joint({parts[0], parts[1]}, kSamplesPerChip);
  const std::array<GroupTable, 2> apart = {GroupTable(ChipAlphabet(pulses[0]), kSamplesPerChip),
                                           GroupTable(ChipAlphabet(pulses[1]), kSamplesPerChip)};
  std::mt19937_64 random(5);
  std::array<std::array<uint8_t, 4096>, 2> chips{};
  for (auto& train : chips) std::ranges::generate(train, [&] { return random() & 1; });

  // The first segment has the joint table, and the second the two trains.
  const TrainMotion train = {400, 0.3, 1 / kSamplesPerChip};
  Plan plan;
  const auto add = [&](const GroupTable& table, double amplitude, const auto& pattern_at) {
    const CarrierMotion carrier = {amplitude < 0 ? 0.6 : 0.1, 3.3, 0, std::abs(amplitude)};
    auto [chip, patterns] = plan.add(table, train, carrier);
    for (uint8_t& pattern : patterns) pattern = pattern_at(std::exchange(chip, chip + kGroupChips));
  };
  add(joint, 0.2, [&](int64_t chip) {
    return chip_pattern(&chips[0].at(chip), kGroupChips, 4) +
           2 * chip_pattern(&chips[1].at(chip), kGroupChips, 4);
  });
  plan.end_segment(0);
  for (size_t i = 0; i < 2; ++i)
    add(apart[i], 0.2 * parts[i].amplitude,
        [&](int64_t chip) { return chip_pattern(&chips[i].at(chip), kGroupChips, 3); });
  plan.end_segment(0);
  const std::vector<std::complex<float>> values = float_samples(plan);

  double energy = 0;
  for (int n = 0; n < kSegmentSamples; ++n) {
    ASSERT_LT(std::abs(values[n] - values[kSegmentSamples + n]), 2e-4) << n;
    energy += std::norm(values[n]);
  }
  EXPECT_NEAR(std::sqrt(energy / kSegmentSamples), 0.2, 0.002);
}

TEST(Synthesizer, ChipsAreBandLimited) {
  const LoneEmitter emitter(16, 2.05);
  const auto samples = emitter.samples<std::complex<float>>(ValueType::kFloat32);
  const auto density_db = [&](double chip_rates) {
    double power = 0;
    for (int line = -10; line <= 10; ++line) {
      std::complex<double> sum;
      for (int n = 0; n < kSegmentSamples; ++n) {
        const double hann = 1 - std::cos(kTwoPi * n / kSegmentSamples);
        sum += hann * std::complex<double>(samples[n]) *
               std::polar(1.0, kTwoPi * n * (chip_rates + line * 0.003) / 16);
      }
      power += std::norm(sum);
    }
    return 10 * std::log10(power);
  };
  // Square chips have side lobes 13.5, 20.8 and 23 dB down at these offsets.
  const double peak_db = density_db(0.05);
  EXPECT_NEAR(density_db(1.5) - peak_db, -13.5, 3);
  EXPECT_LT(density_db(3.5) - peak_db, -55);
  EXPECT_LT(density_db(-4.5) - peak_db, -55);
}

TEST(Synthesizer, IntegersRoundAndSaturateButNeverWrap) {
  const LoneEmitter emitter(4, 1.6);
  const auto exact = emitter.samples<std::complex<float>>(ValueType::kFloat32, 10);
  const auto bytes = emitter.samples<std::array<int8_t, 2>>(ValueType::kInt8, 10);
  const auto words = emitter.samples<std::array<int16_t, 2>>(ValueType::kInt16, 10);
  int saturated = 0;
  for (int n = 0; n < kSegmentSamples; ++n) {
    ASSERT_NEAR(bytes[n][0], std::clamp(exact[n].real() * 128.0, -128.0, 127.0), 0.51);
    ASSERT_NEAR(words[n][0], std::clamp(exact[n].real() * 32768.0, -32768.0, 32767.0), 0.51);
    saturated += std::abs(exact[n].real()) > 1 ? 1 : 0;
  }
  EXPECT_GT(saturated, kSegmentSamples / 2);
}

}  // namespace
}  // namespace navforge::kernels
