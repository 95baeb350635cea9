#include "navforge/nav/receiver/tracking/channel.hpp"

#include <algorithm>
#include <utility>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::receiver {
namespace {

// The signs of the periods of one symbol, or of a pilot's secondary code.
std::vector<float> sign_pattern(const Target& target, const Decoder& decoder) {
  const gnss::Component& component = *target.component;
  const gnss::Bits secondary =
      component.secondary_code != nullptr ? component.secondary_code(target.satellite.prn) : gnss::Bits();
  return levels_of(secondary.empty() ? gnss::Bits(decoder.symbol_ns() / component.code_period_ns)
                                     : secondary);
}

}  // namespace

Channel::Channel(const Handover& handover, Decoder& decoder, const LoopConfig& config)
    : oscillator_(handover.oscillator),
      loops_(handover, config),
      replica_(handover.replica),
      decoder_(&decoder),
      pattern_(sign_pattern(target(), *decoder_)),
      sync_(pattern_),
      period_(oscillator_.period + 1),
      next_sample_(oscillator_.start_of(period_)),
      array_products_(target().band->inputs().size() - 1),
      last_lock_period_(period_),
      last_frame_period_(period_),
      last_doppler_hz_(oscillator_.doppler_hz),
      last_cn0_dbhz_(loops_.cn0_dbhz()) {
  decoder.restart();
  if (target().component->message != nullptr) return;
  // A pilot is tracked. Each code period of its data component is one symbol, in phase or in antiphase.
  const gnss::Component& data = *std::ranges::find_if(
      target().signal->components, [](const gnss::Component& part) { return part.message != nullptr; });
  data_replica_ = target().replica(data);
  data_sign_ = std::cos((data.phase_deg - target().component->phase_deg) * kRadPerDeg);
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
  if (next_sample_ <= epoch_sample && epoch_sample < planned_.back().end && loops_.is_valid()) {
    const SampleClock::Instant from = clock.instant(oscillator_.sample);
    reading_ = {oscillator_.after((static_cast<double>(epoch_ns - from.t_ns) - from.fraction_ns) * 1e-9),
                loops_.cn0_dbhz(), loops_.code_sigma_s(), loops_.doppler_sigma_hz()};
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

  if (!found_pattern_start_)
    found_pattern_start_ =
        sync_.push(period_, values[kPromptTap], loops_.signal_power(), loops_.noise_power());
  if (data_replica_) {
    symbols_.push_back({static_cast<float>(data_sign_ * sums[taps].real()), period_});
  } else if (pattern_start_) {
    symbol_ += values[kPromptTap].real();
    if (ends_symbol) symbols_.push_back({static_cast<float>(std::exchange(symbol_, 0)), period_});
  }
}

void Channel::decode(Broadcasts& broadcasts) {
  for (const auto [value, period] : symbols_) {
    const std::optional<FrameEnd> end = decoder_->push(value, broadcasts);
    if (!end) continue;
    last_frame_period_ = period;
    if (end->ns_of_week) set_time(period + 1, *end->ns_of_week);
    if (last_unlocked_period_ > period) continue;
    const Polarity polarity = end->inverted ? Polarity::kInverted : Polarity::kUpright;
    if (polarity != polarity_) carrier_offset_cycles_.reset();
    polarity_ = polarity;
  }
  symbols_.clear();
}

void Channel::update_loops() {
  oscillator_ = oscillator_.at(next_sample_);
  loops_.update(oscillator_);
  update_beam();
  pattern_start_ = found_pattern_start_;
  if (!loops_.phase_locked()) {
    last_unlocked_period_ = period_;
    polarity_ = Polarity::kUnknown;
    carrier_offset_cycles_.reset();
  } else if (loops_.is_valid()) {
    last_lock_period_ = period_;
    last_doppler_hz_ = oscillator_.doppler_hz;
    last_cn0_dbhz_ = loops_.cn0_dbhz();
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
  return loops_.is_valid() ? reading : std::nullopt;
}

std::optional<int64_t> Channel::ns_of_week(int64_t period) const {
  if (!period_zero_ns_) return std::nullopt;
  return floor_mod(*period_zero_ns_ + period * target().component->code_period_ns, kNsPerWeek);
}

// Sign patterns repeat from the start of the GPS week. BeiDou's 14 s lag is a whole number of them.
void Channel::set_time(int64_t period, int64_t ns_of_week) {
  const int64_t period_ns = target().component->code_period_ns;
  period_zero_ns_ = ns_of_week - period * period_ns;
  if (!found_pattern_start_) found_pattern_start_ = period - ns_of_week / period_ns;
}

void Channel::measure_carrier(const Reading& reading, Measurement& measurement) {
  const double range_cycles = measurement.pseudorange_m * target().carrier_hz / kSpeedOfLightMps;
  const double cycles = (polarity_ == Polarity::kInverted ? 0.5 : 0) - reading.oscillator.phase_cycles;
  measurement.lost_lock = !carrier_offset_cycles_;
  if (measurement.lost_lock) carrier_offset_cycles_ = std::round(range_cycles - cycles);
  measurement.carrier_cycles = cycles + *carrier_offset_cycles_;
  measurement.half_cycle_unknown = polarity_ == Polarity::kUnknown;
}

bool Channel::lost() const {
  const auto since_s = [&](int64_t period) {
    return static_cast<double>(period_ - period) * target().period_s();
  };
  return since_s(last_lock_period_) > 1 || since_s(last_frame_period_) > (pattern_start_ ? 60 : 8);
}

}  // namespace navforge::receiver
