#pragma once

#include <span>
#include <vector>

#include "navforge/engine/core/plane/map_frame.hpp"

namespace navforge::sim {

/// A footprint's corner has no height, so it is taken at the origin's.
inline Eigen::Vector3d corner_on_map_m(const Geodetic& corner, const MapFrame& map, double origin_height_m) {
  return map.position_m(ecef_from_geodetic({corner.lat_deg, corner.lon_deg, origin_height_m}));
}

inline std::vector<Eigen::Vector2d> ring_on_map_m(std::span<const Geodetic> ring, const MapFrame& map,
                                                  double origin_height_m) {
  std::vector<Eigen::Vector2d> corners_m;
  corners_m.reserve(ring.size());
  for (const Geodetic& corner : ring)
    corners_m.emplace_back(corner_on_map_m(corner, map, origin_height_m).head<2>());
  return corners_m;
}

}  // namespace navforge::sim
