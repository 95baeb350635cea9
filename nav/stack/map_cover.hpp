#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/core/plane/messages.hpp"

namespace navforge::stack {

/// How a scan lies on a map, as shares of its returns.
struct MapCover {
  double beyond = 0;         // end where the map knows nothing
  double through_walls = 0;  // as they do from a wrong pose
};

MapCover map_cover(const OccupancyGrid& map, const Scan& scan, const Pose2& map_T_body);

}  // namespace navforge::stack
