#pragma once

#include <fmt/format.h>
#include <optional>
#include <string>

#include "navforge/engine/core/plane/messages.hpp"

namespace navforge::stack {

/// Steps through a mission: its manual script by time, and its tasks in turn. Task 0 is the route, and the
/// goals count from 1. A Mission has `manual`, `route_map_m`, `goals` and `skip_failed_goals`, and outlives
/// this.
template <class Mission>
class MissionSequencer {
 public:
  explicit MissionSequencer(const Mission& mission)
      : mission_(mission), next_(mission.route_map_m.empty() ? 1 : 0) {}

  /// The script's command, if any, at a time that never goes back.
  std::optional<Command> advance_script(int64_t t_ns) {
    const auto& script = mission_.manual;
    while (has_steps_left() && script[steps_done_].to_ns <= t_ns) ++steps_done_;
    if (!has_steps_left() || script[steps_done_].from_ns > t_ns) return std::nullopt;
    return Command{t_ns, script[steps_done_].speed_mps, script[steps_done_].steering_rad};
  }

  /// Of the step that `advance_script` last gave.
  bool is_guarded() const { return !has_steps_left() || mission_.manual[steps_done_].is_guarded; }

  /// None while one runs, or if none is left.
  std::optional<size_t> next_task() const {
    return !running_ && has_tasks_left() ? std::optional(next_) : std::nullopt;
  }
  std::optional<size_t> running_task() const { return running_; }
  void start_task() { running_ = next_++; }
  /// For a running task that the planner never heard.
  void repeat_task() {
    if (!has_given_up_) next_ = *running_;
    running_.reset();
  }
  /// Ends the running task with "reached", or why not. An operator who cancels or replaces it has taken over.
  void end_task(std::string_view result) {
    const std::string reason =
        fmt::format("{}: {}", running_ == 0U ? "the route" : fmt::format("goal {}", *running_), result);
    running_.reset();
    if (result == "reached") return;
    if (failure_.empty()) failure_ = reason;
    if (!mission_.skip_failed_goals || result == "cancelled" || result.starts_with("replaced"))
      give_up(reason);
  }
  /// Drops all that has not been started.
  void give_up(std::string_view reason) {
    if (failure_.empty()) failure_ = reason;
    has_given_up_ = true;
  }

  bool has_steps_left() const { return !has_given_up_ && steps_done_ < mission_.manual.size(); }
  bool has_tasks_left() const { return !has_given_up_ && next_ <= mission_.goals.size(); }
  bool is_over() const { return !running_ && !has_steps_left() && !has_tasks_left(); }
  /// The first; empty if there was none.
  const std::string& failure() const { return failure_; }

 private:
  const Mission& mission_;
  size_t steps_done_ = 0;
  size_t next_;
  std::optional<size_t> running_;
  bool has_given_up_ = false;
  std::string failure_;
};

}  // namespace navforge::stack
