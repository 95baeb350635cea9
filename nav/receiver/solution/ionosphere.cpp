#include "navforge/nav/receiver/solution/ionosphere.hpp"

#include <algorithm>

namespace navforge::receiver {
namespace {

// IS-GPS-200, figure 20-4.
double obliquity_at(double elevation_deg) {
  return 1 + 16 * std::pow(0.53 - std::max(elevation_deg, 0.0) / 180, 3);
}

}  // namespace

// Klobuchar's model is off by about half, and by much the same share for all satellites. The residuals of one
// frequency hardly show that, and it moves the height.
SlantDelay IonosphereModel::along(const gnss::LineOfSight& line, GpsTime time,
                                  const Broadcasts& broadcasts) const {
  constexpr double kOwnShare = 0.2;
  constexpr double kSharedShare = 0.45;
  std::optional<Augmentation::Ionosphere> grid;
  for (const auto& [sender, augmentation] : broadcasts.augmentations) {
    if (!grid && corrects_) grid = augmentation.ionosphere(line, broadcasts.sampled_ns);
  }
  SlantDelay slant;
  if (grid) {
    slant = {grid->delay_m, grid->sigma_m, grid->sigma_m};
  } else if (corrects_ && broadcasts.klobuchar.alpha != std::array<double, 4>{}) {
    // Real satellites never send four zeros. A simulator with no ionosphere does.
    const double delay_m = gnss::ionosphere_delay_m(broadcasts.klobuchar, time, line);
    slant = {delay_m, kOwnShare * delay_m, kSharedShare * delay_m};
  }
  const double shown_m = vertical_sigma_m_ * obliquity_at(line.elevation_rad / kRadPerDeg);
  return {slant.delay_m, std::max(slant.sigma_m, shown_m), std::max(slant.shared_sigma_m, shown_m)};
}

// The front ends' delays hide the mean of the errors, so only their scatter shows. For an error that is the
// same straight up everywhere, that scatter is about a third of it.
bool IonosphereModel::check(int64_t t_ns, std::span<Measurement* const> measurements) {
  constexpr double kRemembersS = 30;
  struct Pair {
    double error_m;
    double noise_m2;
    double obliquity;
  };
  std::map<std::tuple<gnss::System, double, double>, std::vector<Pair>> groups;
  std::map<gnss::SatelliteId, std::vector<const Measurement*>> satellites;
  for (const Measurement* one : measurements) {
    if (one->transmitter->delay_sigma_m == 0) satellites[one->satellite].push_back(one);
  }
  for (const auto& [satellite, signals] : satellites) {
    const auto [low, high] = std::ranges::minmax(signals, {}, &Measurement::carrier_hz);
    const double spread = low->ionosphere_scale() - high->ionosphere_scale();
    if (spread < 0.3) continue;
    const auto corrected_m = [](const Measurement* one) {
      return one->pseudorange_m + one->transmitter->clock_m - one->atmosphere_m;
    };
    groups[{satellite.system, low->signal->centre_hz, high->signal->centre_hz}].push_back(
        {(corrected_m(low) - corrected_m(high)) / spread,
         std::pow(std::hypot(low->pseudorange_sigma_m, high->pseudorange_sigma_m) / spread, 2),
         obliquity_at(low->elevation_deg)});
  }
  double excess_m2 = 0;
  double weight = 0;
  for (const auto& [key, pairs] : groups) {
    const auto count = static_cast<double>(pairs.size());
    double mean_m = 0;
    for (const Pair& pair : pairs) mean_m += pair.error_m / count;
    for (const Pair& pair : pairs) {
      excess_m2 += std::pow(pair.error_m - mean_m, 2) - 2 * pair.noise_m2 * (1 - 1 / count);
      weight += pair.obliquity * pair.obliquity * (1 - 1 / count);
    }
  }
  if (weight == 0) return false;
  const double before_m =
      vertical_sigma_m_ * std::exp(-std::abs(seconds_from_ns(t_ns - checked_ns_)) / kRemembersS);
  vertical_sigma_m_ = std::max(before_m, 3 * std::sqrt(std::max(excess_m2, 0.0) / weight));
  checked_ns_ = t_ns;
  return vertical_sigma_m_ > 1.2 * before_m;
}

}  // namespace navforge::receiver
