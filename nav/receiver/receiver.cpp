#include "navforge/nav/receiver/receiver.hpp"

#include <algorithm>
#include <utility>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/receiver/acquisition/search_queue.hpp"
#include "navforge/nav/receiver/solution/navigator.hpp"

namespace navforge::receiver {
namespace {

constexpr int64_t kStepNs = 20'000'000;
constexpr int64_t kSearchEveryNs = 250'000'000;
// An epoch is solved this long after it, once the code periods for the array's phases have ended.
constexpr int64_t kEpochSettledNs = kArrayReachNs + 4'000'000;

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
        now_ns_(first_common_ns(bands_)),
        correlator_(kernels::make_correlator(config.backend)),
        search_(config.backend),
        queue_(targets_, config.max_doppler_hz, now_ns_),
        broadcasts_(summary.broadcasts),
        navigator_(config, bands_, dating) {}

  // A wrong format often shows in the first samples.
  void read_first_samples() { read_until(now_ns_ + 1); }

  void run() {
    const SampleClock epochs(config_.rate_hz);
    int64_t epoch = epochs.first_index_from(now_ns_);
    int64_t next_search_ns = now_ns_;
    while (read_until(now_ns_ + 1)) {
      if (now_ns_ >= next_search_ns) {
        drop_lost_channels();
        while (const std::optional<SearchQueue::Task> task = queue_.next(now_ns_))
          acquire(*task->target, task->plan);
        next_search_ns += kSearchEveryNs;
        listener_.reached(now_ns_);
      }
      const int64_t epoch_ns = epochs.time_ns(epoch);
      now_ns_ = std::min(now_ns_ + kStepNs, epoch_ns + kEpochSettledNs);
      const bool whole = read_until(now_ns_);
      for (Band& band : bands_) track(band, epoch_ns);
      if (now_ns_ < epoch_ns + kEpochSettledNs || !whole) continue;
      ++epoch;
      if (auto result = navigator_.at_epoch(epoch_ns, channels_, broadcasts_)) {
        result->epoch.leap_notice = broadcasts_.leap_notice;
        listener_.measured(result->epoch, result->fix);
      }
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
    summary_.corrected_troposphere &= navigator_.corrects_troposphere();
  }

 private:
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

  void acquire(const Target& target, SearchPlan plan) {
    constexpr int kFewestToRefine = 8;
    const int64_t first = target.band->clock().first_index_from(now_ns_);
    plan.periods = periods_ahead(target, first, plan.periods);
    const std::optional<Detection> detection =
        plan.periods > 0 ? search_.find(target, first, plan) : std::nullopt;
    if (!detection) return;

    // The detection is verified on later samples, whose noise is independent, if the recording has enough.
    int64_t from = first + std::llround(plan.periods * target.period_s() * target.sample_rate_hz());
    const int wanted = refinement_periods(*detection);
    if (periods_ahead(target, from, wanted) < wanted / 2) from = first;
    const int periods = periods_ahead(target, from, wanted);
    const std::optional<Handover> handover =
        periods >= kFewestToRefine ? refine(*detection, from, periods, *correlator_) : std::nullopt;
    if (!handover) return;

    const double cn0_dbhz = cn0_dbhz_of(target, handover->signal_power, handover->noise_power);
    if (queue_.is_cross_correlation(target, handover->oscillator.doppler_hz, cn0_dbhz)) return;
    queue_.note_tracked(target, handover->oscillator.doppler_hz, cn0_dbhz);
    listener_.acquired(
        {now_ns_, target.satellite, target.signal, target.frequency_channel,
         handover->oscillator.doppler_hz * (1 - target.component->offset_hz / target.carrier_hz),
         handover->oscillator.at(first).code_s * target.component->chip_rate_hz(), cn0_dbhz});
    std::unique_ptr<Decoder>& decoder = decoders_[&target];
    if (!decoder) decoder = make_decoder(*target.signal, target.satellite);
    if (decoder) channels_.emplace_back(*handover, *decoder, config_.loops);
  }

  void drop_lost_channels() {
    channels_.remove_if([&](const Channel& channel) {
      queue_.note_tracked(channel.target(), channel.last_doppler_hz(), channel.last_cn0_dbhz());
      if (channel.lost())
        queue_.note_lost(channel.target(), now_ns_, channel.last_doppler_hz(), channel.last_cn0_dbhz());
      return channel.lost();
    });
  }

  // Correlates in batches. Each holds every channel's code periods up to the next update of its loops.
  void track(Band& band, int64_t epoch_ns) {
    const int64_t limit = std::min(band.end(), band.clock().first_index_from(now_ns_));
    int64_t needed = limit;
    do {
      jobs_.clear();
      for (Channel& channel : channels_) {
        if (channel.target().band == &band) channel.plan(limit, epoch_ns, jobs_);
      }
      sums_.resize(jobs_.size());
      correlator_->correlate(band.planes(), jobs_, sums_);
      std::span<const kernels::TapSums> rest = sums_;
      for (Channel& channel : channels_) channel.absorb(rest, epoch_ns, broadcasts_);
    } while (!jobs_.empty());
    for (const Channel& channel : channels_) {
      if (channel.target().band == &band) needed = std::min(needed, channel.next_sample());
    }
    band.release_before(needed);
  }

  const Config& config_;
  Listener& listener_;
  Summary& summary_;
  std::vector<Band> bands_;
  std::vector<Target> targets_;
  int64_t now_ns_;
  std::unique_ptr<kernels::Correlator> correlator_;
  Search search_;
  SearchQueue queue_;
  Broadcasts& broadcasts_;
  Navigator navigator_;
  std::map<const Target*, std::unique_ptr<Decoder>> decoders_;
  std::list<Channel> channels_;
  std::vector<kernels::Correlation> jobs_;
  std::vector<kernels::TapSums> sums_;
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
