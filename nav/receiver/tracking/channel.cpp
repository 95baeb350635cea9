#include "navforge/nav/receiver/tracking/channel.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::receiver {

Channel::Channel(const Handover& handover, Decoder& decoder, const LoopConfig& config)
    : oscillator_(handover.oscillator),
      loops_(handover, config),
      replica_(handover.replica),
      decoder_(&decoder),
      satellite_(decoder.satellite()),
      pattern_(sign_pattern(target(), *target().component, decoder)),
      sync_(SymbolSync(pattern_)),
      symbols_(target(), decoder),
      period_(oscillator_.period + 1),
      next_sample_(oscillator_.start_of(period_)),
      array_products_(target().band->inputs().size() - 1),
      last_lock_period_(period_),
      last_frame_period_(period_),
      last_doppler_hz_(oscillator_.doppler_hz),
      last_cn0_dbhz_(loops_.cn0_dbhz()) {
  decoder.restart();
  if (pattern_.size() == 1) found_pattern_start_ = 0;
  if (target().component == target().data) return;
  sync_ = OverlaySync(pattern_);
  data_replica_ = target().replica(*target().data);
  data_turn_ = std::polar(1.0, (target().component->phase_deg - target().data->phase_deg) * kRadPerDeg);
}

// L2C's pilot lasts 1.5 s, so it is taken up once the time is known. It is as strong as the data, and in
// phase.
void Channel::take_long_pilot() {
  for (const gnss::Component& part : target().signal->components) {
    if (part.code_period_ns == target().component->code_period_ns) continue;
    long_code_ = levels_of(part.code(target().satellite.prn));
    long_replica_ = target().replica(part);
    data_replica_ = std::exchange(replica_, long_replica_);
    loops_.take_pilot();
  }
}

bool Channel::ends_update(int64_t period) const {
  return floor_mod(period + 1 - pattern_start_.value_or(0), loops_.periods_per_update()) == 0;
}

void Channel::track(int64_t limit, int64_t epoch_ns, kernels::Correlator& correlator) {
  for (plan(limit, epoch_ns); !jobs_.empty(); plan(limit, epoch_ns)) {
    sums_.resize(jobs_.size());
    correlator.correlate(target().band->planes(), jobs_, sums_);
    absorb(epoch_ns);
  }
}

// The jobs for the periods up to the loops' next update.
void Channel::plan(int64_t limit, int64_t epoch_ns) {
  jobs_.clear();
  int64_t first = next_sample_;
  for (int64_t period = period_;; ++period) {
    const int64_t end = oscillator_.start_of(period + 1);
    if (end > limit) return;
    auto [job, position] = oscillator_.period_job(period, first, end);
    // What rounding leaves goes into the next period, so that the mean position is exact.
    const int64_t steps = std::llround(position + position_carry_);
    position_carry_ += position - static_cast<double>(steps);
    for (const int64_t tap_steps : loops_.tap_steps()) add_tap(job, *replica_, steps + tap_steps);
    if (long_replica_) {
      const gnss::Component& data = *target().data;
      std::vector<int64_t> positions;
      for (const int64_t tap_steps : loops_.tap_steps()) positions.push_back(steps + tap_steps);
      long_replica_->move_to(long_code_, *ns_of_week(period) / data.code_period_ns * data.code_length_chips,
                             positions);
    }
    if (data_replica_) add_tap(job, *data_replica_, steps);
    jobs_.push_back(job);

    const bool compare =
        beam_ || (!array_products_.empty() &&
                  std::abs(target().band->clock().time_ns((first + end) / 2) - epoch_ns) < kArrayReachNs);
    planned_.push_back({end, compare ? static_cast<int>(array_products_.size()) : 0});
    if (!beam_) job.tap_count = 1;
    for (job.input = 1; job.input <= planned_.back().other_antennas; ++job.input) jobs_.push_back(job);
    if (ends_update(period)) return;
    first = end;
  }
}

void Channel::absorb(int64_t epoch_ns) {
  std::span<const kernels::TapSums> sums = sums_;
  const SampleClock& clock = target().band->clock();
  const int64_t epoch_sample = clock.first_index_from(epoch_ns);
  if (next_sample_ <= epoch_sample && epoch_sample < planned_.back().end &&
      (loops_.is_valid() || discriminators_)) {
    reading_ = {oscillator_.after(-clock.seconds_after(epoch_ns, oscillator_.sample)),
                loops_.cn0_dbhz(),
                loops_.code_sigma_s(),
                loops_.doppler_sigma_hz(),
                loops_.distortion_s(),
                loops_.peak_width()};
  }
  for (const Planned& planned : planned_) {
    Beam::Taps taps;
    for (int tap = 0; tap < kernels::kMostTaps; ++tap) taps[tap] = tap_sum(sums[0], tap);
    add_period(beam_ ? beam_->combine(sums.first(1 + planned.other_antennas)) : taps);
    for (int k = 0; k < planned.other_antennas && !beam_; ++k)
      array_products_[k] += tap_sum(sums[k + 1], kPromptTap) * std::conj(tap_sum(sums[0], kPromptTap));
    sums = sums.subspan(1 + planned.other_antennas);
    next_sample_ = planned.end;
    ++period_;
  }
  planned_.clear();
  if (ends_update(period_ - 1)) update_loops();
}

void Channel::add_period(const Beam::Taps& sums) {
  const auto taps = static_cast<int>(loops_.tap_steps().size());
  const int64_t place = floor_mod(period_ - pattern_start_.value_or(0), std::ssize(pattern_));
  const double sign = pattern_start_ ? pattern_[place] : 1;
  TapValues values{};
  for (int tap = 0; tap < taps; ++tap) values[tap] = sign * sums[tap];
  const bool ends_symbol = !data_replica_ && place + 1 == std::ssize(pattern_);
  loops_.add_period(values, !pattern_start_ || ends_symbol || ends_update(period_));

  if (!found_pattern_start_) {
    found_pattern_start_ = std::visit(
        [&](auto& sync) {
          return sync.push(period_, values[kPromptTap], loops_.signal_power(), loops_.noise_power());
        },
        sync_);
  }
  if (discriminators_) discriminators_->add_period(values, period_ - *pattern_start_);
  if (!pattern_start_) return;
  const double upright = decoder_->follows_overlay() && polarity_ == Polarity::kInverted ? -1 : 1;
  symbols_.add(upright * (data_turn_ * sums[data_replica_ ? taps : kPromptTap]).real(), period_, place);
}

void Channel::set_polarity(Polarity polarity) {
  if (polarity != polarity_) carrier_offset_cycles_.reset();
  polarity_ = polarity;
}

void Channel::decode(Broadcasts& broadcasts) {
  for (const auto [value, last_period, starts_pattern] : symbols_.waiting()) {
    if (starts_pattern && decoder_->follows_overlay()) decoder_->restart();
    const std::optional<FrameEnd> end = decoder_->push(value, broadcasts);
    if (!end) continue;
    const int64_t period = last_period - int64_t{end->symbols_ago} * symbols_.periods_each();
    last_frame_period_ = period;
    if (decoder_->satellite().prn != 0) satellite_ = decoder_->satellite();
    if (end->ns_of_week) set_time(period + 1, *end->ns_of_week);
    if (end->on_a_second) period_on_a_second_ = period + 1;
    if (!data_replica_ && last_unlocked_period_ <= period)
      set_polarity(end->inverted ? Polarity::kInverted : Polarity::kUpright);
  }
  symbols_.clear();
}

void Channel::update_loops() {
  oscillator_ = oscillator_.at(next_sample_);
  if (discriminators_) {
    loops_.coast();
  } else {
    loops_.update(oscillator_);
  }
  update_beam();
  pattern_start_ = found_pattern_start_;
  if (period_zero_ns_ && !data_replica_) take_long_pilot();
  if (!loops_.phase_locked()) {
    last_unlocked_period_ = period_;
    polarity_ = Polarity::kUnknown;
    carrier_offset_cycles_.reset();
  } else if (loops_.is_valid()) {
    last_lock_period_ = period_;
    last_doppler_hz_ = oscillator_.doppler_hz;
    last_cn0_dbhz_ = loops_.cn0_dbhz();
    if (loops_.pilot_sign() == 0 || !pattern_start_) return;
    set_polarity(loops_.pilot_sign() < 0 ? Polarity::kInverted : Polarity::kUpright);
    last_frame_period_ = period_;  // the secondary code proves as much as a frame
  }
}

void Channel::update_beam() {
  const bool nulled = target().band->nulled_since(next_sample_);
  if (nulled != beam_.has_value()) carrier_offset_cycles_.reset();
  if (nulled && beam_) {
    beam_->steer();
  } else if (nulled) {
    beam_.emplace(target().band->inputs().size());
  } else if (beam_) {
    oscillator_.step_phase(beam_->first_antenna_cycles());
    beam_.reset();
  }
}

std::optional<Reading> Channel::take_reading() {
  std::optional<Reading> reading = std::exchange(reading_, std::nullopt);
  if (reading) reading->array_products = array_products_;
  std::ranges::fill(array_products_, 0);
  if (!discriminators_) return loops_.is_valid() ? reading : std::nullopt;
  const std::optional<Discriminators::Errors> errors = discriminators_->take(loops_);
  if (!errors || !reading) return std::nullopt;
  last_lock_period_ = last_frame_period_ = period_;
  last_doppler_hz_ = oscillator_.doppler_hz;
  reading->oscillator.code_s += errors->code_s;
  reading->oscillator.doppler_hz += errors->doppler_hz;
  return Reading{reading->oscillator,
                 discriminators_->cn0_dbhz(),
                 errors->code_sigma_s,
                 errors->doppler_sigma_hz,
                 0,
                 0,
                 true};
}

void Channel::guide(const std::optional<Guidance>& guidance) {
  constexpr double kGuidedBelowDbhz = 30;  // of the tracked component, with 3 dB of hysteresis
  constexpr int64_t kRunNs = 20'000'000;
  const double share_db = 10 * std::log10(target().power_share);
  const bool is_strong = discriminators_ && discriminators_->cn0_dbhz() + share_db > kGuidedBelowDbhz;
  if (discriminators_ && (!guidance || is_strong)) {
    discriminators_.reset();
    released_period_ = period_;
    if (is_strong) last_lock_period_ = last_frame_period_ = period_;
  }
  if (!guidance || !pattern_start_ || since_s(released_period_) < 0.8) return;
  if (!discriminators_) {
    if (loops_.is_valid() && loops_.cn0_dbhz() + share_db > kGuidedBelowDbhz - 3) return;
    const auto pilot_periods =
        static_cast<int>(std::max<int64_t>(2, kRunNs / target().component->code_period_ns));
    discriminators_.emplace(target(), data_replica_ ? pilot_periods : symbols_.periods_each());
  }
  oscillator_ = oscillator_.at(next_sample_);
  const double ahead_s = target().band->clock().seconds_after(guidance->sampled_ns, next_sample_);
  const double off_m = pseudorange_m(oscillator_, guidance->clock_time) +
                       ahead_s * (kSpeedOfLightMps - guidance->rate_mps) - guidance->pseudorange_m;
  const double most_s = 2 / target().component->chip_rate_hz();  // that the replica's margin allows
  oscillator_.code_s += std::clamp(off_m / kSpeedOfLightMps, -most_s, most_s);
  oscillator_.doppler_hz = -guidance->rate_mps * target().carrier_hz / kSpeedOfLightMps;
  oscillator_.doppler_hzps = 0;
}

double Channel::pseudorange_m(const Oscillator& oscillator, GpsTime clock_time) const {
  const GpsTime period_start = nearest_time(clock_time, *ns_of_week(oscillator.period));
  return kSpeedOfLightMps * (seconds_from_ns(clock_time - period_start) - oscillator.code_s);
}

// All of a satellite's codes and patterns started together. This channel knows the time modulo its pattern,
// or at first modulo its code.
std::optional<Detection> Channel::predict(const Target& other, int64_t sample) const {
  constexpr double kWeakerDb = 4;  // that the other may be
  if (since_s(last_lock_period_) > 0.1 || discriminators_) return std::nullopt;
  const int64_t period_ns = target().component->code_period_ns;
  const int64_t other_ns = other.component->code_period_ns;
  const int64_t span_ns =
      period_zero_ns_ ? kNsPerWeek : period_ns * (pattern_start_ ? std::ssize(pattern_) : 1);
  const int64_t sent_ns =
      ns_of_week(oscillator_.period).value_or((oscillator_.period - pattern_start_.value_or(0)) * period_ns);
  const int64_t t_ns = other.band->clock().time_ns(sample);
  const Oscillator then = oscillator_.after(other.band->clock().seconds_after(t_ns, sample) -
                                            target().band->clock().seconds_after(t_ns, oscillator_.sample));
  const double ratio = other.carrier_hz / target().carrier_hz;
  const Oscillator predicted = {.target = &other,
                                .sample = sample,
                                .code_s = seconds_from_ns(floor_mod(sent_ns, other_ns)) + then.code_s,
                                .doppler_hz = ratio * then.doppler_hz,
                                .doppler_hzps = ratio * then.doppler_hzps};
  const double snr = std::pow(10, (last_cn0_dbhz_ - kWeakerDb) / 10) * other.power_share * other.period_s();
  return Detection{predicted.at(sample), snr, std::gcd(span_ns, other_ns)};
}

std::optional<int64_t> Channel::ns_of_week(int64_t period) const {
  if (!period_zero_ns_) return std::nullopt;
  return floor_mod(*period_zero_ns_ + period * target().component->code_period_ns, kNsPerWeek);
}

// Sign patterns repeat from the start of the system's own week.
void Channel::set_time(int64_t period, int64_t ns_of_week) {
  const int64_t period_ns = target().component->code_period_ns;
  const int64_t lag_ns = gnss::facts_of(satellite_.system).time_lag_s * kNsPerSecond;
  period_zero_ns_ = ns_of_week - period * period_ns;
  if (!found_pattern_start_) found_pattern_start_ = period - (ns_of_week - lag_ns) / period_ns;
}

void Channel::measure_carrier(const Reading& reading, Measurement& measurement) {
  const double range_cycles = measurement.pseudorange_m * target().carrier_hz / kSpeedOfLightMps;
  // RINEX aligns the phases of all signals in a band.
  const double cycles = (polarity_ == Polarity::kInverted ? 0.5 : 0) + target().component->phase_deg / 360 -
                        reading.oscillator.phase_cycles;
  measurement.lost_lock = !carrier_offset_cycles_;
  if (measurement.lost_lock) carrier_offset_cycles_ = std::round(range_cycles - cycles);
  measurement.carrier_cycles = cycles + *carrier_offset_cycles_;
  measurement.half_cycle_unknown = polarity_ == Polarity::kUnknown;
}

bool Channel::lost() const {
  if (discriminators_) return since_s(last_lock_period_) > 30;
  return since_s(last_lock_period_) > 1 || since_s(last_frame_period_) > (pattern_start_ ? 60 : 8);
}

}  // namespace navforge::receiver
