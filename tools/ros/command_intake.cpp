#include "navforge/tools/ros/command_intake.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/ros/wire/fields.hpp"
#include "navforge/engine/sim/car/simulated_car.hpp"

namespace navforge::ros::nodes {
namespace {

constexpr std::string_view kAccepted = stack::kVerdictNames[0];
constexpr std::string_view kOverridden = "overridden";
constexpr std::string_view kUnderStop = "under_emergency_stop";

}  // namespace

// In reverse, the same yaw rate takes the opposite lock.
Command command_of(const msg::Twist& twist, const Vehicle& vehicle) {
  if (!std::isfinite(twist.angular.z)) return {0, twist.linear.x, NAN};
  if (twist.linear.x == 0) return {};
  const double most_rad = vehicle.max_steering_deg * kRadPerDeg;
  return {0, twist.linear.x,
          std::clamp(std::atan(vehicle.wheelbase_m * twist.angular.z / twist.linear.x), -most_rad, most_rad)};
}

CommandIntake::CommandIntake(Node& node, const Vehicle& vehicle, const VehicleOptions& options, Car& car)
    : vehicle_(vehicle),
      options_(options),
      car_(car),
      drive_gate_(vehicle, ns_from_seconds(options.max_age_s), options.alone),
      others_gate_(drive_gate_) {
  for (const char* name : stack::kVerdictNames) counts_.emplace_back(name, 0);
  for (const std::string_view name : {kOverridden, kUnderStop}) counts_.emplace_back(name, 0);

  const auto listen = [&]<class Message>(Topic<Message> topic, auto command_in) {
    if (options.lockstep) topic.delivery = Delivery::kEvent;  // a lost command would stop the clock
    node.subscribe(topic, [=, this](const Message& message) { take(topic, command_in(message)); });
  };
  const auto ackermann = [](const msg::AckermannDriveStamped& message) {
    return Command{stamp_of(message.header), message.drive.speed, message.drive.steering_angle};
  };
  listen(topics::kDrive, ackermann);
  if (!options.alone) return;
  listen(topics::kStampedAckermann, ackermann);
  listen(topics::kAckermann,
         [](const msg::AckermannDrive& drive) { return Command{0, drive.speed, drive.steering_angle}; });
  const auto from_twist = [this](const msg::Twist& twist) {
    if (twist.linear.x == 0 && twist.angular.z != 0 && !std::exchange(said_spot_turn_, true))
      warn("a twist asks for a turn on the spot, which a car cannot make, so it stands still");
    return command_of(twist, vehicle_);
  };
  listen(topics::kTwist, from_twist);
  listen(topics::kStampedTwist, [from_twist](const msg::TwistStamped& message) {
    Command command = from_twist(message.twist);
    command.t_ns = stamp_of(message.header);
    return command;
  });
}

void CommandIntake::restart() {
  drive_gate_ = others_gate_ =
      stack::CommandGate(vehicle_, ns_from_seconds(options_.max_age_s), options_.alone);
  drive_rules_until_ns_ = 0;
}

// A server passes `cmd_vel` on through `drive`, within its own limits, so `drive` comes first.
std::string_view CommandIntake::judge(bool is_drive, const Command& command, int64_t now_ns) {
  if (!is_drive && now_ns < drive_rules_until_ns_) return kOverridden;
  stack::CommandGate& gate = is_drive ? drive_gate_ : others_gate_;
  const stack::Verdict verdict =
      command.t_ns == 0 && options_.alone
          ? gate.judge(command.speed_mps, command.steering_rad)
          : gate.judge(command.t_ns, command.speed_mps, command.steering_rad, now_ns);
  if (verdict != stack::Verdict::kAccepted) return stack::kVerdictNames[static_cast<size_t>(verdict)];
  if (is_drive) drive_rules_until_ns_ = now_ns + sim::SimulatedCar::kCommandLifeNs;
  return is_stopped_ && command.speed_mps != 0 ? kUnderStop : kAccepted;
}

void CommandIntake::take(const AnyTopic& topic, const Command& command) {
  const int64_t now_ns = car_.acting_stamp_ns();
  const std::string_view fate = judge(topic.name == topics::kDrive.name, command, now_ns);
  const int64_t count =
      ++std::ranges::find(counts_, fate, &std::pair<std::string_view, int64_t>::first)->second;
  if (fate != kAccepted && count == 1)
    warn(fmt::format("refused a command on {} as {}: {:g} m/s, {:g} rad, {}; later ones are only counted",
                     topic.name, fate, command.speed_mps, command.steering_rad,
                     command.t_ns == 0
                         ? "with no stamp"
                         : fmt::format("{:.3f} s old", seconds_from_ns(now_ns - command.t_ns))));
  car_.take(fate == kAccepted ? std::optional(command) : std::nullopt);
}

}  // namespace navforge::ros::nodes
