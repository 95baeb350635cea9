#pragma once

#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"

namespace navforge::sim {

/// The arena's own landmarks, stood on the trajectory's ground, and those that keep enough in each camera's
/// view.
std::vector<Landmark> place_landmarks(const ScenarioConfig& config, const Location& root, const Stage& stage);

}  // namespace navforge::sim
