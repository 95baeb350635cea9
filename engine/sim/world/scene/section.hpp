#pragma once

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/sim/world/scene/town.hpp"

namespace navforge::sim {

/// Marks where the town cuts the map's plane, or has a building below `roof_m`. The map is not turned.
void draw_section(const Town& town, double roof_m, OccupancyGrid& map);

}  // namespace navforge::sim
