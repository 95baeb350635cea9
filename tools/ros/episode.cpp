#include "navforge/tools/ros/episode.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/plane/map_frame.hpp"

namespace navforge::ros::nodes {

Episode::Episode(sim::Scenario scenario, Outlet& outlet, const VehicleOptions& options, int64_t later_ns)
    : run_(std::make_shared<VehicleRun>(VehicleRun{std::move(scenario)})),
      car_(run_->scenario.car),
      simulation_(run_->scenario, {.pace = runtime::Pace::kLockstep, .all_streams = false}),
      feed_(simulation_, outlet, options.alone, later_ns),
      keeps_steps_(options.keeps_steps) {
  const sim::Arena::Contact contact = stage().arena->contact(state().map_T_body, stage().vehicle, 0);
  if (contact != sim::Arena::Contact::kNone) throw JobError("{}", describe("the start is inside", contact));
}

void Episode::send() {
  simulation_.advance_to(t_ns_);
  feed_.send_step();
}

void Episode::obey(const Command& command) {
  car_->receive(command, car_->time_ns());
  command_ = command;
  commanded_until_ns_ = car_->time_ns() + sim::SimulatedCar::kCommandLifeNs;
}

std::optional<int64_t> Episode::last_scan_stamp_ns() const {
  const std::optional<int64_t> t_ns = feed_.last_scan_ns();
  return t_ns ? std::optional(feed_.stamp_ns(*t_ns)) : std::nullopt;
}

void Episode::move() {
  if (keeps_steps_) {
    const sim::BodyState body = stage().trajectory->state_at(t_ns_);
    run_->log.steps.push_back(
        {.t_ns = t_ns_,
         .truth = MapFrame(stage().origin.place).pose(body),
         .speed_mps = body.velocity_ecef_mps.dot(body.ecef_R_body.col(0)),
         .steering_rad = body.steering_rad.value_or(0),
         .command = command_,
         .activity = is_commanded() ? stack::Activity::kDriving : stack::Activity::kIdle});
  }
  command_.reset();
  t_ns_ += SensorFeed::kPeriodNs;
  while (car_->time_ns() < t_ns_ + sim::SimulatedCar::kLeastDelayNs)
    car_->advance([this](const Pose2& next) { return touches(next); });
}

// A car that keeps pushing has had one collision, not one for each knot.
bool Episode::touches(const Pose2& map_T_body) {
  const int64_t t_ns = car_->time_ns() + sim::SimulatedCar::kKnotNs;
  const sim::Arena::Contact contact = stage().arena->contact(map_T_body, stage().vehicle, t_ns);
  if (contact == sim::Arena::Contact::kNone) return false;
  if (collisions_.empty() || t_ns >= collisions_.back().to_ns + kNsPerSecond) {
    collisions_.push_back({t_ns, t_ns});
    last_collision_ = describe("collision with", contact);
    warn(last_collision_);
    if (!std::exchange(run_->log.collided, true)) run_->log.failure = last_collision_;
  }
  collisions_.back().to_ns = t_ns;
  return true;
}

std::string Episode::describe(const char* event, sim::Arena::Contact contact) const {
  const Pose2& pose = state().map_T_body;
  return fmt::format("{} {}, at {:.2f} s with the car at [{:.2f}, {:.2f}, {:.0f}]", event,
                     contact == sim::Arena::Contact::kWall ? "a wall" : "an obstacle", seconds_from_ns(t_ns_),
                     pose.x_m, pose.y_m, pose.yaw_rad / kRadPerDeg);
}

std::shared_ptr<VehicleRun> Episode::finish() {
  if (!is_over()) move();
  std::deque<drive::DriveLog::Step>& steps = run_->log.steps;
  const auto step_at = [&](int64_t t_ns) {
    return std::min(t_ns / SensorFeed::kPeriodNs, std::ssize(steps) - 1);
  };
  for (const auto& [from_ns, to_ns] : collisions_) {
    for (int64_t i = step_at(from_ns); keeps_steps_ && i <= step_at(to_ns); ++i) steps[i].collides = true;
  }
  run_->scenario.stage.duration_ns = std::min(stage().duration_ns, t_ns_);
  run_->scenario.car.reset();
  return run_;
}

}  // namespace navforge::ros::nodes
