#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace navforge::evaluation {

/// From when a fix was due until one came, or until the end.
struct Outage {
  double from_s = 0;
  double to_s = 0;
  bool recovered = true;
};

struct Availability {
  double interval_s = 0;  // between fixes that are due
  double share = 0;       // of the whole span
  double share_after_first_fix = 0;
  int64_t outage_count = 0;
  std::vector<Outage> outages;  // the longest, in order of time
};

/// When an estimate had a fix, in constant memory.
class Continuity {
 public:
  static constexpr size_t kMostOutages = 1000;

  /// Times do not go back. A repeated one adds nothing.
  void add(double t_s);
  /// The median gap.
  double usual_interval_s() const;
  /// Each fix stands for one interval, by default the usual one. An outage is a gap of over one and a half.
  Availability availability(double from_s, double to_s, std::optional<double> interval_s) const;

 private:
  struct Gaps {
    int64_t count = 0;
    double sum_s = 0;
  };

  std::optional<double> first_s_;
  double last_s_ = 0;
  int64_t gap_count_ = 0;
  std::map<long, Gaps> gaps_;              // by length, in steps of 1%
  std::multimap<double, double> longest_;  // a gap's length, and its end
};

}  // namespace navforge::evaluation
