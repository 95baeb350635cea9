#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <mutex>

#include "navforge/tools/console/station.hpp"

namespace navforge::console {

/// When the page gave an order: the last clock_us() that it had heard, and how many orders it had given.
struct Stamp {
  int64_t seen_us = 0;
  int64_t count = 0;
  auto operator<=>(const Stamp&) const = default;
};

/// Passes on the orders that move or halt the car. One that halts it always passes. One that could move it
/// throws Refusal if it is old, or was given before the car was last halted. Only the server's clock is used.
class Orders {
 public:
  explicit Orders(Station& station) : station_(station) {}

  int64_t clock_us() const;

  void stop();
  void cancel_goal();
  /// The driver has let go of the controls.
  void let_go(const Stamp& stamp);

  void release(const Stamp& stamp);
  void drive(const Stamp& stamp, double speed_mps, double steering_rad, bool is_guarded);
  void set_goal(const Stamp& stamp, const Pose2& map_T_goal);
  void set_initial_pose(const Stamp& stamp, const Pose2& map_T_body);

 private:
  void check_fresh(const Stamp& stamp, int64_t max_age_us) const;

  Station& station_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;  // held while the station is told, so that it hears them in the order of the checks
  int64_t halted_us_ = 0;
  int64_t held_until_us_ = 0;  // when the last drive order runs out
  Stamp last_manual_;
};

}  // namespace navforge::console
