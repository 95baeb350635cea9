#pragma once

#include "navforge/nav/localization/options.hpp"

namespace navforge::mapping {

/// From returns to points with normals.
struct SurfaceOptions {
  double neighbourhood_m = 0.2;    // over which a line is fitted
  double max_gap_m = 1.5;          // a wall seen at a slant has returns far apart
  double max_thickness_m = 0.025;  // of a line, RMS
  double max_across_share = 0.1;   // of the variance, across a line
  double merge_across_m = 0.04;    // returns within both of these are averaged
  double merge_m = 0.15;
};

/// ICP, and the search that starts it where the prior is poor.
struct ScanMatchOptions {
  double point_sigma_m = 0.04;
  double min_scale_m = 0.06;            // of the robust kernel, which shrinks to this
  double pairing_reach_m = 0.2;         // beyond two kernel scales
  double min_normal_cosine = 0.7;       // between the points of a pair
  double point_to_point_weight = 0.25;  // of a pair that is not on a line
  double converged_m = 5e-4;
  PoseSpread min_sigma = {0.005, 0.001};  // of a match, however many its points
  size_t min_search_points = 15;
  int max_iterations = 30;
  double spurious_share = 0.005;  // of the information, which noise in the normals adds along a corridor
  double search_step_m = 0.1;
  double search_range_m = 20;
  size_t max_search_points = 150;
};

/// Learning the odometer's scale and noise.
struct OdometryModelOptions {
  localization::MotionNoise noise;   // the nominal one
  double min_variance_share = 0.25;  // of the nominal variance
  double min_scale = 0.8;
  double max_scale = 1.25;
  double max_chi2 = 25;          // of one step
  double max_error_share = 0.3;  // of a step that teaches the scale
};

/// The drift between two keyframes, and so the search's window, grows with their distance along the graph.
struct LoopClosureOptions {
  size_t recent_keyframes = 20;  // which are not loop candidates
  double drift_m = 0.4;
  double drift_m_per_m = 0.03;
  double drift_rad = 0.08;
  double drift_rad_per_m = 0.0015;
  double max_distance_m = 330;   // beyond which the window grows no more
  double view_m_per_rad = 0.7;   // what a turn adds to the distance between two views
  double candidate_range_m = 3;  // beyond half the drift
  double min_loop_m = 6;         // along the graph, beyond twice the straight distance
  double min_search_score = 0.5;
  double ambiguity_margin = 0.06;  // a second place within it of the best refuses the loop
  double min_score = 0.56;
  double match_reach_m = 0.15;
  double min_overlap = 0.5;
  double min_weakest_share = 0.02;                  // of the information, which refuses a corridor
  PoseSpread small_correction = {0.4, 0.06};        // a larger one must be found twice
  PoseSpread confirm_within = {0.25, 0.04};         // within which the two must agree
  PoseSpread negligible_correction = {0.05, 0.01};  // which needs no optimisation
  double max_added_cost = 60;                       // to the graph, or the loop is false
  double same_view_m = 1;
  int enough_views = 12;        // make a keyframe redundant; a pass leaves about four
  size_t live_keyframes = 200;  // after which a redundant one is retired
};

/// The matches between neighbours that Mapper::refine() adds.
struct RefinementOptions {
  double range_m = 4;
  size_t max_neighbours = 8;
  double match_reach_m = 0.12;
  double min_overlap = 0.3;
  PoseSpread max_shift = {0.25, 0.06};                                 // from where the graph has it
  Eigen::Vector3d prior_information = Eigen::Vector3d(100, 100, 400);  // of x, y and yaw
};

struct PoseGraphOptions {
  double robust_sigmas = 3;  // where the losses leave the quadratic
  int max_iterations = 30;
  double min_cost_decrease = 0.01;
};

/// Keyframes, and the match of each with those just before it.
struct SlamOptions {
  PoseSpread keyframe_spacing = {0.4, 0.2};
  size_t submap_keyframes = 10;
  double match_reach_m = 0.3;
  double good_overlap = 0.7;  // below it a search looks for a better match
  double search_reach_m = 0.6;
  double search_reach_rad = 0.6;
  double min_search_score = 0.35;
  double searched_match_reach_m = 0.15;
  double min_overlap_gain = 0.1;  // by which a searched match must be better
  double min_overlap = 0.2;       // of a match that is used
  double min_overlapping_points = 10;
  double learning_overlap = 0.5;  // of a match that teaches the odometry model
  double learning_weakest_share = 0.05;
  double matched_yaw_variance_ratio = 50;  // by which odometry is distrusted where the lidar sees
  double skid_chi2 = 16;
  int refinement_rounds = 2;
  SurfaceOptions surface;
  ScanMatchOptions matcher;
  OdometryModelOptions odometry;
  LoopClosureOptions loops;
  RefinementOptions refinement;
  PoseGraphOptions graph;
};

struct LandmarkOptions {
  size_t min_rays = 3;
  size_t max_trials = 12;
  double max_sigma_m = 0.05;      // of a landmark that is kept
  double max_sigma_share = 0.01;  // or of its range, if that is more
  double inlier_m = 0.03;
  double inlier_sigmas = 3;
  double yaw_sigma_rad = 0.002;            // of the solved poses
  PoseSpread frame_spacing = {0.15, 0.2};  // between the frames that are kept
  // In the graph.
  size_t run_keyframes = 25;      // whose sightings of a landmark share a point
  double first_sigma_rad = 0.01;  // of the odometry within a run
  double max_first_sigma_m = 5;   // of a run's point
  double climb_sigma_m = 0.02;    // from one keyframe to the next
  double lean_step_sigma_rad = 0.01;
  double lean_sigma_rad = 0.1;
  double level_noises = 2;  // of a sighting; an RMS lean below it counts as none
  double wrong_match_rad = 0.1;
  std::array<double, 2> tie_sigmas_m = {1, 0.01};
  size_t max_features = 48;  // of a keyframe
};

/// GPS fixes.
struct FixOptions {
  double correlation_s = 5;  // fixes within it share the weight of one
  double min_period_s = 0.19;
  double min_sigma_m = 0.02;
};

}  // namespace navforge::mapping
