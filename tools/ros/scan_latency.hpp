#pragma once

#include <deque>
#include <numeric>

#include "navforge/engine/ros/wire/node.hpp"

namespace navforge::ros::nodes {

/// From sending a scan to receiving the first command that answers a later measurement.
class ScanLatency {
 public:
  void note_scan(int64_t stamp_ns) {
    if (stamp_ns > last_scan_ns_) waiting_.emplace_back(stamp_ns, sending_);
    last_scan_ns_ = stamp_ns;
    if (waiting_.size() > 100) waiting_.pop_front();
  }
  void forget_scans() { waiting_.clear(); }
  void begin_sending() { sending_ = Steady::now(); }
  void note_command(int64_t stamp_ns, bool moves) {
    for (; !waiting_.empty() && waiting_.front().first <= stamp_ns; waiting_.pop_front()) {
      if (moves)
        ++counts_[std::min<size_t>((Steady::now() - waiting_.front().second) / kBin, counts_.size() - 1)];
    }
  }
  int64_t count() const { return std::reduce(counts_.begin(), counts_.end()); }
  double percentile_ms(double share) const {
    int bins = 0;
    for (double left = share * static_cast<double>(count()); left > 0; ++bins)
      left -= static_cast<double>(counts_[bins]);
    return std::chrono::duration<double, std::milli>(bins * kBin).count();
  }

 private:
  static constexpr std::chrono::microseconds kBin{100};
  std::deque<std::pair<int64_t, Steady::time_point>> waiting_;
  std::vector<int64_t> counts_ = std::vector<int64_t>(20'000);
  Steady::time_point sending_;
  int64_t last_scan_ns_ = INT64_MIN;
};

}  // namespace navforge::ros::nodes
