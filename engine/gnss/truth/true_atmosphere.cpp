#include "navforge/engine/gnss/truth/true_atmosphere.hpp"

#include "navforge/engine/gnss/orbits/smooth.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/truth/grid.hpp"

namespace navforge::gnss {

double TecMap::at(double lat_deg, double lon_deg) const {
  const double middle_deg = lon_step_deg * static_cast<double>(tecu.cols() - 1) / 2;
  const double east_deg = middle_deg + std::remainder(lon_deg - first_lon_deg - middle_deg, 360);
  const double row = (lat_deg - first_lat_deg) / lat_step_deg;
  const double value = bilinear(tecu, row, east_deg / lon_step_deg);
  const auto last_row = static_cast<double>(tecu.rows() - 1);
  if (!is_global() || (row >= 0 && row <= last_row)) return value;
  // All longitudes meet at the pole, so the last row turns into its mean.
  const double edge = row < 0 ? 0 : last_row;
  const double beyond_deg = std::abs((row - edge) * lat_step_deg);
  return std::lerp(value, tecu.row(static_cast<Eigen::Index>(edge)).mean(),
                   beyond_deg / (beyond_deg + 90 - std::abs(lat_deg)));
}

double Episode::strength_at(GpsTime time) const {
  const auto risen = [&](GpsTime since) { return smooth_step(seconds_from_ns(time - since) / rise_s); };
  return (from ? risen(*from) : 1) * (to ? 1 - risen(*to) : 1);
}

// A straight ramp, whose two corners are parabolas.
double IonosphereFront::vertical_m(GpsTime time, const Eigen::Vector3d& up) const {
  const double along_m =
      IonosphereShell().base_radius_m * rise_ecef.dot(up) + speed_mps * seconds_from_ns(time - passing);
  const double corner_m = width_m / 20;
  const auto beyond_m = [&](double x_m) {
    return x_m >= corner_m ? x_m : std::pow(std::max(x_m + corner_m, 0.0), 2) / (4 * corner_m);
  };
  return slope * (beyond_m(along_m + width_m / 2) - beyond_m(along_m - width_m / 2));
}

// The shortest waves of electrons are travelling disturbances, which give the usual millimetre or two of
// difference for each kilometre of a baseline.
void TrueAtmosphere::add_typical_errors(uint64_t seed) {
  if (maps.empty()) {
    electrons.emplace(RandomField::Spectrum{.waves = 12,
                                            .longest_s = 86'400,
                                            .shortest_s = 1200,
                                            .slope = 0.75,
                                            .longest_m = 15e6,
                                            .shortest_m = 2e5},
                      seed, "electrons");
  }
  vapour.emplace(RandomField::Spectrum{.waves = 8,
                                       .longest_s = 432'000,
                                       .shortest_s = 7200,
                                       .slope = 0.7,
                                       .longest_m = 4e6,
                                       .shortest_m = 7e4},
                 seed, "vapour");
}

RandomField TrueAtmosphere::storm_patches(uint64_t seed) {
  return {
      {.waves = 8, .longest_s = 21'600, .shortest_s = 5400, .slope = 1, .longest_m = 8e6, .shortest_m = 2e6},
      seed,
      "storm"};
}

// IONEX 1.0, equation 3: each of the two maps is turned to follow the Sun.
double TrueAtmosphere::mapped_tecu(GpsTime time, double lat_deg, double lon_deg) const {
  const auto turned = [&](const Tabulated<TecMap>& map) {
    const double turn_deg =
        map.value.is_global() ? 360 * seconds_from_ns(time - map.time) / kSecondsPerDay : 0;
    return map.value.at(lat_deg, lon_deg + turn_deg);
  };
  const size_t entry = entry_before(maps, time);
  const Tabulated<TecMap>& before = maps[entry];
  const Tabulated<TecMap>& after = maps[entry + 1];
  const double share =
      static_cast<double>(time - before.time) / static_cast<double>(after.time - before.time);
  return std::lerp(turned(before), turned(after), std::clamp(share, 0.0, 1.0));
}

double TrueAtmosphere::added_vertical_m(const Klobuchar& model, GpsTime time,
                                        const Eigen::Vector3d& up) const {
  constexpr double kMetresPerTecu = 40.3e16 / (kGpsL1Hz * kGpsL1Hz);
  constexpr double kElectronsSigma = 0.4;
  constexpr double kStormSigma = 0.5;
  const double lat_deg = std::atan2(up.z(), up.head<2>().norm()) / kRadPerDeg;
  const double lon_deg = std::atan2(up.y(), up.x()) / kRadPerDeg;
  double added_m = maps.empty() ? 0 : kMetresPerTecu * mapped_tecu(time, lat_deg, lon_deg);
  if (electrons)
    added_m += klobuchar_vertical_m(model, time, lat_deg, lon_deg) *
               (electrons->factor_at(time, up, kElectronsSigma) - 1);
  if (storm)
    added_m += storm->episode.strength_at(time) * storm->vertical_m *
               storm->patches.factor_at(time, up, kStormSigma);
  return front ? added_m + front->vertical_m(time, up) : added_m;
}

double TrueAtmosphere::vertical_ionosphere_m(const Klobuchar& model, GpsTime time,
                                             const Geodetic& place) const {
  return (maps.empty() ? klobuchar_delay_m(model, time, place, 0, std::numbers::pi / 2) : 0) +
         added_vertical_m(model, time, ecef_R_enu(place).col(2));
}

double TrueAtmosphere::ionosphere_m(const Klobuchar& model, GpsTime time, const LineOfSight& line) const {
  const IonosphereShell shell = maps.empty() ? IonosphereShell() : maps.front().value.shell;
  const double ratio = shell.base_radius_m / (shell.base_radius_m + shell.height_m);
  const Eigen::Vector3d& sight = line.direction_enu;
  const double cos_zenith = std::sqrt(1 - ratio * ratio * sight.head<2>().squaredNorm());  // at the shell
  const Eigen::Vector3d pierce_enu =
      ratio * Eigen::Vector3d::UnitZ() + (cos_zenith - ratio * sight.z()) * sight;
  const auto vertical_m = [&](const Eigen::Vector3d& up) { return added_vertical_m(model, time, up); };
  return (maps.empty() ? ionosphere_delay_m(model, time, line) : 0) +
         at_any_height_m(vertical_m(ecef_R_enu(line.antenna) * pierce_enu) / cos_zenith, line, vertical_m);
}

double TrueAtmosphere::wet_factor(GpsTime time, const Eigen::Vector3d& place_ecef_m) const {
  constexpr double kVapourSigma = 0.35;
  return vapour ? vapour->factor_at(time, place_ecef_m.normalized(), kVapourSigma) : 1;
}

}  // namespace navforge::gnss
