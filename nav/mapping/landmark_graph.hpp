#pragma once

#include "navforge/nav/mapping/pose_graph.hpp"
#include "navforge/nav/mapping/triangulate.hpp"

namespace navforge::mapping {

/// A landmark as the camera saw it, in the frame of a node.
struct LandmarkSighting {
  size_t node = 0;
  int32_t id = 0;
  Ray ray;
};

struct LandmarkSolution {
  std::vector<Lean> leans;  // of the nodes; empty if nothing was solved
  size_t loops = 0;         // landmarks that were seen again after a gap
};

/// Solves the graph again, by Ceres, with a point for each landmark and a direction for each sighting. The
/// sightings are in order of node, and `noise_rad` is each one's error.
LandmarkSolution solve_with_landmarks(PoseGraph& graph, std::span<const LandmarkSighting> sightings,
                                      double noise_rad, const LandmarkOptions& options);

}  // namespace navforge::mapping
