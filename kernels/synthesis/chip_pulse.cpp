#include "navforge/kernels/synthesis/chip_pulse.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace navforge::kernels {
namespace {

// Kaiser's formulas for 60 dB: beta = 0.1102 (A - 8.7), and length x transition = (A - 7.95) / 14.36.
constexpr double kKaiserBeta = 5.653;
constexpr double kLengthTimesTransition = 3.625;
constexpr int kPointsPerGroup = 32;

// The sum of (x / 2)^2k / k!^2. std::cyl_bessel_i is not thread-safe: it calls lgamma, which writes a global.
double bessel_i0(double x) {
  constexpr int kTerms = 25;  // the last is under 1e-27 for x up to kKaiserBeta
  double sum = 1;
  double term = 1;
  for (int k = 1; k <= kTerms; ++k) {
    term *= x * x / (4 * k * k);
    sum += term;
  }
  return sum;
}

}  // namespace

ChipPulse::ChipPulse(double cutoff, double nyquist, std::span<const float> shape) {
  constexpr float kSquare[] = {1};
  if (shape.empty()) shape = kSquare;
  // 32 points a cycle at the cutoff keep linear interpolation within 0.5% there.
  points_per_chip_ = kPointsPerGroup * std::max(4, static_cast<int>(std::ceil(cutoff)));
  while (points_per_chip_ % shape.size() != 0) points_per_chip_ += kPointsPerGroup;
  const double transition = 2 * std::clamp(nyquist - cutoff, 0.05 * cutoff, 0.25 * cutoff);
  spread_chips_ = kLengthTimesTransition / transition / 2;

  // The step response, by the midpoint rule.
  std::vector<double> step((2 * reach_chips() + 1) * points_per_chip_);
  for (size_t i = 1; i < step.size(); ++i) {
    const double x_chips = (static_cast<double>(i) - 0.5) / points_per_chip_ - reach_chips();
    const double inside = 1 - std::pow(x_chips / spread_chips_, 2);
    const double window = inside > 0 ? bessel_i0(kKaiserBeta * std::sqrt(inside)) : 0;
    step[i] = step[i - 1] + window * std::sin(2 * std::numbers::pi * cutoff * x_chips) / x_chips;
  }

  const int part_points = points_per_chip_ / static_cast<int>(shape.size());
  double before = 0;
  double slope_energy = 0;
  pulse_.resize(step.size());
  for (int i = 0; i < std::ssize(step); ++i) {
    const auto edge = [&](int part) { return step[std::max(0, i - part * part_points)] / step.back(); };
    double level = 0;
    for (int part = 0; part < std::ssize(shape); ++part) level += shape[part] * (edge(part) - edge(part + 1));
    pulse_[i] = static_cast<float>(level);
    energy_ += level * level / points_per_chip_;
    slope_energy += (level - before) * (level - before) * points_per_chip_;
    before = level;
  }
  rms_slope_ = std::sqrt(slope_energy / energy_);
}

double ChipPulse::peak() const {
  std::vector<double> sums(points_per_chip_);
  for (size_t i = 0; i < pulse_.size(); ++i) sums[i % points_per_chip_] += std::abs(pulse_[i]);
  return std::ranges::max(sums);
}

std::vector<float> ChipPulse::filter(std::span<const float> levels) const {
  const int taps = 2 * reach_chips() + 1;
  std::vector<float> points((levels.size() - taps + 1) * points_per_chip_);
  for (size_t first = 0; first < points.size(); first += kPointsPerGroup) {
    const size_t chip = first / points_per_chip_;
    float sums[kPointsPerGroup] = {};
    for (int tap = 0; tap < taps; ++tap) {
      const float level = levels[chip + taps - 1 - tap];
      const float* shape = &pulse_[tap * points_per_chip_ + first % points_per_chip_];
#pragma GCC unroll 32
      for (int i = 0; i < kPointsPerGroup; ++i) sums[i] += level * shape[i];
    }
    std::ranges::copy(sums, &points[first]);
  }
  return points;
}

}  // namespace navforge::kernels
