#pragma once

#include <map>
#include <set>

#include "navforge/nav/receiver/acquisition/search.hpp"

namespace navforge::receiver {

/// Decides what to search for. Every target gets a quick look at the start, and then rounds of three depths
/// share a budget of FFT. Whatever that allows, each gets a glance every few seconds. A lost signal is looked
/// for often, near its last Doppler. Only the signal's own time counts, so results do not depend on the
/// machine.
class SearchQueue {
 public:
  SearchQueue(std::span<const Target> targets, double max_doppler_hz, int64_t start_ns);

  struct Task {
    const Target* target;
    SearchPlan plan;
  };
  /// The next search that is due at `t_ns`, if any. A deeper one waits for the result of one that is
  /// `pending`.
  std::optional<Task> next(int64_t t_ns, const std::set<const Target*>& pending);

  /// Whether a tracked signal could pass for this one, by cross-correlation.
  bool is_cross_correlation(const Target& target, double doppler_hz, double cn0_dbhz) const;

  bool is_tracked(const Target& target) const { return tracked_.contains(&target); }
  /// When a signal is found, and now and then while it is tracked.
  void note_tracked(const Target& target, double doppler_hz, double cn0_dbhz);
  void note_lost(const Target& target, int64_t t_ns, double doppler_hz, double cn0_dbhz);

 private:
  struct Tracked {
    double doppler_hz;
    double cn0_dbhz;
  };
  struct Loss {
    int64_t t_ns;
    int64_t retry_ns;
    double doppler_hz;
    double cn0_dbhz;
  };

  std::optional<Task> next_lost(int64_t t_ns);
  std::optional<Task> next_glance(int64_t t_ns);

  std::span<const Target> targets_;
  double max_doppler_hz_;
  int64_t start_ns_;
  size_t cursor_ = 0;    // counts through the targets, round after round
  int64_t glances_ = 0;  // the same
  double spent_ = 0;     // FFT points, at the start
  double credit_ = 0;    // FFT points that later searches may spend
  int64_t credited_until_ns_;
  std::map<const Target*, Tracked> tracked_;
  std::set<const Target*> strong_;  // tracked or lately lost
  std::map<const Target*, Loss> losses_;
};

}  // namespace navforge::receiver
