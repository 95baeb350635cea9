#pragma once

#include "navforge/nav/mapping/landmark_graph.hpp"
#include "navforge/nav/mapping/loop_closure.hpp"
#include "navforge/nav/mapping/odometry_model.hpp"

namespace navforge::mapping {

/// The keyframes, and the graph that places them.
class Slam {
 public:
  explicit Slam(const SlamOptions& options)
      : options_(options), graph_{.options = options.graph}, odometry_(options.odometry), loops_(options) {}

  /// If that is not known, priors may move the map.
  void start(const Pose2& map_T_odom, bool is_known);

  /// Whether the vehicle has moved enough for another keyframe.
  bool wants(const Stamp& stamp) const;
  void add(const Stamp& stamp, std::vector<Beam> beams);
  /// The prior's point is in the frame that the body has at the stamp. There must be a keyframe.
  void add(const Stamp& stamp, PoseGraph::PositionPrior prior);
  /// A keyframe with no scan, which only the odometry ties to the one before.
  void add(const Stamp& stamp);
  void refine();
  /// After `refine`.
  void refine_with(std::span<const LandmarkSighting> sightings, double noise_rad,
                   const LandmarkOptions& options);
  /// What a keyframe with no scan draws on the map.
  void set_beams(size_t keyframe, std::vector<Beam> beams) { keyframes_[keyframe].beams = std::move(beams); }

  /// By odometry from the keyframes before and after.
  Pose2 map_T_body(const Stamp& stamp) const;
  /// Level, unless landmarks have shown otherwise.
  Lean lean_at(int64_t t_ns) const;

  std::span<const Keyframe> keyframes() const { return keyframes_; }
  const PoseGraph& graph() const { return graph_; }
  size_t loop_count() const { return loop_count_ + with_landmarks_.loops; }

 private:
  Constraint odometry_constraint(size_t to) const;
  ScanMatch match_to_submap(const Constraint& by_odometry) const;
  size_t keyframe_before(int64_t t_ns) const;
  void fit_priors();
  PoseGraph dense_graph() const;

  SlamOptions options_;
  Pose2 map_T_odom_;
  std::vector<Keyframe> keyframes_;
  PoseGraph graph_;
  std::vector<size_t> odometry_edges_;
  OdometryModel odometry_;
  LoopCloser loops_;
  size_t loop_count_ = 0;
  LandmarkSolution with_landmarks_;
  std::vector<PoseGraph::Edge> neighbour_edges_;  // of the last refinement
  size_t fitted_priors_ = 0;
};

}  // namespace navforge::mapping
