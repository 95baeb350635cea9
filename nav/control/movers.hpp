#pragma once

#include "navforge/nav/control/deskewed_scan.hpp"

namespace navforge::control {

/// A place that is taken, or will be, for a time counted from the last scan.
struct Hazard {
  enum class Kind {
    kStill,
    kLane,     // where a mover will be if it goes on
    kPadding,  // round a lane: plans avoid it, but the car does not stop for it
    kBeat,     // where a walker paces, or something creeps
    kRetreat,  // where a walker would be if they turned back: the car stops for it, but plans ignore it
  };

  Eigen::Vector2d place_m;
  double from_s = 0;
  double to_s = INFINITY;
  Eigen::Vector2d velocity_mps = Eigen::Vector2d::Zero();
  Kind kind = Kind::kStill;
  bool is_edge = false;  // of a lane, beyond the width that has been seen
};

/// The things that move, each followed from scan to scan and for a while after it is lost from view. One that
/// has turned back is pacing, and all of its beat then counts as taken.
class Movers {
 public:
  Movers(const Geometry& geometry, const ObstacleOptions& options) : geometry_(geometry), options_(options) {}

  /// Of the scan's clusters, it takes those that move.
  void add(std::span<const Cluster> clusters, const DeskewedScan& scan);
  void forget() { all_.clear(); }
  void list_hazards(std::vector<Hazard>& hazards) const;

 private:
  struct Mover {
    Eigen::Vector2d centre_m;
    Eigen::Vector2d velocity_mps;
    std::vector<Eigen::Vector2d> outline_m;  // about its centre
    int64_t seen_ns;
    std::vector<Eigen::Vector2d> trail_m;  // of its centre
    std::optional<Eigen::Vector2d> way;    // in which it has clearly gone
    int turns = 0;
    double pace_mps = 0;  // its fastest walk

    bool paces() const { return turns > 0; }
  };

  void follow(Mover& mover, const Cluster& cluster) const;
  void add_lane(const Mover& mover, std::vector<Hazard>& hazards) const;
  void add_beat(const Mover& mover, std::vector<Hazard>& hazards) const;

  Geometry geometry_;
  ObstacleOptions options_;
  std::vector<Mover> all_;
  int64_t t_ns_ = 0;
};

}  // namespace navforge::control
