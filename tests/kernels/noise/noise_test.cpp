#include "navforge/kernels/noise/noise.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <vector>

namespace navforge::kernels {
namespace {

constexpr RandomStream kStream = named_stream(11, "test");
constexpr int64_t kDayAt10Khz = 864'000'000;

std::vector<double> values_of(const NoiseProcess& process, const NoiseSlice& slice, Backend backend = {}) {
  std::vector<double> values(slice.samples * slice.realisations);
  fill_noise(backend, process, slice, values);
  return values;
}

double mean_product(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum / a.size();
}

// Across 20,000 realisations, which gives a variance to 1%.
double covariance(const NoiseProcess& process, int64_t sample_a, int64_t sample_b) {
  return mean_product(values_of(process, {sample_a, 1, 0, 20'000}),
                      values_of(process, {sample_b, 1, 0, 20'000}));
}

// What x[n+1] - phi x[n] leaves must be white and Gaussian, with the stated variance.
void expect_recursion(const NoiseProcess& process, double phi, double step_variance) {
  constexpr size_t kCount = 1 << 20;
  std::vector<double> steps = values_of(process, {kDayAt10Khz, kCount + 65});
  double fourth_moment = 0;
  for (size_t i = 0; i < kCount + 64; ++i) {
    steps[i] = (steps[i + 1] - phi * steps[i]) / std::sqrt(step_variance);
    fourth_moment += steps[i] * steps[i] * steps[i] * steps[i] / kCount;
  }
  EXPECT_NEAR(fourth_moment, 3, 0.05);
  for (const size_t lag : {0, 1, 2, 3, 4, 8, 16, 31, 64}) {
    EXPECT_NEAR(mean_product({steps.data(), kCount}, {&steps[lag], kCount}), lag == 0 ? 1 : 0, 0.005) << lag;
  }
}

TEST(Noise, WhiteSamplesAreIndependent) { expect_recursion(white_noise(kStream, 3), 0, 9); }

TEST(Noise, GaussMarkovFollowsItsRecursion) {
  for (const double correlation : {0.001, 0.7, 20.0, 1e7}) {
    const double phi = std::exp(-1 / correlation);
    expect_recursion(gauss_markov(kStream, 2, correlation, 2), phi, 4 * (1 - phi * phi));
  }
}

TEST(Noise, RandomWalkTakesIndependentSteps) { expect_recursion(random_walk(kStream, 0.5, 100), 1, 0.25); }

TEST(Noise, GaussMarkovSettlesFromItsInitialVariance) {
  const NoiseProcess process = gauss_markov(kStream, 1, 100, 3);
  EXPECT_NEAR(covariance(process, 0, 0) / 9, 1, 0.04);
  EXPECT_NEAR(covariance(process, 100, 100) / (1 + 8 * std::exp(-2)), 1, 0.04);
  EXPECT_NEAR(covariance(process, kDayAt10Khz, kDayAt10Khz), 1, 0.04);
  EXPECT_NEAR(covariance(process, kDayAt10Khz - 37, kDayAt10Khz + 63), std::exp(-1), 0.03);
  EXPECT_EQ(covariance(gauss_markov(kStream, 1, 100, 0), 0, 0), 0);
}

TEST(Noise, RandomWalkSpreadsFromItsInitialVariance) {
  const NoiseProcess process = random_walk(kStream, 0.1, 2);
  EXPECT_NEAR(covariance(process, 0, 0) / 4, 1, 0.04);
  EXPECT_NEAR(covariance(process, 500, 777) / 9, 1, 0.04);
  EXPECT_NEAR(covariance(process, kDayAt10Khz, kDayAt10Khz) / (0.01 * kDayAt10Khz), 1, 0.04);
}

TEST(Noise, RealisationIsTheRunUnderALaterSeed) {
  const auto process = [](uint64_t seed) { return gauss_markov(named_stream(seed, "test"), 1, 50, 1); };
  const std::vector<double> batch = values_of(process(11), {40, 100, 5, 3});
  EXPECT_EQ(std::vector(batch.begin() + 200, batch.end()), values_of(process(18), {40, 100}));
}

TEST(Noise, NeighbouringRealisationsAreIndependent) {
  const std::vector<double> batch = values_of(white_noise(kStream, 1), {0, 1000, 0, 1001});
  EXPECT_NEAR(mean_product({batch.data(), 1'000'000}, {&batch[1000], 1'000'000}), 0, 0.004);
}

TEST(Noise, EveryBackendMatchesTheReference) {
  for (const Backend backend : available_backends()) {
    EXPECT_EQ(first_wrong_noise(backend), std::nullopt) << backend.name();
  }
}

TEST(Noise, RefusesSlicesThatDoNotExistOrFit) {
  std::vector<double> out(4);
  const NoiseProcess process = random_walk(kStream, 1, 1);
  EXPECT_THROW(fill_noise({}, process, -1, out), std::out_of_range);
  EXPECT_THROW(fill_noise({}, process, kNoiseSamples - 3, out), std::out_of_range);
  EXPECT_THROW(fill_noise({}, process, NoiseSlice{0, 4, 0, 2}, out), std::invalid_argument);
}

RC_GTEST_PROP(Noise, SliceOnAnyBackendEqualsThatPartOfTheWhole, (uint64_t seed)) {
  const auto pick = [](int64_t from, int64_t to) {
    return *rc::gen::resize(100, rc::gen::inRange(from, to));
  };
  const RandomStream stream = named_stream(seed, "test");
  const NoiseProcess processes[] = {
      {}, white_noise(stream, 1), gauss_markov(stream, 1, 30, 0), random_walk(stream, 1, 1)};
  const NoiseProcess& process = processes[pick(0, 4)];
  constexpr int64_t kWhole = 9000;
  constexpr int64_t kCounterCarry = int64_t{8} << 32;  // where Philox's lowest word wraps
  const int64_t start =
      *rc::gen::element<int64_t>(0, kDayAt10Khz, kCounterCarry - 4000, kNoiseSamples - kWhole);
  const int64_t from = pick(0, kWhole);
  const int64_t to = std::min(from + pick(0, *rc::gen::element(20, 6000)), kWhole);

  const std::vector<double> whole = values_of(process, {start, kWhole});
  for (const Backend backend : available_backends()) {
    RC_ASSERT(values_of(process, {start + from, to - from}, backend) ==
              std::vector(whole.begin() + from, whole.begin() + to));
  }
}

}  // namespace
}  // namespace navforge::kernels
