#pragma once

#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"

namespace navforge::sim {

/// Gives the arena its scenery, and the stage its surroundings, which stay null under an open sky. The stage
/// has its trajectory and its sky.
void build_surroundings(const ScenarioConfig& config, const Location& root, Stage& stage, Arena& arena);

}  // namespace navforge::sim
