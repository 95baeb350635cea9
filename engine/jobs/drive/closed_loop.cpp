#include "navforge/engine/jobs/drive/closed_loop.hpp"

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/jobs/drive/stack_setup.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::drive {
namespace {

const sim::Mission& mission_of(const sim::Scenario& scenario) {
  if (!scenario.car)
    throw InputError(R"(drive needs a scenario with a "mission"; one without is for `navforge run`)");
  return *scenario.mission;
}

stack::StackOptions stack_options(const sim::Scenario& scenario) {
  stack::StackOptions options = {tracker_config(scenario, SensorSuite(scenario.config)),
                                 pilot_options(scenario)};
  options.tracker.extends_map = true;
  return options;
}

}  // namespace

ClosedLoop::ClosedLoop(sim::Scenario& scenario, DriveLog& log)
    : scenario_(scenario),
      log_(log),
      mission_(mission_of(scenario)),
      car_(*scenario.car),
      links_(scenario),
      stack_(mission_.map, scenario.stage.vehicle, stack_options(scenario)) {}

void ClosedLoop::fail(std::string_view what, const Pose2& place) {
  if (!log_.failure.empty() && !log_.collided) return;
  log_.failure = fmt::format("{}, at {:.2f} s with the car at [{:.2f}, {:.2f}, {:.0f}]", what,
                             seconds_from_ns(t_ns_), place.x_m, place.y_m, place.yaw_rad / kRadPerDeg);
}

void ClosedLoop::start_job_if_idle() {
  const std::optional<size_t> number = jobs_.next_task();
  if (!number) return;
  jobs_.start_task();
  if (*number == 0) return stack_.follow(mission_.route_map_m, mission_.laps);
  stack_.set_goal(mission_.goals[*number - 1]);
}

void ClosedLoop::end_job(const stack::TaskOutcome& outcome) {
  const std::optional<size_t> number = jobs_.running_task();
  if (!number) return;
  const planning::Path& path = stack_.pilot().path();
  // Only the pilot knows where a route ends: it joins a loop where that is nearest.
  const Pose2 goal = *number > 0 ? mission_.goals[*number - 1]
                     : !path.empty()
                         ? path.back().map_T_body
                         : Pose2{mission_.route_map_m.back().x(), mission_.route_map_m.back().y()};
  const Pose2& truth = car_.state().map_T_body;
  log_.jobs.push_back({t_ns_, goal, truth, outcome});
  jobs_.end_task(outcome.phrase);
  if (!outcome.reached && !log_.collided) fail(jobs_.failure(), truth);
}

void ClosedLoop::move_car() {
  for (t_ns_ += control::kControlPeriodNs; car_.time_ns() < t_ns_ + sim::SimulatedCar::kLeastDelayNs;
       car_.advance()) {
    const Pose2& pose = car_.state().map_T_body;
    const sim::Arena::Contact contact =
        scenario_.stage.arena->contact(pose, scenario_.stage.vehicle, car_.time_ns());
    if (contact == sim::Arena::Contact::kNone || log_.collided) continue;
    log_.collided = log_.steps.back().collides = true;
    const char* thing = contact == sim::Arena::Contact::kWall ? "a wall" : "an obstacle";
    fail(fmt::format("{} {}", log_.steps.size() == 1 ? "the start is inside" : "collision with", thing),
         pose);
    end_job({false, log_.steps.size() == 1 ? "the start is not free" : "collision"});
  }
}

void ClosedLoop::step(const std::optional<Command>& by_hand, bool is_guarded) {
  // With nothing but a receiver to go by, the car waits out its cold start.
  constexpr int64_t kLongestColdStartNs = 120 * kNsPerSecond;
  links_.deliver(t_ns_, stack_);
  const bool waits = links_.awaits_first_fix() && !mission_.uses_lidar && !mission_.uses_camera;
  if (!waits || t_ns_ > kLongestColdStartNs) start_job_if_idle();
  const std::optional<Command> scripted = script_.advance_script(t_ns_);
  if (const std::optional<Command>& manual = by_hand ? by_hand : scripted)
    stack_.drive_by_hand(*manual, by_hand ? is_guarded : script_.is_guarded());
  const std::optional<Command> command = stack_.step(t_ns_);
  if (command) {
    car_.receive(*command, t_ns_ + mission_.command_delay_ns);
    last_command_ns_ = t_ns_;
  }

  const sim::BodyState body = scenario_.stage.trajectory->state_at(t_ns_);
  log_.steps.push_back({t_ns_, MapFrame(scenario_.stage.origin.place).pose(body),
                        body.velocity_ecef_mps.dot(body.ecef_R_body.col(0)), body.steering_rad.value_or(0),
                        stack_.tracker().map_T_body(t_ns_), command, stack_.activity()});
  const control::Pilot& pilot = stack_.pilot();
  if (plans_logged_ != pilot.plan_count()) log_.plans.push_back({t_ns_, pilot.path()});
  plans_logged_ = pilot.plan_count();
  if (!stack_.has_task()) end_job(stack_.outcome());
  move_car();
}

bool ClosedLoop::is_over() const {
  const bool idle = !jobs_.running_task() && !jobs_.has_tasks_left() && !script_.has_steps_left();
  const bool rests =
      t_ns_ > last_command_ns_ + mission_.command_delay_ns + sim::SimulatedCar::kCommandLifeNs &&
      car_.state().forward_mps == 0;
  return must_end() || (idle && rests);
}

void ClosedLoop::finish() {
  if (must_end() && !log_.collided) {
    start_job_if_idle();
    end_job({false, "duration_s ran out"});
  }
  end_job({false, "the drive was ended by hand"});
  scenario_.stage.duration_ns = std::min(scenario_.stage.duration_ns, t_ns_);
  log_.made_map = stack_.tracker().take_made_map();
  scenario_.car.reset();
}

}  // namespace navforge::drive
