#pragma once

#include <algorithm>

#include "navforge/engine/core/plane/messages.hpp"

namespace navforge::control {

/// When the lidar counts as blind. It is relied on from its first scan.
class LidarWatch {
 public:
  void add(const Scan& scan) {
    constexpr double kTimeoutNs = 3e8;       // beyond two turns
    constexpr int kMostDropoutPercent = 90;  // a scan with so many says nothing of the road
    const auto dropouts =
        std::ranges::count_if(scan.ranges_m, [](float range_m) { return std::isnan(range_m); });
    const double turn_ns =
        static_cast<double>(scan.beam_ns) * 2 * std::numbers::pi / std::abs(scan.angle_step_rad);
    if (100 * dropouts < kMostDropoutPercent * std::ssize(scan.ranges_m)) {
      blind_from_ns_ = scan.end_ns() + std::llround(kTimeoutNs + 2 * turn_ns);
    } else if (blind_from_ns_ == INT64_MAX) {
      expect_scans();
    }
  }
  void expect_scans() { blind_from_ns_ = 0; }
  int64_t blind_from_ns() const { return blind_from_ns_; }

 private:
  int64_t blind_from_ns_ = INT64_MAX;
};

}  // namespace navforge::control
