#include "navforge/engine/gnss/systems/sbas/ionosphere_grid.hpp"

namespace navforge::gnss::sbas {

constexpr int kIodi = 0;

// RTCA DO-229, table A-14. Every second meridian goes on beyond 55 degrees, and every 18th to 85 north or
// south.
std::vector<int> grid_latitudes_deg(int lon_deg) {
  std::vector<int> lats_deg;
  for (int lat_deg = -85; lat_deg <= 85; lat_deg += 5) {
    const int size_deg = std::abs(lat_deg);
    if (size_deg <= 55 || ((size_deg == 65 || size_deg == 75) && lon_deg % 10 == 0) ||
        (lat_deg == 85 && lon_deg % 90 == 0) || (lat_deg == -85 && (lon_deg - 40) % 90 == 0))
      lats_deg.push_back(lat_deg);
  }
  return lats_deg;
}

IonosphereGrid::IonosphereGrid(const Sky& sky) : sky_(&sky) {
  constexpr double kReachRad = 30 * kRadPerDeg;
  const Geodetic centre = sky.waypoint_at(sky.run_start()).place;
  const Eigen::Vector3d up = ecef_R_enu(centre).col(2);
  for (int number = 0; number < 9; ++number) {
    Band band = {number};
    for (int lon_deg = 40 * number - 180; lon_deg < 40 * number - 140; lon_deg += 5) {
      for (const int lat_deg : grid_latitudes_deg(lon_deg)) {
        const Geodetic point = {static_cast<double>(lat_deg), static_cast<double>(lon_deg), 0};
        const bool is_near = std::abs(lat_deg - centre.lat_deg) * kRadPerDeg < kReachRad &&
                             ecef_R_enu(point).col(2).dot(up) > std::cos(kReachRad);
        band.mask.push_back(is_near ? 1 : 0);
        if (is_near) band.points.push_back(point);
      }
    }
    if (band.points.empty()) continue;
    messages_.emplace_back(bands_.size(), std::nullopt);
    for (int block = 0; block * kDelaysPerMessage < band.points.size(); ++block)
      messages_.emplace_back(bands_.size(), block);
    bands_.push_back(std::move(band));
  }
}

Message IonosphereGrid::message(size_t number, GpsTime time) const {
  constexpr int kGiveOf1M = 3;  // 1.2 m
  const auto& [index, block] = messages_.at(number);
  const Band& band = bands_[index];
  if (!block) return grid_mask(static_cast<int>(bands_.size()), band.number, kIodi, band.mask);
  std::array<GridDelay, kDelaysPerMessage> delays;
  for (size_t i = 0, point = *block * kDelaysPerMessage; i < delays.size() && point < band.points.size();
       ++i, ++point)
    delays[i] = {sky_->vertical_ionosphere_m(time, band.points[point]), kGiveOf1M};
  return grid_delays(band.number, *block, kIodi, delays);
}

}  // namespace navforge::gnss::sbas
