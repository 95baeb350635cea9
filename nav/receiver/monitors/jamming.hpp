#pragma once

#include <deque>

#include "navforge/nav/receiver/input.hpp"
#include "navforge/nav/receiver/monitors/alert.hpp"

namespace navforge::receiver {

/// Watches an input's samples, which should be Gaussian noise at a steady level.
class JammingMonitor {
 public:
  explicit JammingMonitor(const Input& input);

  /// Looks at a block about 20 times a second. It has a column of I and one of Q, before any nulling.
  void watch(int64_t t_ns, const Eigen::Ref<const Eigen::MatrixXf>& block, bool was_nulled);
  /// The next alert, if it is of a time up to `t_ns`. Samples are read ahead of that.
  std::optional<Alert> take_until(int64_t t_ns);
  /// Whether the power was well above its quietest at the last look.
  bool is_loud() const { return !powers_.empty() && powers_.back() > 2 * quiet_power_; }

 private:
  double lo_hz_;
  std::optional<double> noise_kurtosis_;  // none where coarse levels change it
  int64_t next_ns_ = 0;
  std::deque<double> powers_;  // the last few
  double quiet_power_ = INFINITY;
  bool raised_ = false;
  int against_ = 0;  // looks in a row that disagree with the flag
  std::deque<Alert> alerts_;
};

}  // namespace navforge::receiver
