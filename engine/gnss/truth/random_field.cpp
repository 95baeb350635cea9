#include "navforge/engine/gnss/truth/random_field.hpp"

#include <random>

#include "navforge/engine/gnss/orbits/line_of_sight.hpp"

namespace navforge::gnss {

// The standard fixes the engine's numbers but not those of its distributions, so none is used.
RandomField::RandomField(const Spectrum& spectrum, uint64_t seed, std::string_view name) {
  constexpr double kTurnRad = 2 * std::numbers::pi;
  std::vector<uint32_t> key(name.begin(), name.end());
  key.insert(key.end(), {static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)});
  std::seed_seq sequence(key.begin(), key.end());
  std::mt19937 random(sequence);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) * 0x1p-32; };

  double variance = 0;
  for (int i = 0; i < spectrum.waves; ++i) {
    const double share = (i + uniform()) / spectrum.waves;
    const double shrink = std::pow(spectrum.shortest_s / spectrum.longest_s, share);
    Wave wave = {std::pow(shrink, spectrum.slope), ns_from_seconds(spectrum.longest_s * shrink),
                 kTurnRad * uniform(), Eigen::Vector3d::Zero()};
    if (spectrum.longest_m > 0) {
      const double wavelength_m =
          spectrum.longest_m * std::pow(spectrum.shortest_m / spectrum.longest_m, share);
      const double lat_deg = std::asin(2 * uniform() - 1) / kRadPerDeg;
      wave.rad_per_radius = kTurnRad * StretchedLine::kEarthRadiusM / wavelength_m *
                            ecef_R_enu({lat_deg, 360 * uniform()}).col(2);
    }
    variance += wave.amplitude * wave.amplitude / 2;
    waves_.push_back(wave);
  }
  for (Wave& wave : waves_) wave.amplitude /= std::sqrt(variance);
}

double RandomField::at(GpsTime time, const Eigen::Vector3d& up) const {
  double sum = 0;
  for (const Wave& wave : waves_) {
    const double cycles = static_cast<double>(time.ns % wave.period_ns) / static_cast<double>(wave.period_ns);
    sum += wave.amplitude *
           std::sin(2 * std::numbers::pi * cycles + wave.phase_rad + wave.rad_per_radius.dot(up));
  }
  return sum;
}

}  // namespace navforge::gnss
