#include "navforge/tools/console/orders.hpp"

#include <algorithm>

#include "navforge/tools/console/http_server.hpp"

namespace navforge::console {
namespace {

constexpr int64_t kHoldUs = 250'000;  // how long Station::drive lasts
constexpr int64_t kMaxDriveAgeUs = 500'000;
constexpr int64_t kMaxOrderAgeUs = 2'000'000;

Refusal too_late() { return {409, "The order came too late, and was ignored"}; }

}  // namespace

int64_t Orders::clock_us() const {
  return (std::chrono::steady_clock::now() - start_) / std::chrono::microseconds(1);
}

void Orders::check_fresh(const Stamp& stamp, int64_t max_age_us) const {
  const int64_t age_us = clock_us() - stamp.seen_us;
  if (age_us < 0 || age_us > max_age_us || stamp.seen_us < halted_us_) throw too_late();
}

void Orders::stop() {
  const std::scoped_lock lock(mutex_);
  station_.set_emergency_stop(true);
  halted_us_ = clock_us();
}

void Orders::cancel_goal() {
  const std::scoped_lock lock(mutex_);
  station_.cancel_goal();
  halted_us_ = clock_us();
}

void Orders::let_go(const Stamp& stamp) {
  const std::scoped_lock lock(mutex_);
  const int64_t now_us = clock_us();
  if (stamp.seen_us <= now_us) last_manual_ = std::max(last_manual_, stamp);
  // Once the last drive order has run out, braking would only interrupt a goal.
  if (now_us < held_until_us_) station_.drive(0, 0, true);
}

void Orders::release(const Stamp& stamp) {
  const std::scoped_lock lock(mutex_);
  check_fresh(stamp, kMaxOrderAgeUs);
  station_.set_emergency_stop(false);
}

void Orders::drive(const Stamp& stamp, double speed_mps, double steering_rad, bool is_guarded) {
  const View view = station_.view();
  const double max_steering_rad = view.vehicle.max_steering_deg * kRadPerDeg;

  const std::scoped_lock lock(mutex_);
  check_fresh(stamp, kMaxDriveAgeUs);
  const int64_t now_us = clock_us();
  // Once the car has stopped for want of orders, those that were held up on the way must not start it again.
  const bool held_up = now_us > held_until_us_ && stamp.seen_us < held_until_us_;
  if (held_up || stamp <= last_manual_) throw too_late();
  last_manual_ = stamp;
  held_until_us_ = now_us + kHoldUs;
  station_.drive(std::clamp(speed_mps, -view.max_speed_mps, view.max_speed_mps),
                 std::clamp(steering_rad, -max_steering_rad, max_steering_rad), is_guarded);
}

void Orders::set_goal(const Stamp& stamp, const Pose2& map_T_goal) {
  const std::scoped_lock lock(mutex_);
  check_fresh(stamp, kMaxOrderAgeUs);
  station_.set_goal(map_T_goal);
}

void Orders::set_initial_pose(const Stamp& stamp, const Pose2& map_T_body) {
  const std::scoped_lock lock(mutex_);
  check_fresh(stamp, kMaxOrderAgeUs);
  station_.set_initial_pose(map_T_body);
}

}  // namespace navforge::console
