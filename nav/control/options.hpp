#pragma once

#include <optional>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/nav/planning/limits.hpp"
#include "navforge/nav/planning/path.hpp"

namespace navforge::control {

using planning::Geometry, planning::MotionLimits, planning::PathPoint;

inline constexpr int64_t kControlPeriodNs = 20'000'000;

/// The model-predictive controller. Errors decay over the scale
///
///   L = scale_wheelbases wheelbase + speed (scale_slew_share lock / rate + lag + scale_time_s)
struct SteeringOptions {
  double scale_wheelbases = 0.7;
  double scale_slew_share = 0.4;
  double scale_time_s = 0.08;
  size_t stages = 24;
  double horizon_scales = 3.5;  // the length of the horizon, in L
  double heading_weight = 1.5;
  double steering_rate_weight = 0.03;
  double terminal_weight = 2;    // of the errors where the car stops
  int saturation_rounds = 2;     // of fixing saturated inputs and solving again
  double heading_lever_m = 1.5;  // at a stop, a heading error counts as its offset this far away
};

/// The speed along a path.
struct PathTrackerOptions {
  double drift_time_s = 0.2;  // over which the lateral error is extrapolated
  double stop_tolerance_m = 0.004;
  double drift_speed_share = 1.5;  // the share of the planned speed is this, less drift / gap
  double min_speed_share = 0.3;
  double approach_periods = 5;  // the time constant of the last approach, in control periods
  double start_steering_error_rad = 2 * kRadPerDeg;  // within which the car may move off
  SteeringOptions steering;
};

/// The model that makes up for the delay, and its estimate of the steering's trim.
struct PredictorOptions {
  int64_t step_ns = 10'000'000;
  double trim_min_speed_mps = 0.1;
  double trim_distance_m = 5;  // the trim moves by the error in heading over this
  double max_trim_rad = 0.1;
};

/// Finding and tracking what the map lacks.
struct ObstacleOptions {
  double wall_tolerance_m = 0.03;    // beyond the margin, within which a return is a mapped wall's
  double wall_tolerance_rad = 0.02;  // the same, for each metre of range
  double cluster_gap_beams = 3;      // beyond the comfortable gap, which parts two clusters
  double clearing_depth_m = 0.08;    // by which a beam must pass a point to clear it
  double clearing_range_ratio = 1.01;
  double clearing_width_m = 0.02;            // on each side of the point
  int64_t velocity_window_ns = 400'000'000;  // over which motion is measured
  double min_speed_mps = 0.2;                // of what counts as moving
  double max_speed_mps = 2;                  // for association between scans
  double max_speed_half_lengths_per_s = 14;  // of the car, added to that
  double velocity_filter_per_s = 4;
  double memory_ranges = 20;  // what is further than this many look-ahead ranges is forgotten
  double least_range_m = 12;  // a small car, too, must see a walker coming
  double prediction_s = 8;
  double retreat_s = 6;
  double walking_mps = 2;          // below which a mover may turn back at any moment
  double least_half_size_m = 0.4;  // of a walker, about the middle of what is seen of them
  double least_fast_half_size_m = 1.2;
  double mover_gate_m = 1;  // within which a cluster is the same mover
  double trail_step_m = 0.25;
  size_t course_points = 8;
  double course_cosine = 0.94;
  size_t trail_points = 80;
  int64_t mover_memory_ns = 1'500'000'000;
  int64_t unseen_memory_ns = 8 * kNsPerSecond;  // of one that is outside the field of view
  int64_t beat_memory_ns = 20 * kNsPerSecond;
  double creep_mps = 0.4;     // twice min_speed_mps, since near that a mover is tracked only now and then
  double sure_creep_m = 0.3;  // a shift that counts at any range, where a false one costs only a wider berth
  int64_t creep_window_ns = 3 * kNsPerSecond;
  int64_t creep_period_ns = 200'000'000;
  int64_t creep_memory_ns = kNsPerSecond;
  double creep_prediction_s = 6;
  size_t kept_views = 200;  // of the ground, a quarter of the car's length or view_step_rad apart
  double view_step_rad = 0.15;

  /// Of a return's place, for noise in the range, and errors in position and heading.
  double tolerance_m(double range_m) const { return wall_tolerance_m + wall_tolerance_rad * range_m; }
};

/// When an obstacle is in the way.
struct ConflictOptions {
  double gap_share = 0.6;           // of the planned gap, which an obstacle must leave
  double oncoming_cosine = 0.7;     // of the angle within which a mover comes the other way
  double near_gap_share = 0.7;      // of the present gap to what is already near, which must be kept
  double detour_speed_share = 0.4;  // of its highest speed, on which a detour may count
  double least_room_m = 0.8;        // to leave a lane, as a walker's is no narrower for a small car
  double time_margin_s = 1.5;       // before and after a mover crosses
};

struct PilotOptions {
  double max_speed_mps = 3;
  double command_delay_s = 0;            // from step()'s t_ns until the vehicle starts to obey
  double patience_s = 10;                // how long it waits at a blocked road
  double reaction_s = 0.3;               // to an obstacle, on top of the delay and the lag
  double guard_reaction_s = 0.15;        // the same for the guard on manual driving, which does not track
  double guard_slip_share = 0.2;         // of the grip, above which it does not trust the steering
  std::optional<double> corridor_m;      // how far it may leave a route
  double corridor_lengths = 3;           // of the car, in its place
  double least_corridor_m = 2.5;         // of that, as a walker is no smaller beside a small car
  bool enters_unknown = false;           // where a map's free cells give no way
  double emergency_braking_share = 0.9;  // of the limit
  double look_ahead_lengths = 12;        // of the car, beyond the stopping distance
  double goal_tolerance_m = 0.15;
  double goal_tolerance_rad = 5 * kRadPerDeg;
  double correction_share = 0.5;  // of those, above which a miss is corrected; the rest is for pose error
  int max_corrections = 4;
  double approach_wheelbases = 1.5;   // that it draws back for one
  double max_lateral_error_gaps = 3;  // in comfortable gaps; beyond it the car stops and plans again
  double max_heading_error_rad = 0.6;
  double min_gap_share = 0.2;           // likewise, of the planned gap
  int64_t yield_ns = 3 * kNsPerSecond;  // before it tries to go round what is crossing
  double passing_speed_share = 0.25;    // of its own highest speed, below which it passes a mover that leads
  double overtaken_speed_share = 0.6;   // the same, to go on with a pass that it has begun
  int64_t passing_patiences = 3;        // for which it waits for what is on its way past
  int64_t settling_ns = 600'000'000;    // before it goes round something new, which may turn out to move
  int64_t detour_period_ns = kNsPerSecond / 5;
  int64_t failed_detour_period_ns = kNsPerSecond;
  double progress_radii = 3;  // it must move this far in patience_s and the time to creep stall_radii
  double stall_radii = 25;
  planning::PlannerOptions planner;
  PredictorOptions predictor;
  PathTrackerOptions tracker;
  ObstacleOptions obstacles;
  ConflictOptions conflicts;
};

}  // namespace navforge::control
