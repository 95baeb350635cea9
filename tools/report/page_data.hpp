#pragma once

#include <Eigen/Geometry>
#include <nlohmann/json.hpp>

#include "navforge/engine/core/plane/grid.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"

namespace navforge::report {

using score::Json;

/// What page/sections.js draws, besides the figures of report.json. Its size does not grow with the run's
/// duration.
Json page_data(const score::Run& run, const score::Assessment& assessment);

/// The scenario's buildings, or in a large town those nearest to the track.
evaluation::Line building_outlines(const score::Run& run, const evaluation::Line& track);

/// The part of a map that lies around what is drawn on it, for page/figure.js. Cells smaller than a pixel are
/// merged, and a wall among them wins.
nlohmann::ordered_json floor_plan_data(const OccupancyGrid& grid, const Eigen::AlignedBox2d& drawn_m);

}  // namespace navforge::report
