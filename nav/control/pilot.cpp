#include "navforge/nav/control/pilot.hpp"

#include <utility>

#include "navforge/nav/planning/smoother.hpp"
#include "navforge/nav/planning/speed_profile.hpp"

namespace navforge::control {
namespace {

// With its unknown cells free, and a border across which the walls' distances can grow.
OccupancyGrid opened(const OccupancyGrid& map, double border_m) {
  const Eigen::Array2i border =
      Eigen::Array2i::Constant(static_cast<int>(std::min(500.0, border_m / map.resolution_m)) + 1);
  OccupancyGrid wider = map.widened(border, border, Occupancy::kFree);
  std::ranges::replace(wider.cells, Occupancy::kUnknown, Occupancy::kFree);
  return wider;
}

}  // namespace

Pilot::Pilot(const OccupancyGrid& map, const Vehicle& vehicle, const PilotOptions& options)
    : options_(options),
      limits_(vehicle, options.max_speed_mps, options.planner.limits),
      space_(map, vehicle, options.planner),
      predictor_(vehicle, options.command_delay_s, options.predictor),
      tracker_(vehicle, limits_, options.tracker),
      obstacles_(
          space_,
          options.look_ahead_lengths * vehicle.length_m() + limits_.stopping_m(limits_.forward_mps) +
              limits_.forward_mps * (options.command_delay_s + vehicle.speed_lag_s + options.reaction_s),
          options.obstacles) {
  if (!options.enters_unknown || std::ranges::count(map.cells, Occupancy::kUnknown) == 0) return;
  other_space_.emplace(opened(map, 4 * geometry_.turn_radius_m + vehicle.length_m()), vehicle,
                       options.planner, planning::Beyond::kFree);
}

void Pilot::swap_spaces() {
  std::swap(space_, *other_space_);
  is_in_unknown_ = !is_in_unknown_;
}

void Pilot::start(Task task) {
  task_ = std::move(task);
  if (is_in_unknown_) swap_spaces();
  status_ = PilotStatus::kDriving;
  corrections_ = 0;
  has_looked_again_ = false;
  replan();
}

void Pilot::replan() {
  state_ = State::kPlanning;
  progress_m_.setConstant(INFINITY);
  waited_ns_ = blocked_ns_ = 0;
}

void Pilot::stop(PilotStatus outcome) {
  state_ = State::kStopping;
  outcome_ = outcome;
}

void Pilot::interrupt() {
  if (state_ == State::kPlanning || state_ == State::kFollowing) replan();
  has_path_ = false;
  predictor_.forget();
}

void Pilot::add_scan(const Scan& scan, const Pose2& map_T_body, const Odometry& odometry) {
  DeskewedScan view(scan, map_T_body, odometry, options_.obstacles);
  if (options_.enters_unknown) {
    if (obstacles_.is_new()) obstacles_.doubt_unseen(view, map_T_body, known_space());
    seen_.add(view, map_T_body);
  }
  obstacles_.add(std::move(view), map_T_body.position_m());
  has_new_scan_ = true;
}

Command Pilot::step(int64_t t_ns, const Pose2& map_T_body, const Odometry& odometry) {
  period_ns_ = std::clamp<int64_t>(t_ns - t_ns_, 1, 3 * kControlPeriodNs);
  t_ns_ = t_ns;
  const Motion motion = predictor_.predict(t_ns, map_T_body, odometry);
  const Command hold = {t_ns, 0, motion.steering_rad};
  if (state_ == State::kIdle) return predictor_.send(hold);

  task_.note_progress(space_, motion.map_T_body);
  if (has_path_) tracker_.locate(motion);
  const bool at_rest = tracker_.is_at_rest(motion) && predictor_.stands();
  if (state_ != State::kStopping) advance_state(motion, at_rest);
  if (state_ == State::kStopping && at_rest) {
    state_ = State::kIdle;
    status_ = outcome_;
  }
  const bool drives = state_ == State::kFollowing && waited_ns_ == 0;
  const double stop_m = drives ? conflict_.distance_m - geometry_.turn_radius_m : tracker_.distance_m();
  return predictor_.send(has_path_ ? tracker_.command(t_ns, motion, stop_m) : hold);
}

void Pilot::advance_state(const Motion& motion, bool at_rest) {
  const bool has_looked = !options_.enters_unknown || !obstacles_.is_new();
  if (state_ == State::kPlanning && at_rest && has_looked) plan_from_rest(motion);
  if (state_ == State::kFollowing && !tracker_.is_finished()) {
    watch_path(motion, at_rest);
  } else if (state_ == State::kFollowing && at_rest) {
    arrive(motion);
  }

  // A watchdog against plans that lead nowhere.
  if ((motion.map_T_body.position_m() - progress_m_).norm() >
      options_.progress_radii * geometry_.turn_radius_m) {
    progress_m_ = motion.map_T_body.position_m();
    progress_ns_ = t_ns_;
  }
  const double timeout_s =
      options_.patience_s + options_.stall_radii * geometry_.turn_radius_m / limits_.creep_mps;
  if (state_ != State::kStopping && seconds_from_ns(t_ns_ - progress_ns_) > timeout_s)
    stop(obstacles_.hazards().empty() ? PilotStatus::kUnreachable : PilotStatus::kBlocked);
}

// A leg in reverse is checked as it begins, when the car has seen the most that it will.
void Pilot::find_conflict(const Motion& motion) {
  const size_t last = tracker_.last_in_gear();
  if (options_.enters_unknown && tracker_.path()[last].gear < 0 &&
      std::exchange(checked_leg_, last) != last) {
    obstacles_.doubt(seen_.unseen_along(
        std::span(tracker_.path()).subspan(tracker_.index(), last + 1 - tracker_.index()), known_space()));
  }
  conflict_ = first_conflict(options_.conflicts, obstacles_, tracker_, motion, geometry_);
}

void Pilot::watch_path(const Motion& motion, bool at_rest) {
  if (has_strayed(motion)) state_ = State::kPlanning;
  if (has_new_scan_) find_conflict(motion);
  has_new_scan_ = false;
  if (!conflict_.exists()) clear_ns_ = t_ns_;

  // Hysteresis, so that noise in the pose does not make a waiting car creep on and restart its timer.
  const double free_m = conflict_.distance_m - geometry_.turn_radius_m - tracker_.distance_m();
  const bool waits =
      waited_ns_ > 0 ? free_m < geometry_.turn_radius_m / 2 : at_rest && free_m < geometry_.margin_m;
  waited_ns_ = waits ? waited_ns_ + period_ns_ : 0;
  blocked_ns_ =
      waits ? blocked_ns_ +
                  period_ns_ / (conflict_.way == Conflict::Way::kStill ? 1 : options_.passing_patiences)
            : 0;
  status_ = waits ? PilotStatus::kWaiting : PilotStatus::kDriving;
  if (conflict_.exists() && t_ns_ >= next_detour_ns_ && wants_detour()) plan_detour(motion);
  if (conflict_.exists() && seconds_from_ns(blocked_ns_) > options_.patience_s) give_up_or_look_again();
}

// With no map, what closed the only way may have gone since it was seen, and the car waits somewhere else.
void Pilot::give_up_or_look_again() {
  const bool explores = options_.enters_unknown && (space_.is_open_ground() || is_in_unknown_);
  if (!explores || std::exchange(has_looked_again_, true)) return stop(PilotStatus::kBlocked);
  obstacles_.forget();
  replan();
}

bool Pilot::wants_detour() const {
  switch (conflict_.way) {
    case Conflict::Way::kStill:
      return t_ns_ - clear_ns_ > options_.settling_ns;
    case Conflict::Way::kOncoming:
      return true;
    case Conflict::Way::kLeading:
      if (conflict_.speed_mps < options_.passing_speed_share * limits_.forward_mps) return true;
      break;
    case Conflict::Way::kOvertaken:
      if (conflict_.speed_mps < options_.overtaken_speed_share * limits_.forward_mps) return true;
      break;
    case Conflict::Way::kCrossing:
      if (conflict_.is_late) return true;
      break;
  }
  return waited_ns_ > options_.yield_ns;
}

// Far off the path, or about to close a gap that the plan had.
bool Pilot::has_strayed(const Motion& motion) const {
  const PathPoint point = planning::point_at(
      std::span(tracker_.path()).subspan(tracker_.index(), tracker_.last_in_gear() + 1 - tracker_.index()),
      tracker_.distance_m());
  const Pose2 error = point.map_T_body.inverse() * motion.map_T_body;
  const double least_m = options_.min_gap_share * std::min(point.gap_m, geometry_.margin_m);
  return error.position_m().norm() > options_.max_lateral_error_gaps * geometry_.comfort_m ||
         std::abs(error.yaw_rad) > options_.max_heading_error_rad ||
         (!tracker_.is_at_rest(motion) &&
          (!space_.fits(motion.map_T_body, least_m) || obstacles_.still_gap_m(motion.map_T_body) < least_m));
}

// A miss is put right by a short manoeuvre.
void Pilot::arrive(const Motion& motion) {
  const Pose2 error = tracker_.path().back().map_T_body.inverse() * motion.map_T_body;
  const double miss = std::max(error.position_m().norm() / options_.goal_tolerance_m,
                               std::abs(error.yaw_rad) / options_.goal_tolerance_rad);
  if (miss > options_.correction_share && corrections_ < options_.max_corrections) {
    ++corrections_;
    if (!approach_again(motion)) state_ = State::kPlanning;
  } else {
    stop(miss <= 1 ? PilotStatus::kArrived : PilotStatus::kUnreachable);
  }
}

// Along the goal's own line and back, where there is room. The steering takes out an error to the side, which
// the planner's tiny arcs would not.
bool Pilot::approach_again(const Motion& motion) {
  const Pose2 goal = tracker_.path().back().map_T_body;
  const planning::CollisionChecker checker(space_, goal, goal, geometry_.margin_m);
  for (const int gear : {-1, 1}) {
    const planning::Arc away = {0, gear * options_.approach_wheelbases * space_.vehicle().wheelbase_m};
    if (checker.drivable(goal, away).length_m != away.length_m) continue;
    planning::Path path = planning::path_along(goal, std::vector<planning::Arc>{away, {0, -away.length_m}},
                                               geometry_.spacing_m);
    planning::smooth(space_, path);
    adopt(std::move(path), motion);
    if (!conflict_.exists()) return true;
  }
  return false;
}

planning::Plan Pilot::plan_round_hazards(std::span<const PathPoint> kept) {
  // What comes the other way gets all the room that there is.
  const bool meets = conflict_.exists() && conflict_.way == Conflict::Way::kOncoming;
  const auto plan_round = [&](bool with_padding, std::vector<Eigen::Vector2d> places_m, double aside_m) {
    std::ranges::copy(places_to_avoid(options_.conflicts, obstacles_, kept, geometry_, limits_, with_padding),
                      std::back_inserter(places_m));
    space_.set_obstacles(places_m);
    planning::Plan plan = task_.plan(space_, kept, aside_m);
    if (!meets || plan.status != planning::PlanStatus::kGoalInWall) return plan;
    // The car must leave the lane even while its goal is taken.
    std::erase_if(places_m, [&](const Eigen::Vector2d& place_m) {
      return (place_m - tracker_.path().back().map_T_body.position_m()).norm() <
             options_.obstacles.least_fast_half_size_m + 2 * geometry_.turn_radius_m;
    });
    space_.set_obstacles(places_m);
    return task_.plan(space_, kept, aside_m);
  };
  const bool has_padding =
      std::ranges::count(obstacles_.hazards(), Hazard::Kind::kPadding, &Hazard::kind) > 0;
  planning::Plan plan;
  const std::vector<double> corridors_m = task_.corridors_m(geometry_);
  for (const double aside_m : std::span(corridors_m).last(meets ? 1 : corridors_m.size())) {
    const std::vector<Eigen::Vector2d> fence_m = task_.fence(geometry_, obstacles_.range_m(), aside_m);
    plan = plan_round(true, fence_m, aside_m);
    if (!plan.found() && has_padding) plan = plan_round(false, fence_m, aside_m);
    if (plan.found()) break;
  }
  space_.set_obstacles({});
  next_detour_ns_ = t_ns_ + (plan.found() ? options_.detour_period_ns : options_.failed_detour_period_ns);
  return plan;
}

// If only what the lidar sees is in the way, the car drives up to that and waits.
void Pilot::plan_from_rest(const Motion& motion) {
  // Once it has driven, a car that seems just inside a wall has only an error in its pose.
  const planning::Path here = {
      {.map_T_body = plan_count_ > 0 ? space_.nudged_clear(motion.map_T_body) : motion.map_T_body}};
  planning::Plan plan = obstacles_.hazards().empty() ? planning::Plan() : plan_round_hazards(here);
  if (!plan.found()) plan = task_.plan(space_, here, std::nullopt);
  if (plan.found()) return adopt(std::move(plan.path), motion);
  if (other_space_ && !is_in_unknown_) return swap_spaces();  // and plans again at the next step
  stop(plan.status == planning::PlanStatus::kStartInWall  ? PilotStatus::kStartInWall
       : plan.status == planning::PlanStatus::kGoalInWall ? PilotStatus::kGoalInWall
                                                          : PilotStatus::kUnreachable);
}

// The old path is kept for as far as it takes to stop, so the new one may begin in any way.
void Pilot::plan_detour(const Motion& motion) {
  planning::Path kept = {{.map_T_body = motion.map_T_body}};
  if (!tracker_.is_at_rest(motion)) {
    const planning::Path& path = tracker_.path();
    const size_t last =
        std::clamp(planning::index_at(path, tracker_.distance_m() + tracker_.stopping_m(motion, false)),
                   tracker_.index(), tracker_.last_in_gear());
    if (last == tracker_.index() || path[last].distance_m > conflict_.distance_m - geometry_.comfort_m)
      return;
    kept.assign(&path[tracker_.index()], &path[last] + 1);
  }
  planning::Plan plan = plan_round_hazards(kept);
  if (plan.found()) adopt(std::move(plan.path), motion);
}

void Pilot::adopt(planning::Path path, const Motion& motion) {
  planning::set_speeds(space_, path, options_.max_speed_mps, motion.forward_mps);
  tracker_.start(std::move(path));
  tracker_.locate(motion);
  checked_leg_.reset();
  find_conflict(motion);
  state_ = State::kFollowing;
  has_path_ = true;
  ++plan_count_;
}

// v^2 / (2 braking) + v reaction = free distance
double sighted_speed_mps(const Vehicle& vehicle, double command_delay_s, double sight_m,
                         const PilotOptions& options) {
  const double braking_mps2 = options.emergency_braking_share * vehicle.max_braking_mps2;
  const double lost_mps = braking_mps2 * (command_delay_s + vehicle.speed_lag_s + options.reaction_s);
  const double free_m =
      std::max(0.0, sight_m - vehicle.front_m() - Geometry(vehicle, options.planner.limits).comfort_m);
  return std::sqrt(lost_mps * lost_mps + 2 * braking_mps2 * free_m) - lost_mps;
}

std::string_view describe(PilotStatus status) {
  constexpr std::string_view kPhrases[] = {"there is no goal",
                                           "the car is on its way",
                                           "the car is waiting for an obstacle",
                                           "the goal is reached",
                                           "the start is inside a wall or off the map",
                                           "the goal is inside a wall or off the map",
                                           "the goal is unreachable",
                                           "the road is blocked"};
  return kPhrases[static_cast<int>(status)];
}

}  // namespace navforge::control
