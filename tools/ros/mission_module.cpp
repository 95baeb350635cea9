#include "navforge/tools/ros/shared_topics.hpp"

#include "navforge/nav/stack/mission_sequencer.hpp"

namespace navforge::ros::nodes {
namespace {

/// Gives the scenario's manual steps, route and goals to the other modules, as an operator would.
class MissionModule final : public Module {
 public:
  explicit MissionModule(const ServerSetup& setup)
      : Module(setup, "mission"), mission_(setup.mission), latch_(node_), sequencer_(mission_) {
    node_.advertise_all({topics::kGoal, topics::kRoute, topics::kDriveManual, topics::kGuardOverride});
    node_.subscribe(topics::kGoalResult, [this](const msg::String& result) { take_result(result.data); });
    subscribe_status(node_, kPlanningStatus, [this](const Status& status) { note_planner(status); });
    guard_the_script();
    node_.subscribe(topics::kOdometry,
                    [this](const msg::Odometry& odometry) { step(stamp_of(odometry.header)); });
  }

  bool spin() override {
    Module::spin();
    if (!setup_.options.until_done || !sequencer_.is_over()) return true;
    if (!sequencer_.failure().empty()) throw JobError("{}", sequencer_.failure());
    return false;
  }

 private:
  // Manual steps are blind, so they need the car at its start, and nobody else at the wheel.
  void guard_the_script() {
    const auto end_script = [this](const char* reason) {
      if (!sequencer_.has_steps_left()) return;
      tell(fmt::format("Mission: {}", reason));
      sequencer_.give_up(reason);
    };
    constexpr const char* kTakenOver = "an operator has taken over from the manual steps";
    on_late_start(node_, setup_.suite.vehicle,
                  [=] { end_script("the car has left its start, so the manual steps are not driven"); });
    node_.subscribe(topics::kCancelGoal,
                    [=](const msg::Empty&) { end_script("the manual steps are cancelled"); });
    node_.subscribe(topics::kTwist, [=](const msg::Twist&) { end_script(kTakenOver); });
    node_.subscribe(topics::kDriveManual, [=, this](const msg::AckermannDriveStamped& message) {
      const auto is_this = [&](const sim::ManualStep& step) {
        return static_cast<float>(step.speed_mps) == message.drive.speed &&
               static_cast<float>(step.steering_rad) == message.drive.steering_angle;
      };
      if (std::ranges::none_of(mission_.manual, is_this)) end_script(kTakenOver);
    });
  }

  // A planner that starts late, or again, has not heard its task. While idle it reports once a second.
  void note_planner(const Status& status) {
    idle_reports_ = sequencer_.running_task() && status.message == "idle" ? idle_reports_ + 1 : 0;
    if (idle_reports_ < 4) return;
    idle_reports_ = 0;
    sequencer_.repeat_task();
  }

  // A refusal is of someone else's message, unless it is of a path while the route runs.
  void take_result(std::string_view result) {
    const std::optional<size_t> task = sequencer_.running_task();
    if (task && (!result.starts_with("refused") || (task == 0U && result.starts_with("refused: a path"))))
      sequencer_.end_task(result);
  }

  // The script's time runs only while the vehicle is heard.
  void step(int64_t stamp_ns) {
    const int64_t before_ns = timeline_.t_ns();
    const stack::Timeline::Step tick = timeline_.advance(stamp_ns);
    if (tick == stack::Timeline::Step::kSteady) script_ns_ += timeline_.t_ns() - before_ns;
    if (latch_.is_latched() && (sequencer_.has_steps_left() || sequencer_.has_tasks_left()))
      sequencer_.give_up("the emergency stop is latched");
    const std::optional<Command> scripted = sequencer_.advance_script(script_ns_);
    if (scripted && !sequencer_.is_guarded()) node_.publish(topics::kGuardOverride, {true});
    if (scripted)
      publish_command(node_, topics::kDriveManual, {stamp_ns, scripted->speed_mps, scripted->steering_rad});

    const std::optional<size_t> task = sequencer_.next_task();
    if (!task || (task == 0U ? !node_.has_reader(topics::kRoute) : !node_.has_reader(topics::kGoal))) return;
    sequencer_.start_task();
    if (task == 0U) return publish_path(node_, topics::kRoute, stamp_ns, route());
    node_.publish(topics::kGoal, {header_of(stamp_ns, kMapFrame), pose_message(mission_.goals[*task - 1])});
  }

  // A Path has no laps, so a loop is written out, from its point nearest to the start.
  std::vector<Pose2> route() const {
    const std::vector<Eigen::Vector2d>& points_m = mission_.route_map_m;
    const Eigen::Vector2d start_m = mission_.initial_pose ? mission_.initial_pose->position_m() : points_m[0];
    const auto nearest = std::ranges::min_element(
        points_m, {}, [&](const Eigen::Vector2d& point_m) { return (point_m - start_m).norm(); });
    const size_t first = mission_.laps > 0 ? nearest - points_m.begin() : 0;
    std::vector<Pose2> poses(mission_.laps > 0 ? mission_.laps * points_m.size() + 1 : points_m.size());
    for (size_t i = 0; i < poses.size(); ++i) {
      const Eigen::Vector2d& point_m = points_m[(first + i) % points_m.size()];
      poses[i] = {point_m.x(), point_m.y()};
    }
    return poses;
  }

  const sim::Mission& mission_;
  StopLatch latch_;
  stack::MissionSequencer<sim::Mission> sequencer_;
  stack::Timeline timeline_;
  int64_t script_ns_ = 0;
  int idle_reports_ = 0;
};

}  // namespace

std::unique_ptr<Module> make_mission(const ServerSetup& setup) {
  return std::make_unique<MissionModule>(setup);
}

}  // namespace navforge::ros::nodes
