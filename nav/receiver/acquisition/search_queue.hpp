#pragma once

#include <map>
#include <set>

#include "navforge/nav/receiver/acquisition/search.hpp"

namespace navforge::receiver {

/// Decides what to search for. Of each satellite, the signal that is cheapest to search leads. It gets a
/// quick look at the start and a glance every few seconds, and once any signal is found the others are handed
/// over from it. Deeper searches, and those for the other signals, share a budget of FFT. A lost signal is
/// looked for often, near its last Doppler. Only the signal's own time counts, so results do not depend on
/// the machine.
class SearchQueue {
 public:
  SearchQueue(std::span<const Target> targets, double max_doppler_hz, int64_t start_ns);

  struct Task {
    const Target* target;
    SearchPlan plan;
    bool hands_over = false;  // from another signal of the satellite, with no search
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

  struct Retries {
    int count = 0;
    int64_t due_ns = 0;
  };

  /// The target itself counts.
  bool has_tracked_sibling(const Target& target) const;
  size_t strong_satellites() const;
  int most_periods(const Target& target) const;
  std::optional<Task> next_handover(int64_t t_ns);
  std::optional<Task> next_lost(int64_t t_ns);
  std::optional<Task> next_glance(int64_t t_ns);

  std::span<const Target> targets_;
  double max_doppler_hz_;
  int64_t start_ns_;
  std::map<Target::Sender, std::vector<const Target*>> by_sender_;
  std::vector<const Target*> leads_;
  std::vector<Task> schedule_;  // which goes round and round
  size_t cursor_ = 0;           // counts through that
  int64_t glances_ = 0;         // counts through the leads
  double spent_ = 0;            // FFT points, at the start
  double credit_ = 0;           // FFT points that later searches may spend
  int64_t credited_until_ns_;
  std::map<const Target*, Tracked> tracked_;
  std::set<const Target*> strong_;  // tracked or lately lost
  std::map<const Target*, Retries> handovers_;
  std::map<const Target*, Loss> losses_;
};

}  // namespace navforge::receiver
