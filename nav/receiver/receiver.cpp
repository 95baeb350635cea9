#include "navforge/nav/receiver/receiver.hpp"

#include <algorithm>
#include <utility>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/receiver/acquisition/search_queue.hpp"
#include "navforge/nav/receiver/monitors/spoofing.hpp"
#include "navforge/nav/receiver/solution/navigator.hpp"
#include "navforge/nav/receiver/team.hpp"

namespace navforge::receiver {
namespace {

constexpr int64_t kSearchEveryNs = 250'000'000;

// An epoch is solved this long after it, once its code periods and those for the array's phases have ended.
int64_t settling_ns(std::span<const Target> targets) {
  int64_t longest_ns = kArrayReachNs + 4'000'000;
  for (const Target& target : targets)
    longest_ns = std::max(longest_ns, target.component->code_period_ns + 1'000'000);
  return longest_ns;
}

// Threads meet after each step, so it is as long as lets its samples stay in the cache.
int64_t step_ns_for(std::span<const Band> bands) {
  constexpr double kCachedSamples = 130'000;
  double rate_hz = 0;
  for (const Band& band : bands)
    rate_hz = std::max(rate_hz, band.clock().rate_hz() * static_cast<double>(band.inputs().size()));
  return ns_from_seconds(std::clamp(kCachedSamples / rate_hz, 0.02, 0.05));
}

// A signal is taken from the first band that has it.
std::vector<Target> all_targets(std::span<const Band> bands, const Config& config) {
  std::vector<Target> targets;
  for (const Band& band : bands) {
    std::vector<Target> more = targets_of(band, config.satellites);
    std::erase_if(more, [&](const Target& target) {
      return std::ranges::count(targets, target.signal, &Target::signal) > 0;
    });
    targets.insert(targets.end(), more.begin(), more.end());
  }
  return targets;
}

int64_t first_common_ns(std::span<const Band> bands) {
  int64_t t_ns = 0;
  for (const Band& band : bands) t_ns = std::max(t_ns, band.clock().time_ns(band.origin()));
  return t_ns;
}

// Follows the inputs up to their next long gap or change of tuning.
class Receiver {
 public:
  Receiver(std::vector<Input> inputs, const Config& config, Listener& listener, Summary& summary,
           Dating& dating)
      : config_(config),
        listener_(listener),
        summary_(summary),
        bands_(bands_of(std::move(inputs), config.nulling)),
        targets_(all_targets(bands_, config)),
        step_ns_(step_ns_for(bands_)),
        now_ns_(first_common_ns(bands_)),
        queue_(targets_, config.max_doppler_hz, now_ns_),
        broadcasts_(summary.broadcasts),
        navigator_(config, bands_, dating),
        team_(config.threads) {
    for (size_t member = 0; member < team_.size(); ++member) {
      correlators_.push_back(kernels::make_correlator(config.backend));
      searches_.emplace_back(config.backend);
    }
  }

  // A wrong format often shows in the first samples.
  void read_first_samples() { read_until(now_ns_ + 1); }

  void run() {
    // The navigation filter steers at least ten times a second, however few epochs are wanted.
    const int steps_per_epoch = config_.vector ? static_cast<int>(std::ceil(10 / config_.rate_hz)) : 1;
    const SampleClock epochs(config_.rate_hz * steps_per_epoch);
    int64_t epoch = epochs.first_index_from(now_ns_);
    int64_t next_search_ns = now_ns_;
    const int64_t settled_ns = settling_ns(targets_);
    while (read_until(now_ns_ + 1)) {
      if (now_ns_ >= next_search_ns) {
        drop_lost_channels();
        for (auto due = due_searches(); !due.empty(); due = due_searches()) acquire(due);
        next_search_ns += kSearchEveryNs;
        listener_.reached(now_ns_);
      }
      const int64_t epoch_ns = epochs.time_ns(epoch);
      now_ns_ = std::min(now_ns_ + step_ns_, epoch_ns + settled_ns);
      const bool whole = read_until(now_ns_);
      track(epoch_ns);
      if (now_ns_ < epoch_ns + settled_ns || !whole) continue;
      solve(epoch_ns, epoch % steps_per_epoch == 0);
      ++epoch;
    }
    double duration_s = 0;
    double nulled_s = 0;
    for (const Band& band : bands_) {
      const Input& input = band.inputs()[0];
      duration_s =
          std::max(duration_s, static_cast<double>(band.end() - input.first_sample) / input.sample_rate_hz);
      nulled_s = std::max(nulled_s, static_cast<double>(band.nulled_samples()) / input.sample_rate_hz);
    }
    summary_.duration_s += duration_s;
    summary_.nulled_s += nulled_s;
    summary_.coupled_s += static_cast<double>(navigator_.coupled_epochs()) / epochs.rate_hz();
    summary_.corrected_troposphere &= navigator_.corrects_troposphere();
  }

 private:
  // A search on its way to a channel.
  struct Attempt {
    const Target* target;
    SearchPlan plan;
    int64_t first;
    std::optional<Detection> detection;
    int64_t refine_from = 0;
    int refine_periods = 0;
    std::optional<Handover> handover;
  };

  void solve(int64_t epoch_ns, bool is_wanted) {
    for (Band& band : bands_) {
      while (const std::optional<Alert> alert = band.monitor().take_until(epoch_ns))
        listener_.alerted(*alert);
    }
    std::optional<Navigator::Result> result = navigator_.at_epoch(epoch_ns, channels_, broadcasts_);
    if (!result) return;
    SpoofingMonitor::Signals loud;
    for (Band& band : bands_) {
      if (band.monitor().is_loud())
        loud.insert(band.inputs()[0].signals.begin(), band.inputs()[0].signals.end());
    }
    if (const std::optional<Alert> alert = spoofing_.watch(result->epoch, loud, result->fix))
      listener_.alerted(*alert);
    result->epoch.leap_notice = broadcasts_.leap_notice;
    if (is_wanted) listener_.measured(result->epoch, result->fix);
  }

  // Returns false if every band ends before `t_ns`. It reads the band that is furthest behind first, or a
  // simulation would block on another band's full ring.
  bool read_until(int64_t t_ns) {
    const auto end_ns = [](const Band& band) { return band.clock().time_ns(band.end()); };
    for (;;) {
      Band& behind = *std::ranges::min_element(
          bands_, {}, [&](const Band& band) { return std::pair(band.ended(), end_ns(band)); });
      if (behind.ended() || end_ns(behind) >= t_ns) break;
      behind.read_more();
    }
    return std::ranges::any_of(bands_, [&](const Band& band) { return end_ns(band) >= t_ns; });
  }

  // Reads `wanted` code periods from sample `first`, and one spare. Returns how many the band has.
  int periods_ahead(const Target& target, int64_t first, int wanted) {
    const double period_samples = 1.001 * target.period_s() * target.sample_rate_hz();
    const double spare = 1.05;
    read_until(target.band->clock().time_ns(first + std::llround((wanted + spare) * period_samples) + 2));
    return std::min(
        wanted, static_cast<int>(static_cast<double>(target.band->end() - first) / period_samples - spare));
  }

  // From the satellite's signal that knows its time best.
  std::optional<Detection> predict(const Target& target, int64_t first) const {
    std::optional<Detection> best;
    for (const Channel& channel : channels_) {
      if (channel.target().sender() != target.sender()) continue;
      const std::optional<Detection> one = channel.predict(target, first);
      if (one && (!best || one->ambiguity_ns > best->ambiguity_ns)) best = one;
    }
    return best;
  }

  // The size of a batch is fixed, so that the threads do not change what is searched for.
  std::vector<Attempt> due_searches() {
    constexpr size_t kBatch = 16;
    std::vector<Attempt> attempts;
    std::set<const Target*> pending;
    while (attempts.size() < kBatch) {
      std::optional<SearchQueue::Task> task = queue_.next(now_ns_, pending);
      if (!task) break;
      pending.insert(task->target);
      const int64_t first = task->target->band->clock().first_index_from(now_ns_);
      task->plan.periods = task->hands_over ? 0 : periods_ahead(*task->target, first, task->plan.periods);
      attempts.push_back(
          {task->target, task->plan, first, task->hands_over ? predict(*task->target, first) : std::nullopt});
    }
    return attempts;
  }

  // A detection is verified on later samples, whose noise is independent, if the recording has enough.
  void plan_refinement(Attempt& attempt, const Detection& detection) {
    const Target& target = *attempt.target;
    const int wanted = refinement_periods(detection);
    const int64_t after =
        attempt.first + std::llround(attempt.plan.periods * target.period_s() * target.sample_rate_hz());
    attempt.refine_from = periods_ahead(target, after, wanted) < wanted / 2 ? attempt.first : after;
    attempt.refine_periods = periods_ahead(target, attempt.refine_from, wanted);
  }

  // A GPU takes neighbours that differ only in their codes as one batch. Each CPU thread takes one at a time.
  void search(std::vector<Attempt>& attempts) {
    const auto find = [&](std::span<Attempt> batch, size_t member) {
      if (batch[0].plan.periods <= 0) return;
      std::vector<const Target*> targets(batch.size());
      std::ranges::transform(batch, targets.begin(), &Attempt::target);
      const auto found = searches_[member].find(targets, batch[0].first, batch[0].plan);
      for (size_t i = 0; i < batch.size(); ++i) batch[i].detection = found[i];
    };
    if (!config_.backend.is_cuda()) {
      team_.run(attempts.size(), [&](size_t index, size_t member) { find({&attempts[index], 1}, member); });
      return;
    }
    const auto kind = [](const Attempt& one) {
      return std::tuple(one.target->signal, one.target->carrier_hz, one.plan);
    };
    for (std::span rest(attempts); !rest.empty();) {
      const size_t most = std::min(rest.size(), largest_batch(*rest[0].target, rest[0].plan));
      size_t count = 1;
      while (count < most && kind(rest[count]) == kind(rest[0])) ++count;
      find(rest.first(count), 0);
      rest = rest.subspan(count);
    }
  }

  void acquire(std::vector<Attempt>& attempts) {
    constexpr int kFewestToRefine = 8;
    search(attempts);
    for (Attempt& one : attempts) {
      if (one.detection) plan_refinement(one, *one.detection);
    }
    team_.run(attempts.size(), [&](size_t index, size_t member) {
      Attempt& one = attempts[index];
      if (one.detection && one.refine_periods >= kFewestToRefine)
        one.handover = refine(*one.detection, one.refine_from, one.refine_periods, *correlators_[member]);
    });
    for (const Attempt& one : attempts) {
      if (one.handover && !queue_.is_tracked(*one.target))
        open_channel(*one.target, one.first, *one.handover);
    }
  }

  void open_channel(const Target& target, int64_t first, const Handover& handover) {
    const double cn0_dbhz = cn0_dbhz_of(target, handover.signal_power, handover.noise_power);
    if (queue_.is_cross_correlation(target, handover.oscillator.doppler_hz, cn0_dbhz)) return;
    queue_.note_tracked(target, handover.oscillator.doppler_hz, cn0_dbhz);
    if (target.component == &target.signal->main_component())
      listener_.acquired(
          {now_ns_, target.satellite, target.signal, target.frequency_channel,
           handover.oscillator.doppler_hz * (1 - target.component->offset_hz / target.carrier_hz),
           handover.oscillator.at(first).code_s * target.component->chip_rate_hz(), cn0_dbhz});
    std::unique_ptr<Decoder>& decoder = decoders_[&target];
    if (!decoder) decoder = make_decoder(*target.data, target.satellite, target.frequency_channel);
    channels_.emplace_back(handover, *decoder, config_.loops);
  }

  void drop_lost_channels() {
    channels_.remove_if([&](const Channel& channel) {
      queue_.note_tracked(channel.target(), channel.last_doppler_hz(), channel.last_cn0_dbhz());
      if (channel.lost())
        queue_.note_lost(channel.target(), now_ns_, channel.last_doppler_hz(), channel.last_cn0_dbhz());
      return channel.lost();
    });
  }

  // The next step's samples are read meanwhile.
  void track(int64_t epoch_ns) {
    const int64_t next_ns = now_ns_ + step_ns_;
    std::vector<std::pair<Channel*, int64_t>> limits;
    for (Channel& channel : channels_) {
      const Band& band = *channel.target().band;
      limits.emplace_back(&channel, std::min(band.end(), band.clock().first_index_from(now_ns_)));
    }
    for (Band& band : bands_) band.hold_until(band.clock().first_index_from(next_ns));
    team_.run(
        limits.size(),
        [&](size_t index, size_t member) {
          limits[index].first->track(limits[index].second, epoch_ns, *correlators_[member]);
        },
        [&] { read_until(next_ns); });
    broadcasts_.sampled_ns = now_ns_;
    for (Channel& channel : channels_) channel.decode(broadcasts_);
    for (Band& band : bands_) {
      int64_t needed = std::min(band.end(), band.clock().first_index_from(now_ns_));
      for (const Channel& channel : channels_) {
        if (channel.target().band == &band) needed = std::min(needed, channel.next_sample());
      }
      band.release_before(needed);
    }
  }

  const Config& config_;
  Listener& listener_;
  Summary& summary_;
  std::vector<Band> bands_;
  std::vector<Target> targets_;
  int64_t step_ns_;
  int64_t now_ns_;
  SearchQueue queue_;
  Broadcasts& broadcasts_;
  Navigator navigator_;
  SpoofingMonitor spoofing_;
  std::map<const Target*, std::unique_ptr<Decoder>> decoders_;
  std::list<Channel> channels_;
  std::vector<std::unique_ptr<kernels::Correlator>> correlators_;  // these two for each of the team
  std::vector<Search> searches_;
  Team team_;
};

// The inputs for each stretch of tracking, with the signals that are in their band then. Stretches with none
// are left out, unless all are.
std::vector<std::vector<Input>> stretches_of(std::vector<Input> inputs) {
  const size_t count = inputs.at(0).resumptions.size() + 1;
  std::vector<std::vector<Input>> stretches(count);
  std::vector<Input> refused;
  for (Input& input : inputs) {
    if (input.resumptions.size() + 1 != count)
      throw InputError("{} has other gaps or changes of tuning than the first input", input.name);
    if (count == 1) {
      stretches[0].push_back(std::move(input));
      continue;
    }
    std::vector<Resumption> parts = std::exchange(input.resumptions, {});
    parts.insert(parts.begin(), {input.first_sample, input.lo_hz, input.read});
    for (size_t i = 0; i < count; ++i) {
      Input part = input;
      part.first_sample = parts[i].first_sample;
      part.lo_hz = parts[i].lo_hz;
      part.read = std::move(parts[i].read);
      std::erase_if(part.signals, [&](const gnss::Signal* signal) { return !holds_signal(part, *signal); });
      if (!part.signals.empty()) stretches[i].push_back(std::move(part));
    }
    refused.push_back(std::move(input));
  }
  const size_t skipped =
      std::erase_if(stretches, [](const std::vector<Input>& stretch) { return stretch.empty(); });
  if (skipped == count) return {refused};
  if (skipped > 0)
    warn(fmt::format("{} of {} stretches are tuned away from the signals, and are skipped", skipped, count));
  return stretches;
}

}  // namespace

Summary run_receiver(std::vector<Input> inputs, const Config& config, Listener& listener) {
  Summary summary = {.broadcasts = Broadcasts(config)};
  Dating dating = {config.start};
  bool started = false;
  try {
    for (std::vector<Input>& stretch : stretches_of(std::move(inputs))) {
      Receiver receiver(std::move(stretch), config, listener, summary, dating);
      receiver.read_first_samples();
      if (!started) listener.started();
      started = true;
      receiver.run();
    }
  } catch (...) {
    if (started) listener.stopped(summary.broadcasts);
    warn_of_date(dating, config, summary.broadcasts);
    throw;
  }
  warn_of_date(dating, config, summary.broadcasts);
  return summary;
}

}  // namespace navforge::receiver
