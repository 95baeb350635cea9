#include "navforge/engine/sim/world/street_paths.hpp"

#include <complex>

#include "navforge/engine/sim/world/scene/diffraction.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"
#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {
namespace {

// Rayleigh fading of unit power, as a sum of waves in space. It belongs to the wall, so the seed is left out.
// A facade's relief is some metres across, and the satellite's motion slides it past a standing antenna.
std::complex<double> diffuse_field(int64_t wall, const Line& sight, gnss::SatelliteId satellite,
                                   double carrier_hz) {
  constexpr int kWaves = 6;
  constexpr double kMostRadPerM = 0.7;
  constexpr double kLeverM = 300;
  constexpr kernels::RandomStream kStream = kernels::named_stream(0, "walls/diffuse");
  const uint64_t key =
      static_cast<uint64_t>(wall) * 0x9E3779B97F4A7C15 + static_cast<uint64_t>(carrier_hz) * 4096 +
      uint64_t{512} * static_cast<uint64_t>(satellite.system) + static_cast<uint64_t>(satellite.prn) * kWaves;
  std::complex<double> sum;
  for (int wave = 0; wave < kWaves; ++wave) {
    const philox4x32_ctr_t words = kernels::random_words(kStream, key + wave);
    const Eigen::Vector3d rad_per_m =
        kMostRadPerM * (Eigen::Array3d(words.v[0], words.v[1], words.v[2]) * 0x1p-31 - 1);
    sum += std::polar(1.0, rad_per_m.dot(sight.at_m(kLeverM)) + 2 * std::numbers::pi * words.v[3] * 0x1p-32);
  }
  return sum / std::sqrt(kWaves);
}

}  // namespace

double left_power_gain(const Site& site, const AntennaPose& at, const Eigen::Vector3d& arrival_ecef) {
  const double sin_elevation = std::max(0.0, site.ecef_R_antenna(at).col(2).dot(arrival_ecef));
  return std::pow(10, -site.antenna.lhcp_rejection_db * sin_elevation / 10);
}

StreetPaths find_street_paths(const Site& site, const AntennaPose& at,
                              const Eigen::Vector3d& satellite_ecef_m, gnss::SatelliteId satellite,
                              double carrier_hz) {
  const Surroundings& around = *site.surroundings;
  const Line sight = {around.map.position_m(at.ecef_m),
                      around.map.map_R_ecef() * (satellite_ecef_m - at.ecef_m).normalized()};
  if (around.town.contains(sight.from_m)) return {kFarFromEdge};
  const std::vector<Building> movers = around.movers_at(at.t_ns);
  StreetPaths paths = {fresnel_parameter(around.town, movers, sight, kSpeedOfLightMps / carrier_hz)};
  if (around.most_reflections == 0) return paths;

  const auto amplitude_of = [&](const Reflection& path) {
    return path.reflector->amplitude(path.normal.dot(sight.direction), carrier_hz,
                                     left_power_gain(site, at, around.map.ecef_R_map() * path.arrival));
  };
  for (const Reflection& path :
       find_reflections(around.town, movers, sight, around.most_reflections, amplitude_of)) {
    const double diffuse = path.scattered_share ? 1 : path.reflector->diffuse_share();
    std::complex<double> fade = std::sqrt(1 - diffuse);
    if (diffuse > 0) fade += std::sqrt(diffuse) * diffuse_field(path.id, sight, satellite, carrier_hz);
    paths.walls.push_back(
        {path, std::min(1.0, path.amplitude * std::abs(fade)), -std::arg(fade) / (2 * std::numbers::pi)});
  }
  return paths;
}

}  // namespace navforge::sim
