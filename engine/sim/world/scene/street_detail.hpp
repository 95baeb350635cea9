#pragma once

#include "navforge/engine/sim/world/scene/terrain.hpp"
#include "navforge/engine/sim/world/scene/town.hpp"

namespace navforge::sim {

// A map's streets are bare, and scan matching slides along them. This is what real ones have besides.

/// How much further a line goes where it meets a wall in one of its windows, which are recesses in rows.
double recess_m(const Line& line, const Hit& hit);

/// Parked cars, posts and trees beside the road, clear of it and of the town. They do not depend on the seed.
Town street_furniture(const Terrain& terrain, const Town& town);

}  // namespace navforge::sim
