#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "navforge/kernels/core/gaussian.hpp"
#include "navforge/kernels/search/searcher.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

namespace navforge::kernels {
namespace {

double two_sided_tail(double sigmas) { return std::erfc(sigmas / std::numbers::sqrt2); }

// Samples of noise alone, scaled to unit variance.
std::vector<float> noise_samples(std::string_view stream, bool complex, int64_t first_segment, int segments) {
  Plan plan;
  plan.restart(first_segment);
  for (int i = 0; i < segments; ++i) plan.end_segment(0.125);
  const FrontEnd front_end = {{complex, ValueType::kFloat32}, named_stream(5, stream)};
  std::vector<float> values(size_t{kSegmentSamples} * segments * front_end.format.components());
  make_synthesizer({})->synthesize(front_end, plan, reinterpret_cast<std::byte*>(values.data()));
  for (float& value : values) value *= 8;
  return values;
}

// In standard errors, for independent unit noise.
double correlation_z(std::span<const float> a, std::span<const float> b) {
  const size_t count = std::min(a.size(), b.size());
  return std::transform_reduce(a.data(), a.data() + count, b.data(), 0.0) /
         std::sqrt(static_cast<double>(count));
}

TEST(Random, MatchesPhiloxKnownAnswers) {
  // Random123's kat_vectors, philox4x32 with 7 rounds.
  const philox4x32_ctr_t zeros = random_words({0, 0}, 0);
  EXPECT_EQ(std::vector(zeros.v, zeros.v + 4),
            (std::vector<uint32_t>{0x5f6fb709, 0x0d893f64, 0x4f121f81, 0x4f730a48}));
  const philox4x32_ctr_t pi = random_words({0x299f31d0a4093822, 0x0370734413198a2e}, 0x85a308d3243f6a88);
  EXPECT_EQ(std::vector(pi.v, pi.v + 4),
            (std::vector<uint32_t>{0x4dfccaba, 0x190a87f0, 0xc47362ba, 0xb6b5242a}));
}

TEST(FixedPoint, SineIsWithinTwoUnitsAndFitsSixteenBits) {
  for (uint64_t phase = 0; phase < (uint64_t{1} << 32); phase += 1 << 13) {
    const int32_t sine = sine_q15(static_cast<uint32_t>(phase));
    ASSERT_NEAR(sine, 32766 * std::sin(2 * std::numbers::pi * static_cast<double>(phase) * 0x1p-32), 2);
    ASSERT_LE(std::abs(sine), 32767);
  }
}

TEST(Gaussian, InverseCdfIsWithinAThousandthOfASigmaOutToSixSigma) {
  for (uint64_t p = 1; p < (uint64_t{1} << 32); p += p / 500 + 1) {
    const double sigmas =
        static_cast<double>(gaussian_magnitude_q12(static_cast<uint32_t>(p))) / kGaussianOne;
    ASSERT_GT(two_sided_tail(sigmas - 0.001), static_cast<double>(p) * 0x1p-32) << p;
    ASSERT_LT(two_sided_tail(sigmas + 0.001), static_cast<double>(p) * 0x1p-32) << p;
  }
  EXPECT_GT(gaussian_magnitude_q12(1), 6 * kGaussianOne);
}

TEST(Noise, TailsAreGaussianPastFiveSigma) {
  constexpr double kBinSigmas = 0.25;
  std::vector<double> histogram(32);
  double count = 0;
  double sum = 0;
  double energy = 0;
  for (int round = 0; round < 128; ++round) {
    for (const float value : noise_samples("tails", true, round * 16, 16)) {
      ++histogram[static_cast<size_t>(std::abs(value) / kBinSigmas)];
      ++count;
      sum += value;
      energy += value * value;
    }
  }
  EXPECT_NEAR(sum / count, 0, 4 / std::sqrt(count));
  EXPECT_NEAR(energy / count, 1, 1e-3);
  for (int bin = 1; bin * kBinSigmas <= 5.25; ++bin) {
    const double expected = count * two_sided_tail(bin * kBinSigmas);
    const double beyond = std::accumulate(histogram.begin() + bin, histogram.end(), 0.0);
    EXPECT_NEAR(beyond, expected, 4 * std::sqrt(expected) + 0.002 * expected) << bin * kBinSigmas << " sigma";
  }
}

// Exactly, by convolving the distributions of the 32 picks.
TEST(Noise, TailsAreWithinFivePercentOfAGaussiansToFiveSigma) {
  constexpr int kMost = 16 * 127 * (kNoiseCosine + kNoiseSine);
  std::vector<double> chances(2 * kMost + 1);
  chances[kMost] = 1;
  for (int pick = 0; pick < 32; ++pick) {
    std::vector<double> next(chances.size());
    for (int value = 0; value < std::ssize(chances); ++value) {
      for (uint32_t nibble = 0; nibble < 16 && chances[value] > 0; ++nibble)
        next[value + noise_level(nibble) * (pick % 2 == 0 ? kNoiseCosine : kNoiseSine)] +=
            chances[value] / 16;
    }
    chances = next;
  }
  double variance = 0;
  for (int value = -kMost; value <= kMost; ++value) variance += chances[kMost + value] * value * value;
  EXPECT_NEAR(std::sqrt(variance), kNoiseSigma, 1e-5);
  for (double sigmas = 0.5; sigmas <= 5; sigmas += 0.5) {
    const double tail =
        2 * std::accumulate(chances.begin() + kMost + std::lround(sigmas * kNoiseSigma), chances.end(), 0.0);
    EXPECT_NEAR(tail / two_sided_tail(sigmas), 1, 0.05) << sigmas;
    if (sigmas == 5)
      std::cout << "At 5 sigma the tail is " << tail / two_sided_tail(sigmas) << " of a Gaussian's\n";
  }
}

// Values that come from one counter are uncorrelated by design. Their powers must be too.
TEST(Noise, SquaresOfValuesThatShareTheirBitsAreUncorrelated) {
  std::vector<float> squares = noise_samples("squares", true, 7, 64);
  for (float& value : squares) value = (value * value - 1) / std::numbers::sqrt2_v<float>;
  for (const size_t lag : {1, 2, 3, 64, 65, 66, 128, 256, 448})
    EXPECT_LT(std::abs(correlation_z(squares, std::span(squares).subspan(lag))), 4.5) << lag;
}

// With noise alone, a cell's power over its mean exceeds t with probability exp(-t).
TEST(Noise, GivesASearchItsTheoreticalRateOfFalseAlarms) {
  constexpr int kCells = 2048;
  constexpr SearchBins kBins = {-32, 64};
  std::mt19937_64 random(2);
  std::vector<std::complex<float>> code(kCells);
  std::vector<float> power(size_t{kCells} * kBins.count);
  const auto searcher = make_searcher({});
  std::array<double, 13> alarms = {};
  double cells = 0;
  const std::vector<float> values = noise_samples("search", true, 0, 16);
  const std::span samples(reinterpret_cast<const std::complex<float>*>(values.data()), values.size() / 2);
  for (size_t first = 0; first < samples.size(); first += size_t{2} * kCells) {
    std::ranges::generate(code, [&] { return random() % 2 == 0 ? 1.0F : -1.0F; });
    searcher->load(samples.subspan(first, size_t{2} * kCells), kCells, Blocks::kTwoPeriods);
    searcher->search(code, kBins, power);
    // The transforms are unscaled, and each sample has a power of two.
    const double mean = 2.0 * kCells * std::pow(2 * kCells, 2);
    for (const float cell : power)
      ++alarms[std::min<size_t>(static_cast<size_t>(cell / mean), alarms.size() - 1)];
    cells += static_cast<double>(power.size());
  }
  for (const int threshold : {3, 6, 9, 12}) {
    const double expected = cells * std::exp(-threshold);
    EXPECT_NEAR(std::accumulate(alarms.begin() + threshold, alarms.end(), 0.0), expected,
                5 * std::sqrt(expected) + 0.02 * expected)
        << threshold;
  }
}

TEST(Noise, IsWhiteAndIndependentBetweenComponentsAndChannels) {
  for (const bool complex : {true, false}) {
    const std::vector<float> ours = noise_samples("channel/ch0", complex, 1 << 20, 4);
    const std::vector<float> other = noise_samples("channel/ch1", complex, 1 << 20, 4);
    std::vector<size_t> lags(520);
    std::iota(lags.begin(), lags.end(), 1);
    lags.insert(lags.end(), {1024, 2048, 4096, kSegmentSamples, size_t{2} * kSegmentSamples});
    for (const size_t lag : lags)
      EXPECT_LT(std::abs(correlation_z(ours, std::span(ours).subspan(lag))), 4.5) << lag;
    for (size_t lag = 0; lag < 20; ++lag)
      EXPECT_LT(std::abs(correlation_z(ours, std::span(other).subspan(lag))), 4.5);
  }
}

}  // namespace
}  // namespace navforge::kernels
