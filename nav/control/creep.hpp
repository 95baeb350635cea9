#pragma once

#include <deque>

#include "navforge/nav/control/movers.hpp"

namespace navforge::control {

/// What moves too slowly to be tracked as a mover. It shows as returns where beams passed some seconds ago,
/// and the ground that these will cover next counts as taken.
class Creep {
 public:
  Creep(const Geometry& geometry, const ObstacleOptions& options) : geometry_(geometry), options_(options) {}

  void add(std::span<const Cluster> clusters, const DeskewedScan& scan);
  void forget() {
    scans_.clear();
    places_m_.clear();
  }
  void list_hazards(std::vector<Hazard>& hazards) const;

 private:
  void predict(const Cluster& cluster, int64_t t_ns);

  Geometry geometry_;
  ObstacleOptions options_;
  std::deque<DeskewedScan> scans_;                            // a few, oldest first
  std::deque<std::pair<int64_t, Eigen::Vector2d>> places_m_;  // each with the time of its prediction
};

}  // namespace navforge::control
