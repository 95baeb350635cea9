#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "navforge/engine/sim/car/car_model.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::sim {

/// A car that carries out commands, and whose motion extends the trajectory that all sensors read.
class SimulatedCar {
 public:
  static constexpr int64_t kKnotNs = 5'000'000;
  /// The spline at any time depends on knots this much later, so no command can act sooner.
  static constexpr int64_t kLeastDelayNs = 4 * kKnotNs;
  /// With no command for this long, it brakes and holds its steering.
  static constexpr int64_t kCommandLifeNs = 200'000'000;

  /// It stands on the plane that is level at `origin`, and has done so for ever.
  SimulatedCar(const Vehicle& vehicle, const Geodetic& origin, const Pose2& start);

  /// Not to be read on another thread while the car advances.
  std::shared_ptr<const Trajectory> trajectory() const { return trajectory_; }
  const CarState& state() const { return state_; }
  /// Of `state()`. The trajectory is final up to kLeastDelayNs before it.
  int64_t time_ns() const { return time_ns_; }

  /// Commands arrive in order, and not before `time_ns()`.
  void receive(const Command& command, int64_t arrival_ns) { in_flight_.push_back({arrival_ns, command}); }
  /// By one knot. If `is_barred` holds for the pose that it would reach, it stops dead instead.
  void advance(const std::function<bool(const Pose2&)>& is_barred = nullptr);

 private:
  struct Arrival {
    int64_t t_ns = 0;
    Command command;
  };
  void append_knot();

  Vehicle vehicle_;
  Eigen::Quaterniond ecef_q_map_;
  std::shared_ptr<Trajectory> trajectory_;
  CarState state_;
  int64_t time_ns_;
  std::deque<Arrival> in_flight_;
  Arrival last_;
};

}  // namespace navforge::sim
