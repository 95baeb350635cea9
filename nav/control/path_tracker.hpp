#pragma once

#include "navforge/nav/control/steering.hpp"

namespace navforge::control {

/// Drives one path. Each Motion is that at the time when its command will take hold.
class PathTracker {
 public:
  PathTracker(const Vehicle& vehicle, const MotionLimits& limits, const PathTrackerOptions& options)
      : options_(options), vehicle_(vehicle), limits_(limits) {}

  void start(planning::Path path);
  /// Finds the car on the path, and changes gear once it rests at a cusp.
  void locate(const Motion& motion);
  /// It stops at `stop_m` along the path, or as soon as it can.
  Command command(int64_t t_ns, const Motion& motion, double stop_m);

  const planning::Path& path() const { return path_; }
  /// The point that the car last passed.
  size_t index() const { return index_; }
  size_t last_in_gear() const { return last_; }
  double distance_m() const { return distance_m_; }
  bool is_finished() const { return phase_ == Phase::kFinished; }
  bool is_at_rest(const Motion& motion) const { return std::abs(motion.forward_mps) < kRestingMps; }
  /// How far it goes with the planned braking, or with all that it has.
  double stopping_m(const Motion& motion, bool hard) const;
  /// How much later than planned it reaches a point, for being slower than planned now.
  double lost_time_s(const Motion& motion, const PathPoint& point) const;

 private:
  enum class Phase { kDriving, kStopping, kFinished };  // it stops at the end of each gear

  void start_gear(size_t first);
  double speed_share(const Motion& motion) const;
  std::span<const PathPoint> segment() const { return std::span(path_).subspan(first_, last_ + 1 - first_); }

  PathTrackerOptions options_;
  Vehicle vehicle_;
  MotionLimits limits_;
  planning::Path path_;
  size_t first_ = 0;
  size_t last_ = 0;
  size_t index_ = 0;
  double distance_m_ = 0;
  Phase phase_ = Phase::kDriving;
  double speed_mps_ = 0;  // last commanded, without its sign
  double steered_s_ = 0;  // while standing
};

}  // namespace navforge::control
