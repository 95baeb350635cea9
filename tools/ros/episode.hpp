#pragma once

#include "navforge/engine/ros/wire/sensor_feed.hpp"
#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/car/simulated_car.hpp"
#include "navforge/tools/ros/programs.hpp"

namespace navforge::ros::nodes {

/// The simulated car and its sensors, from one start until the next reset.
class Episode {
 public:
  /// Stamps are `later_ns` after the scenario's own times. Throws JobError if the start is not free.
  Episode(sim::Scenario scenario, Outlet& outlet, const VehicleOptions& options, int64_t later_ns);

  /// Publishes all that has been measured up to now.
  void send();
  /// By one period. The car stops dead against whatever it touches, and may then drive away from it.
  void move();
  bool is_over() const { return t_ns_ >= stage().duration_ns; }
  /// The last call.
  std::shared_ptr<VehicleRun> finish();

  /// The car is a period ahead of its sensors, so a command acts from the next step.
  void obey(const Command& command);
  bool is_commanded() const { return car_->time_ns() < commanded_until_ns_; }
  /// Of the time at which a command would act.
  int64_t acting_stamp_ns() const { return feed_.stamp_ns(car_->time_ns()); }

  int64_t t_ns() const { return t_ns_; }
  int64_t stamp_ns() const { return feed_.stamp_ns(t_ns_); }
  std::optional<int64_t> last_scan_stamp_ns() const;
  const sim::Stage& stage() const { return run_->scenario.stage; }
  const sim::CarState& state() const { return car_->state(); }
  size_t collision_count() const { return collisions_.size(); }
  const std::string& last_collision() const { return last_collision_; }

 private:
  struct Collision {
    int64_t from_ns, to_ns;  // of the first and the last touch
  };

  bool touches(const Pose2& map_T_body);
  std::string describe(const char* event, sim::Arena::Contact contact) const;

  std::shared_ptr<VehicleRun> run_;
  std::shared_ptr<sim::SimulatedCar> car_;
  runtime::Simulation simulation_;
  SensorFeed feed_;
  bool keeps_steps_;
  int64_t t_ns_ = 0;
  std::optional<Command> command_;  // since the last step
  int64_t commanded_until_ns_ = 0;
  std::vector<Collision> collisions_;
  std::string last_collision_;
};

}  // namespace navforge::ros::nodes
