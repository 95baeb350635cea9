#pragma once

#include "navforge/engine/core/plane/grid.hpp"

namespace navforge::mapping {

/// `known`, with what it lacks taken from `seen`. It grows to hold both, and doubles its cells' size where
/// there would be too many for a map file.
OccupancyGrid merged(const OccupancyGrid& known, const OccupancyGrid& seen);

}  // namespace navforge::mapping
