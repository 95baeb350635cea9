#include "navforge/engine/sim/sensors/observables/cycle_slips.hpp"

#include <algorithm>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::sim {

SlipHistory::SlipHistory(std::vector<CycleSlip> timed, RandomSlips random, kernels::RandomStream stream)
    : timed_(std::move(timed)), random_(random), stream_(stream) {
  std::ranges::sort(timed_, {}, &CycleSlip::t_ns);
  rewind();
}

SlipHistory::Total SlipHistory::until(int64_t t_ns) {
  if (t_ns < reached_ns_) rewind();
  reached_ns_ = t_ns;
  const auto pass = [&](const CycleSlip& slip) {
    total_ = {total_.count + 1, total_.cycles + slip.cycles, std::max(total_.last_ns, slip.t_ns)};
  };
  while (timed_passed_ < timed_.size() && timed_[timed_passed_].t_ns <= t_ns) pass(timed_[timed_passed_++]);
  for (; next_random_.t_ns <= t_ns; draw_next()) pass(next_random_);
  return total_;
}

void SlipHistory::rewind() {
  total_ = {};
  timed_passed_ = draws_ = 0;
  next_random_ = {};
  draw_next();
}

void SlipHistory::draw_next() {
  constexpr double kNeverS = 1e9;
  const auto words = kernels::random_words(stream_, draws_++);
  const double gap_s = -std::log((words.v[0] + 0.5) * 0x1p-32) * 3600 / random_.per_hour;
  const int size = 1 + static_cast<int>(words.v[1] % random_.most_cycles);
  next_random_ = {
      next_random_.t_ns + ns_from_seconds(random_.per_hour > 0 ? std::min(gap_s, kNeverS) : kNeverS),
      words.v[2] % 2 == 0 ? size : -size};
}

}  // namespace navforge::sim
