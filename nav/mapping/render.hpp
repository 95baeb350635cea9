#pragma once

#include "navforge/engine/core/plane/vehicle.hpp"
#include "navforge/nav/mapping/slam.hpp"

namespace navforge::mapping {

bool is_too_large(const Slam& slam, double resolution_m);

/// With no cells, but of the size that holds every pose and return. Throws InputError if that is too great.
OccupancyGrid grid_around(const Slam& slam, double resolution_m);

/// A wall's cells lie behind its surface, so that their faces are where the lidar saw it.
OccupancyGrid rendered(const Slam& slam, double resolution_m, const SurfaceOptions& options);

/// Marks as free the unknown cells under a vehicle and just round it. The map grows if it must.
void clear_footprint(const Pose2& map_T_body, const Vehicle& vehicle, OccupancyGrid& map);

}  // namespace navforge::mapping
