#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numbers>
#include <random>

#include "navforge/kernels/correlation/correlator.hpp"
#include "navforge/kernels/search/searcher.hpp"

namespace navforge::kernels {
namespace {

std::vector<float> random_chips(size_t count, std::mt19937& random) {
  std::vector<float> chips(count);
  std::ranges::generate(chips, [&] { return random() % 2 == 0 ? 1.0F : -1.0F; });
  return chips;
}

TEST(ReceiverKernels, EveryBackendMatchesTheReference) {
  for (const Backend backend : available_backends()) {
    for (uint64_t seed = 0; seed < 3; ++seed) {
      EXPECT_TRUE(correlator_matches_reference(backend, seed)) << backend.name();
      EXPECT_EQ(first_wrong_power(backend, seed), std::nullopt) << backend.name();
    }
  }
}

// The carrier's amplitude is a quarter. A milliradian is 0.03 mm.
RC_GTEST_PROP(ReceiverKernels, CorrelationIsTheSumInFloatingPoint, (uint32_t phase, uint32_t seed)) {
  constexpr int kCount = 4000;
  std::mt19937 random(seed);
  const Replica replica(random_chips(1023, random), std::array{1.0F}, 3.91, 0.4, 2);
  const Correlation job = {
      0, 0, kCount, phase, static_cast<uint32_t>(random()), 1, {{&replica, replica.offset(7)}}};
  std::vector<int16_t> i(kCount + kCorrelationOverrun);
  std::vector<int16_t> q(i.size());
  std::complex<double> expected;
  for (uint32_t n = 0; n < kCount; ++n) {
    const std::complex<double> carrier =
        std::polar(1.0, (phase + n * job.phase_step) * 0x1p-31 * std::numbers::pi);
    const double code = replica.values()[job.taps[0].offset + n];
    const std::complex<double> sample = code * carrier * std::complex<double>(30, 40);
    i[n] = static_cast<int16_t>(std::lround(sample.real()));
    q[n] = static_cast<int16_t>(std::lround(sample.imag()));
    expected += sample * std::conj(carrier) * code / 4.0;
  }
  std::array<TapSums, 1> sums;
  make_correlator({})->correlate(std::array{SamplePlanes{i.data(), q.data()}}, std::array{job}, sums);
  const std::complex<double> found(static_cast<double>(sums[0].re[0]), static_cast<double>(sums[0].im[0]));
  RC_ASSERT(std::abs(std::arg(found / expected)) < 2e-3);
  RC_ASSERT(std::abs(std::abs(found / expected) - 1) < 5e-3);
}

RC_GTEST_PROP(ReceiverKernels, SearchFindsACodeAtAnyDelayAndFrequency, (uint32_t seed)) {
  constexpr int kCells = 1280;
  constexpr SearchBins kBins = {-6, 13};
  std::mt19937 random(seed);
  const std::vector<float> chips = random_chips(kCells, random);
  const std::vector<float> symbols = random_chips(6, random);
  const auto delay = static_cast<int>(random() % kCells);
  const auto row = static_cast<int>(random() % kBins.count);
  std::vector<std::complex<float>> samples(4 * kCells);
  for (int n = 0; n < std::ssize(samples); ++n) {
    const int sent = n + kCells - delay;
    samples[n] = std::polar(1.0, std::numbers::pi * (kBins.first + row) * n / kCells) *
                 double{chips[sent % kCells] * symbols[sent / kCells]};
  }
  const std::unique_ptr<Searcher> searcher = make_searcher({});
  std::vector<float> power(kBins.count * kCells);
  searcher->load(samples, kCells, Blocks::kTwoPeriods);
  searcher->search(std::vector<std::complex<float>>(chips.begin(), chips.end()), kBins, power);
  RC_ASSERT(std::ranges::max_element(power) - power.begin() == row * kCells + delay);
}

}  // namespace
}  // namespace navforge::kernels
