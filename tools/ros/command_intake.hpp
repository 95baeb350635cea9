#pragma once

#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/ros/wire/node.hpp"
#include "navforge/nav/stack/command_gate.hpp"
#include "navforge/tools/ros/programs.hpp"

namespace navforge::ros::nodes {

/// The speed and steering that give a twist. A car cannot turn on the spot, nor beyond its lock.
Command command_of(const msg::Twist& twist, const Vehicle& vehicle);

/// The vehicle's commands of every kind. It decides which to obey, and counts and says those that it drops.
class CommandIntake {
 public:
  /// The car that the commands are for.
  class Car {
   public:
    virtual ~Car() = default;
    /// When a command would act, on the clock of the stamps.
    virtual int64_t acting_stamp_ns() const = 0;
    /// After each command, with none for one that is dropped. Its time is its stamp.
    virtual void take(const std::optional<Command>& command) = 0;
  };

  CommandIntake(Node& node, const Vehicle& vehicle, const VehicleOptions& options, Car& car);

  /// Forgets the last stamps, for a clock that starts again.
  void restart();
  /// While the emergency stop is latched, a command to move is dropped.
  void set_stopped(bool is_stopped) { is_stopped_ = is_stopped; }
  bool is_stopped() const { return is_stopped_; }
  /// By what became of them, with "accepted" first.
  const std::vector<std::pair<std::string_view, int64_t>>& counts() const { return counts_; }

 private:
  void take(const AnyTopic& topic, const Command& command);
  std::string_view judge(bool is_drive, const Command& command, int64_t now_ns);

  Vehicle vehicle_;
  const VehicleOptions& options_;
  Car& car_;
  stack::CommandGate drive_gate_;
  stack::CommandGate others_gate_;
  int64_t drive_rules_until_ns_ = 0;
  bool is_stopped_ = false;
  bool said_spot_turn_ = false;
  std::vector<std::pair<std::string_view, int64_t>> counts_;
};

}  // namespace navforge::ros::nodes
