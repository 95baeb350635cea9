#include "navforge/engine/sim/world/antenna_pattern.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::sim {
namespace {

struct Bracket {
  size_t before;
  size_t after;
  double share;  // of the way from one to the other
};

Bracket bracket_around(const std::vector<double>& azimuths_deg, double azimuth_deg) {
  const size_t count = azimuths_deg.size();
  const size_t passed = std::ranges::upper_bound(azimuths_deg, azimuth_deg) - azimuths_deg.begin();
  const size_t before = (passed + count - 1) % count;
  const size_t after = passed % count;
  const double from_deg = azimuths_deg[before] - (passed == 0 ? 360 : 0);
  const double to_deg = azimuths_deg[after] + (passed == count ? 360 : 0);
  return {before, after, to_deg > from_deg ? (azimuth_deg - from_deg) / (to_deg - from_deg) : 0};
}

}  // namespace

Bearing bearing_of(const Eigen::Vector3d& direction) {
  const double azimuth_deg = std::atan2(-direction.y(), direction.x()) / kRadPerDeg;
  return {azimuth_deg + (azimuth_deg < 0 ? 360 : 0),
          std::atan2(direction.z(), direction.head<2>().norm()) / kRadPerDeg};
}

Eigen::Vector3d enu_direction(const Bearing& bearing) {
  const double azimuth_rad = bearing.azimuth_deg * kRadPerDeg;
  const double elevation_rad = bearing.elevation_deg * kRadPerDeg;
  return {std::sin(azimuth_rad) * std::cos(elevation_rad), std::cos(azimuth_rad) * std::cos(elevation_rad),
          std::sin(elevation_rad)};
}

double Profile::at(double where) const {
  const size_t after = std::ranges::upper_bound(x, where) - x.begin();
  if (after == 0) return y.front();
  if (after == x.size()) return y.back();
  return std::lerp(y[after - 1], y[after], (where - x[after - 1]) / (x[after] - x[after - 1]));
}

double Profile::around(double azimuth_deg) const {
  const Bracket found = bracket_around(x, azimuth_deg);
  return std::lerp(y[found.before], y[found.after], found.share);
}

AntennaPattern AntennaPattern::isotropic() { return {{0}, {Profile{{0}, {0}}}}; }

AntennaPattern AntennaPattern::patch() {
  Profile cut;
  for (int elevation_deg = -90; elevation_deg <= 90; ++elevation_deg) {
    cut.x.push_back(elevation_deg);
    cut.y.push_back(-10 * std::pow(1 - std::sin(elevation_deg * kRadPerDeg), 2));
  }
  return {{0}, {cut}};
}

double AntennaPattern::gain_db(const Eigen::Vector3d& direction_antenna) const {
  const Bearing bearing = bearing_of(direction_antenna);
  const Bracket found = bracket_around(azimuths_deg, bearing.azimuth_deg);
  return std::lerp(cuts[found.before].at(bearing.elevation_deg), cuts[found.after].at(bearing.elevation_deg),
                   found.share);
}

double AntennaPattern::phase_deg(const Eigen::Vector3d& direction_antenna) const {
  const Bearing bearing = bearing_of(direction_antenna);
  const Bracket found = bracket_around(azimuths_deg, bearing.azimuth_deg);
  return std::lerp(phase_cuts[found.before].at(bearing.elevation_deg),
                   phase_cuts[found.after].at(bearing.elevation_deg), found.share);
}

double AntennaPattern::least_gain_db(double elevation_deg) const {
  double least_db = 0;
  for (const Profile& cut : cuts) {
    least_db = std::min(least_db, cut.at(elevation_deg));
    for (size_t i = 0; i < cut.x.size(); ++i) {
      if (cut.x[i] >= elevation_deg) least_db = std::min(least_db, cut.y[i]);
    }
  }
  return least_db;
}

}  // namespace navforge::sim
