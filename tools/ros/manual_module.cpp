#include "navforge/tools/ros/shared_topics.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/control/collision_guard.hpp"
#include "navforge/nav/stack/command_mux.hpp"

namespace navforge::ros::nodes {
namespace {

/// The collision guard, with its inputs and its override.
class Guard {
 public:
  Guard(Node& node, const ServerSetup& setup)
      : guard_(setup.suite.vehicle, {.command_delay_s = seconds_from_ns(setup.mission.command_delay_ns)}) {
    subscribe_status(node, kVehicleStatus, [this](const Status& vehicle) {
      if (const std::optional<double> age_s = command_age_s(vehicle)) guard_.set_command_delay_s(*age_s);
    });
    subscribe_odometry(node, timeline_, [this](const Odometry& odometry, bool after_gap) {
      if (after_gap) guard_.forget();
      odometry_ = odometry;
    });
    node.subscribe(setup.obstacle_topic(), [this, &setup](const msg::LaserScan& message) {
      if (const auto scan = timeline_.placed(scan_of(message, setup.body_T_lidar())))
        guard_.add(*scan, odometry_);
    });
    node.subscribe(topics::kGuardOverride, [this](const msg::Bool& held) {
      overridden_until_ = Steady::now() + (held.data ? Teleop::kHold : Steady::duration());
    });
  }

  Command limited(const Command& command, double steering_rad) {
    odometry_.steering_rad = steering_rad;
    return Steady::now() < overridden_until_ ? command : guard_.limited(command, odometry_);
  }

 private:
  control::CollisionGuard guard_;
  stack::Timeline timeline_;
  Odometry odometry_;
  Steady::time_point overridden_until_;
};

/// The one writer of `drive`.
class ManualModule final : public Module {
 public:
  explicit ManualModule(const ServerSetup& setup)
      : Module(setup, "manual"),
        latch_(node_),
        teleop_(node_, setup),
        guard_(node_, setup),
        mux_(setup.suite.vehicle) {
    node_.advertise_all({topics::kDrive, topics::kDiagnostics, topics::kEmergencyStop});
    // A vehicle that starts after the stop has not heard it. A release may reach it first, hence the wait.
    subscribe_status(node_, kVehicleStatus, [this](const Status& vehicle) {
      const bool differs = latch_.is_latched() && vehicle.message != kEmergencyStopMessage;
      unlatched_reports_ = differs ? unlatched_reports_ + 1 : 0;
      if (differs && unlatched_reports_ % 5 == 0) node_.publish(topics::kEmergencyStop, {true});
    });
    node_.subscribe(topics::kJoints, [this](const msg::JointState& message) {
      if (const auto joints = joints_of(message, setup_.suite.vehicle))
        steering_rad_ = joints->reading.steering_rad;
      answer(stamp_of(message.header));
    });
    node_.subscribe(topics::kOdometry,
                    [this](const msg::Odometry& odometry) { answer(stamp_of(odometry.header)); });
    node_.subscribe(topics::kDriveAuto,
                    [this](const msg::AckermannDriveStamped& command) { offer(command); });
  }

 private:
  // One or two come late whenever autonomy takes over, so only a run of them is worth a warning.
  void offer(const msg::AckermannDriveStamped& command) {
    const stack::CommandMux::Inputs now = inputs();
    if (mux_.offer(now, {stamp_of(command.header), command.drive.speed, command.drive.steering_angle})) {
      late_in_a_row_ = 0;
      return node_.publish(topics::kDrive, command);
    }
    if (now.is_stopped || now.manual) {
      ++overridden_;
      return;
    }
    ++late_;
    if (++late_in_a_row_ == 25)
      warn(
          "dropping the commands on drive_auto as out_of_order; each needs the stamp of the measurement that "
          "it answers");
  }

  stack::CommandMux::Inputs inputs() const {
    return {std::chrono::nanoseconds(Steady::now().time_since_epoch()).count(), latch_.is_latched(),
            teleop_.command()};
  }

  void answer(int64_t stamp_ns) {
    constexpr const char* kSources[] = {kEmergencyStopMessage, "manual", "autonomous", "standstill"};
    const stack::Timeline::Step step = timeline_.advance(stamp_ns);
    if (step == stack::Timeline::Step::kIgnored) return;
    stack::CommandMux::Inputs now = inputs();
    const double wanted_mps = now.manual ? now.manual->speed_mps : 0;
    if (now.manual)
      now.manual = guard_.limited(*now.manual, steering_rad_.value_or(now.manual->steering_rad));
    const std::optional<Command> command = mux_.answer(now, stamp_ns);
    if (command) publish_command(node_, topics::kDrive, *command);
    reporter_.values = {{kGuardKey, now.manual && now.manual->speed_mps != wanted_mps ? "slowing" : "clear"},
                        {"overridden", std::to_string(overridden_)},
                        {"out_of_order", std::to_string(late_)},
                        {"not_finite", std::to_string(teleop_.dropped_count())}};
    if (teleop_.dropped_count() > 0 && !std::exchange(said_not_finite_, true))
      warn("dropped a manual command as not_finite; later ones are only counted");
    reporter_.report(timeline_, kSources[static_cast<int>(mux_.source(now))], !now.is_stopped);
  }

  StopLatch latch_;
  Teleop teleop_;
  Guard guard_;
  std::optional<double> steering_rad_;
  stack::CommandMux mux_;
  stack::Timeline timeline_;
  StatusReporter reporter_{node_, kManualStatus};
  int64_t unlatched_reports_ = 0;
  int64_t overridden_ = 0;
  int64_t late_ = 0;
  int64_t late_in_a_row_ = 0;
  bool said_not_finite_ = false;
};

}  // namespace

std::unique_ptr<Module> make_manual(const ServerSetup& setup) {
  return std::make_unique<ManualModule>(setup);
}

}  // namespace navforge::ros::nodes
