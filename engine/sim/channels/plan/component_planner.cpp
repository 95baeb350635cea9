#include "navforge/engine/sim/channels/plan/component_planner.hpp"

#include <algorithm>

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {

SymbolReader::SymbolReader(const gnss::Sky& sky, const gnss::Component& component,
                           gnss::SatelliteId satellite)
    : sky_(&sky),
      component_(&component),
      satellite_(satellite),
      epoch_{gnss::facts_of(satellite.system).time_lag_s * kNsPerSecond},
      secondary_(component.secondary_code != nullptr ? component.secondary_code(satellite.prn)
                                                     : gnss::Bits()) {}

const gnss::Frame& SymbolReader::frame_at(GpsTime time) {
  if (!frames_[0].contains(time)) std::swap(frames_[0], frames_[1]);
  if (!frames_[0].contains(time)) frames_[0] = component_->message(*sky_, satellite_, time);
  return frames_[0];
}

// Reading a little ahead serves the next segments too.
SymbolReader::Wide SymbolReader::period_bits(int64_t first, int count) {
  constexpr int64_t kAheadNs = kNsPerSecond / 8;
  if (first < known_first_ || first + count > known_first_ + known_count_) {
    known_first_ = first;
    known_count_ = static_cast<int>(std::clamp<int64_t>(kAheadNs / component_->code_period_ns, count, 127));
    known_bits_ = read_bits(first, known_count_);
  }
  return known_bits_ >> (first - known_first_) & ((Wide{1} << count) - 1);
}

SymbolReader::Wide SymbolReader::read_bits(int64_t first, int count) {
  Wide bits = 0;
  size_t place = secondary_.empty() ? 0 : floor_mod(first, std::ssize(secondary_));
  for (int i = 0; i < count && !secondary_.empty(); ++i) {
    bits |= Wide{secondary_[place]} << i;
    if (++place == secondary_.size()) place = 0;
  }
  const int64_t period_ns = component_->code_period_ns;
  for (int64_t i = 0; i < count && component_->message != nullptr;) {
    const GpsTime time = epoch_ + (first + i) * period_ns;
    const gnss::Frame& frame = frame_at(time);
    const int64_t left_ns = frame.symbol_ns - (time - frame.start) % frame.symbol_ns;
    const int64_t end = std::min<int64_t>(count, i + (left_ns + period_ns - 1) / period_ns);
    if (frame.symbol_at(time) != 0) bits ^= (Wide{1} << end) - (Wide{1} << i);
    i = end;
  }
  return bits;
}

// A subcarrier starts with each code period, and the planner counts its phase from the run's start.
ComponentPlanner::ComponentPlanner(const Stage& stage, const gnss::Signal& signal,
                                   gnss::SatelliteId satellite, std::shared_ptr<const FilteredCode> code)
    : sky_(stage.sky.get()),
      satellite_(satellite),
      start_(stage.start),
      component_(code->component),
      code_(std::move(code)),
      symbols_(*stage.sky, *component_, satellite),
      phase_cycles_(component_->phase_deg / 360 +
                    component_->offset_hz *
                        seconds_from_ns((start_ - symbols_.epoch()) % component_->code_period_ns)),
      periods_per_s_(1 / seconds_from_ns(component_->code_period_ns)) {
  if (code_->is_joint) second_symbols_.emplace(*stage.sky, signal.components[1], satellite);
}

void ComponentPlanner::update_lag(GpsTime time) {
  if (component_->lag_s != nullptr) lag_s_ = sky_->flight(satellite_, time).mixed(component_->lag_s);
}

void ComponentPlanner::add(const SampleSegment& segment, SegmentDelay delay,
                           const kernels::CarrierMotion& carrier, kernels::Plan& out) {
  kernels::CarrierMotion part = carrier;
  part.amplitude *= code_->amplitude_share;
  delay.value_s += lag_s_;
  part.phase_cycles += phase_cycles_;
  // Whole code periods since the epoch stay integers.
  const SampleSegment::Periods& arrival =
      segment.periods(start_ - symbols_.epoch(), component_->code_period_ns);

  if (!code_->waveform) {
    const double chips = (arrival.rest_s - delay.at_first_sample_s()) * component_->chip_rate_hz();
    const double whole = std::floor(chips);
    return add_train({arrival.whole * component_->code_length_chips + static_cast<int64_t>(whole),
                      chips - whole, segment.sample_s(delay) * component_->chip_rate_hz()},
                     part, out);
  }
  // A block is read at the nominal chip rate, so it takes the delay of its middle.
  const double periods = (arrival.rest_s - delay.value_s) * periods_per_s_ + code_->waveform->lead_periods();
  const double whole = std::floor(periods);
  const double step_periods = kernels::kBlockSamples * segment.sample_s(delay) * periods_per_s_;
  const int64_t first_period = arrival.whole + static_cast<int64_t>(whole);
  const int count = static_cast<int>(step_periods * segment.blocks) + 3;
  out.add(*code_->waveform, {periods - whole, step_periods, symbols_.period_bits(first_period - 1, count)},
          part);
}

const uint8_t* ComponentPlanner::modulated(int64_t first_chip, int64_t count) {
  const int64_t length = component_->code_length_chips;
  modulated_.resize(count);
  for (int64_t done = 0; done < count;) {
    const int64_t chip = first_chip + done;
    const int64_t in_period = std::min(length - chip % length, count - done);
    auto negation = static_cast<uint8_t>(symbols_.period_bits(chip / length, 1));
    if (second_symbols_) negation += 2 * static_cast<uint8_t>(second_symbols_->period_bits(chip / length, 1));
    kernels::negate_states(std::span(code_->chips).subspan(chip % length, in_period), state_count(), negation,
                           &modulated_[done]);
    done += in_period;
  }
  return modulated_.data();
}

void ComponentPlanner::add_train(const kernels::TrainMotion& train, const kernels::CarrierMotion& carrier,
                                 kernels::Plan& out) {
  if (code_->windows != nullptr) {
    const auto [first_chip, patterns] = out.add(*code_->windows, train, carrier);
    const int chips = code_->windows->window_chips();
    kernels::fill_window_patterns(modulated(first_chip, std::ssize(patterns) + chips - 1), chips,
                                  state_count(), patterns);
    return;
  }
  const auto [first_chip, patterns] = out.add(*code_->groups, train, carrier);
  const uint8_t* states = modulated(first_chip, std::ssize(patterns) * kernels::kGroupChips);
  for (uint8_t& pattern : patterns) {
    pattern = kernels::chip_pattern(states, kernels::kGroupChips, state_count());
    states += kernels::kGroupChips;
  }
}

}  // namespace navforge::sim
