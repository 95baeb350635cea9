#include "navforge/nav/evaluation/continuity.hpp"

#include <algorithm>
#include <cmath>

namespace navforge::evaluation {

void Continuity::add(double t_s) {
  if (const double gap_s = t_s - last_s_; first_s_ && gap_s > 0) {
    Gaps& alike = gaps_[std::lround(100 * std::log(gap_s))];
    ++alike.count;
    alike.sum_s += gap_s;
    ++gap_count_;
    if (longest_.size() < kMostOutages || gap_s > longest_.begin()->first) longest_.emplace(gap_s, t_s);
    if (longest_.size() > kMostOutages) longest_.erase(longest_.begin());
  }
  first_s_ = first_s_.value_or(t_s);
  last_s_ = t_s;
}

// A few stray fixes show no rate, and must not pass for a slow receiver that never failed.
double Continuity::usual_interval_s() const {
  constexpr int64_t kFewestGaps = 5;
  constexpr double kCommonS = 1;
  int64_t shorter = 0;
  for (const auto& [step, alike] : gaps_) {
    shorter += alike.count;
    if (2 * shorter < gap_count_) continue;
    const double median_s = alike.sum_s / static_cast<double>(alike.count);
    return gap_count_ < kFewestGaps ? std::min(median_s, kCommonS) : median_s;
  }
  return kCommonS;
}

Availability Continuity::availability(double from_s, double to_s, std::optional<double> interval_s) const {
  const double due_s = interval_s.value_or(usual_interval_s());
  const auto is_outage = [&](double gap_s) { return gap_s > 1.5 * due_s; };
  Availability result = {.interval_s = due_s};
  if (!first_s_) return result;
  double lost_s = 0;
  for (const auto& [step, alike] : gaps_) {
    const auto count = static_cast<double>(alike.count);
    if (!is_outage(alike.sum_s / count)) continue;
    lost_s += alike.sum_s - count * due_s;
    result.outage_count += alike.count;
  }
  for (const auto& [gap_s, end_s] : longest_) {
    if (is_outage(gap_s)) result.outages.push_back({end_s - gap_s + due_s, end_s});
  }
  std::ranges::sort(result.outages, {}, &Outage::from_s);
  if (is_outage(to_s - last_s_)) {
    lost_s += to_s - last_s_ - due_s;
    ++result.outage_count;
    result.outages.push_back({last_s_ + due_s, to_s, false});
  }
  const double first_s = *first_s_;
  const auto share_of = [](double missing_s, double span_s) {
    return missing_s > 0 ? 1 - missing_s / span_s : 1;
  };
  result.share_after_first_fix = share_of(lost_s, to_s - first_s);
  // No fix was missed before one that comes within the first interval.
  const double late_s = first_s - from_s > 0.999 * due_s ? first_s - from_s : 0;
  result.share = share_of(lost_s + late_s, to_s - from_s);
  return result;
}

}  // namespace navforge::evaluation
