#include "navforge/nav/receiver/acquisition/search_queue.hpp"

#include <algorithm>
#include <utility>

namespace navforge::receiver {
namespace {

constexpr std::array kDepthsS = {0.012, 0.048, 0.28};

// A glance finds a signal of 45 dB-Hz.
constexpr double kGlanceS = 0.004;
constexpr int64_t kGlanceEveryNs = 4'500'000'000;

// In points of FFT, of which a core does a billion or two a second.
struct Budget {
  double at_start;
  double per_s;
  int64_t paid_every_ns;  // in lumps, which keep several threads busy
};
constexpr Budget kEnoughSatellites = {6e7, 5e5, 2 * kGlanceEveryNs};
constexpr Budget kTooFewSatellites = {1.2e9, 2e7, 1};
constexpr size_t kEnough = 6;
constexpr double kStrongDbhz = 36;

constexpr int64_t kRetryNs = kNsPerSecond / 2;
constexpr int64_t kForgetNs = 600 * kNsPerSecond;

int periods_in(double depth_s, const Target& target) {
  return std::max(1, static_cast<int>(std::lround(depth_s / target.period_s())));
}

SearchPlan plan_near(const Target& target, double cn0_dbhz, double doppler_hz, double reach_hz) {
  return {periods_in(kDepthsS[cn0_dbhz > 41 ? 0 : cn0_dbhz > 35 ? 1 : 2], target), doppler_hz, reach_hz};
}

}  // namespace

SearchQueue::SearchQueue(std::span<const Target> targets, double max_doppler_hz, int64_t start_ns)
    : targets_(targets), max_doppler_hz_(max_doppler_hz), start_ns_(start_ns), credited_until_ns_(start_ns) {
  const auto task = [&](const Target* target, int depth) {
    return Task{target, {periods_in(kDepthsS[depth], *target), 0, max_doppler_hz}};
  };
  for (const Target& target : targets) by_sender_[target.sender()].push_back(&target);
  std::vector<const Target*> others;
  for (const Target& target : targets) {
    const Target* lead = std::ranges::min(by_sender_.at(target.sender()), {}, [&](const Target* one) {
      return search_cost(*one, task(one, 0).plan);
    });
    (lead == &target ? leads_ : others).push_back(&target);
  }
  for (const auto& [group, depth] :
       {std::pair(&leads_, 0), {&others, 0}, {&leads_, 1}, {&leads_, 2}, {&others, 1}}) {
    for (const Target* target : *group) schedule_.push_back(task(target, depth));
  }
}

bool SearchQueue::has_tracked_sibling(const Target& target) const {
  return std::ranges::any_of(by_sender_.at(target.sender()),
                             [&](const Target* other) { return is_tracked(*other); });
}

size_t SearchQueue::strong_satellites() const {
  std::set<Target::Sender> senders;
  for (const Target* target : strong_) senders.insert(target->sender());
  return senders.size();
}

// Beside many strong signals, the deepest search would mostly find their cross-correlations.
int SearchQueue::most_periods(const Target& target) const {
  const auto strong = std::ranges::count_if(tracked_, [&](const auto& entry) {
    return entry.first->carrier_hz == target.carrier_hz && entry.second.cn0_dbhz > kStrongDbhz + 4;
  });
  return periods_in(kDepthsS[std::cmp_less(strong, kEnough) ? 2 : 1], target);
}

// A satellite may not send the signal at all, so the tries thin out. Every third is a search of all delays at
// the known Doppler, in case the front ends differ by more than a handover reaches.
std::optional<SearchQueue::Task> SearchQueue::next_handover(int64_t t_ns) {
  constexpr double kOscillatorsDifferHz = 100;
  for (const auto& [from, tracked] : tracked_) {
    for (const Target* target : by_sender_.at(from->sender())) {
      if (is_tracked(*target) || t_ns < handovers_[target].due_ns) continue;
      auto& [count, due_ns] = handovers_[target];
      due_ns = t_ns + std::min(kRetryNs << std::min(count / 3, 4), kGlanceEveryNs);
      return Task{target,
                  plan_near(*target, std::max(tracked.cn0_dbhz - 3, 36.0),
                            tracked.doppler_hz * target->carrier_hz / from->carrier_hz, kOscillatorsDifferHz),
                  ++count % 3 != 2};
    }
  }
  return std::nullopt;
}

std::optional<SearchQueue::Task> SearchQueue::next_lost(int64_t t_ns) {
  std::erase_if(losses_, [&](const auto& entry) { return t_ns - entry.second.t_ns > kForgetNs; });
  std::erase_if(
      strong_, [&](const Target* target) { return !tracked_.contains(target) && !losses_.contains(target); });
  for (auto& [target, loss] : losses_) {
    if (t_ns < loss.retry_ns || has_tracked_sibling(*target)) continue;
    const int64_t gone_ns = t_ns - loss.t_ns;
    loss.retry_ns = t_ns + std::max(kRetryNs, gone_ns / 30);
    // A car's own speed is worth 200 Hz either way, and a satellite's Doppler moves by under 1 Hz/s.
    SearchPlan plan = plan_near(*target, loss.cn0_dbhz, loss.doppler_hz, 400 + seconds_from_ns(gone_ns));
    plan.periods = std::min(plan.periods, most_periods(*target));
    return Task{target, plan};
  }
  return std::nullopt;
}

std::optional<SearchQueue::Task> SearchQueue::next_glance(int64_t t_ns) {
  // Many at once share the samples' FFT, and the threads.
  const int64_t due = (t_ns - start_ns_) / kGlanceEveryNs * std::ssize(leads_);
  while (glances_ < due) {
    const Target& target = *leads_[glances_++ % std::ssize(leads_)];
    if (!has_tracked_sibling(target))
      return Task{&target, {periods_in(kGlanceS, target), 0, max_doppler_hz_}};
  }
  return std::nullopt;
}

std::optional<SearchQueue::Task> SearchQueue::next(int64_t t_ns, const std::set<const Target*>& pending) {
  if (const std::optional<Task> task = next_handover(t_ns)) return task;
  if (const std::optional<Task> task = next_lost(t_ns)) return task;
  if (const std::optional<Task> task = next_glance(t_ns)) return task;
  if (std::ranges::all_of(leads_, [&](const Target* lead) { return has_tracked_sibling(*lead); }))
    return std::nullopt;
  const bool has_enough = strong_satellites() >= kEnough;
  const auto is_needless = [&](const Task& task) {
    return has_tracked_sibling(*task.target) || task.plan.periods > most_periods(*task.target);
  };
  while (is_needless(schedule_[cursor_ % schedule_.size()])) ++cursor_;
  const Task& task = schedule_[cursor_ % schedule_.size()];
  const bool is_first_look = cursor_ < leads_.size();
  if (!is_first_look && std::ranges::count(pending, task.target->sender(), &Target::sender) > 0)
    return std::nullopt;

  const Budget budget = has_enough ? kEnoughSatellites : kTooFewSatellites;
  const int64_t earned_ns = t_ns - floor_mod(t_ns - start_ns_, budget.paid_every_ns) - credited_until_ns_;
  credit_ += budget.per_s * seconds_from_ns(std::max<int64_t>(earned_ns, 0));
  credited_until_ns_ += std::max<int64_t>(earned_ns, 0);
  // If the leading band is jammed, the others get their first look free too.
  if (cursor_ >= (has_enough ? leads_.size() : targets_.size())) {
    const double cost = search_cost(*task.target, task.plan);
    if (t_ns == start_ns_) {
      if (cursor_ >= schedule_.size() || spent_ + cost > budget.at_start) return std::nullopt;
      spent_ += cost;
    } else {
      if (cost > credit_) return std::nullopt;
      credit_ -= cost;
    }
  }
  ++cursor_;
  return task;
}

// Another code's spectral lines are a cycle a period apart, and squaring folds them to half of that. It also
// makes a tone midway between two codes. With more than two, no such tone has enough of the power to pass.
bool SearchQueue::is_cross_correlation(const Target& target, double doppler_hz, double cn0_dbhz) const {
  constexpr double kLeastIsolationDb = 15;
  constexpr double kGoldIsolationDb = 21;  // of the C/A codes, at the worst Doppler
  constexpr double kNearHz = 15;
  const auto is_near = [&](double other_hz) {
    return std::abs(std::remainder(doppler_hz - other_hz, 0.5 / target.period_s())) <
           kNearHz * 1e-3 / target.period_s();
  };
  std::multimap<double, double, std::greater<>> doppler_hz_by_cn0;
  for (const auto& [other, tracked] : tracked_) {
    if (other->carrier_hz != target.carrier_hz || other->period_s() != target.period_s() ||
        tracked.cn0_dbhz <= cn0_dbhz + kLeastIsolationDb)
      continue;
    if (is_near(tracked.doppler_hz)) return true;
    if (target.component->code_length_chips <= 1023 && tracked.cn0_dbhz > cn0_dbhz + kGoldIsolationDb)
      return true;
    doppler_hz_by_cn0.emplace(tracked.cn0_dbhz, tracked.doppler_hz);
  }
  const auto strongest = doppler_hz_by_cn0.begin();
  return doppler_hz_by_cn0.size() > 1 && is_near((strongest->second + std::next(strongest)->second) / 2);
}

void SearchQueue::note_tracked(const Target& target, double doppler_hz, double cn0_dbhz) {
  if (cn0_dbhz > kStrongDbhz) strong_.insert(&target);
  tracked_[&target] = {doppler_hz, cn0_dbhz};
  losses_.erase(&target);
  handovers_.erase(&target);
}

void SearchQueue::note_lost(const Target& target, int64_t t_ns, double doppler_hz, double cn0_dbhz) {
  tracked_.erase(&target);
  losses_[&target] = {t_ns, t_ns, doppler_hz, cn0_dbhz};
}

}  // namespace navforge::receiver
