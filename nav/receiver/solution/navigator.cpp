#include "navforge/nav/receiver/solution/navigator.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/nav/receiver/solution/geometry.hpp"

namespace navforge::receiver {
namespace {

constexpr int64_t kTravelNs = 75'000'000;
constexpr int64_t kMillisecondNs = 1'000'000;

// Snaps a time of transmission that is good to `within_ns` to the channel's code period.
void set_time_near(Channel& channel, const Reading& reading, GpsTime sent, int64_t within_ns) {
  const GpsTime roughly = sent - ns_from_seconds(reading.oscillator.code_s);
  const GpsTime start = nearest_time(roughly, 0, channel.target().component->code_period_ns);
  if (std::abs(start - roughly) < within_ns) channel.set_time(reading.oscillator.period, start.ns_of_week());
}

// AltBOC's sidebands are tracked apart, and their mean is the whole signal's. Their phases differ by that of
// the subcarrier, which keeps step with the code, so the code tells whether the mean is half a cycle off.
Measurement joined_sidebands(Measurement lower, const Measurement& upper) {
  const auto mean = [&](double Measurement::* value) { lower.*value = (lower.*value + upper.*value) / 2; };
  mean(&Measurement::pseudorange_m);
  lower.carrier_cycles += std::round(upper.carrier_cycles - lower.carrier_cycles -
                                     2 * lower.signal->sideband_hz * lower.pseudorange_m / kSpeedOfLightMps);
  for (const auto value : {&Measurement::carrier_cycles, &Measurement::doppler_hz, &Measurement::cn0_dbhz})
    mean(value);
  for (const auto sigma : {&Measurement::pseudorange_sigma_m, &Measurement::doppler_sigma_hz})
    lower.*sigma = std::hypot(lower.*sigma, upper.*sigma) / 2;
  lower.has_carrier &= upper.has_carrier;
  lower.lost_lock |= upper.lost_lock;
  lower.half_cycle_unknown |= upper.half_cycle_unknown;
  return lower;
}

// Good to some tens of milliseconds. An ephemeris supplies the week.
std::optional<GpsTime> rough_start(int64_t t_ns, const Channel& channel, const Reading& reading,
                                   const Broadcasts& broadcasts) {
  const int64_t sent_ns = *channel.ns_of_week(reading.oscillator.period);
  const std::optional<Broadcasts::Found> found = broadcasts.find(channel.satellite(), sent_ns);
  if (!found) return std::nullopt;
  return nearest_time(found->ephemeris.toe, sent_ns) + kTravelNs - t_ns;
}

}  // namespace

Navigator::Navigator(const Config& config, std::span<const Band> bands, Dating& dating)
    : config_(config), dating_(dating), fix_solver_(config.fix) {
  if (config.vector) vector_.emplace(config);
  for (const Band& band : bands) {
    std::vector<Eigen::Vector3d> baselines_m;
    double longest_m = 0;
    for (const Input& input : std::span(band.inputs()).subspan(1)) {
      baselines_m.emplace_back(input.antenna_body_m - band.inputs()[0].antenna_body_m);
      longest_m = std::max(longest_m, baselines_m.back().norm());
    }
    if (longest_m > kLongestBaselineM) {
      warn(fmt::format("no attitude: an antenna is {:.1f} m from the first, and the most is {} m", longest_m,
                       kLongestBaselineM));
    } else if (longest_m > 0 && array_band_ == nullptr) {
      array_band_ = &band;
      attitude_solver_.emplace(std::move(baselines_m));
    }
  }
}

// A recent fix predicts a range to far better than a code period, so a new channel need not wait for a frame.
void Navigator::set_time_from_fix(int64_t t_ns, Channel& channel, const Reading& reading,
                                  const Broadcasts& broadcasts) const {
  constexpr int64_t kLongestGapNs = 600 * kNsPerSecond;
  constexpr int64_t kLargestMissNs = 100'000;
  if (!last_fix_ || t_ns - last_fix_->t_ns > kLongestGapNs) return;
  const GpsTime clock_time = *dating_.start + t_ns;
  const double clock_m = last_fix_->clock_m + last_fix_->clock_mps * seconds_from_ns(t_ns - last_fix_->t_ns);
  const std::optional<TransmitState> transmitter =
      transmit_state_of(broadcasts, channel.satellite(), *channel.target().signal, clock_time,
                        clock_m + kSpeedOfLightMps * seconds_from_ns(kTravelNs));
  if (!transmitter) return;
  const double range_m =
      range_geometry_of(*transmitter, last_fix_->position_ecef_m).range_m + clock_m - transmitter->clock_m;
  set_time_near(channel, reading, clock_time - ns_from_seconds(range_m / kSpeedOfLightMps), kLargestMissNs);
}

// A satellite's signals leave it together. Those of other satellites are near enough to tell the second.
void Navigator::pass_times_on(const Readings& timed, Channel& channel, const Reading& reading) {
  constexpr int64_t kLargestMissNs = 10'000;
  const auto sent_by = [](const auto& entry) {
    return GpsTime{*entry.first->ns_of_week(entry.second.oscillator.period) +
                   ns_from_seconds(entry.second.oscillator.code_s)};
  };
  for (const auto& entry : timed) {
    if (entry.first->target().sender() != channel.target().sender()) continue;
    channel.set_satellite(entry.first->satellite());
    set_time_near(channel, reading, sent_by(entry), kLargestMissNs);
    return;
  }
  const std::optional<int64_t> period = channel.period_on_a_second();
  if (!period || timed.empty()) return;
  const int64_t since_ns = (reading.oscillator.period - *period) * channel.target().component->code_period_ns;
  channel.set_time(*period,
                   nearest_time(sent_by(timed[timed.size() / 2]) - since_ns, 0, kNsPerSecond).ns_of_week());
}

// A channel's first frame can be a false one, whose time is too far off for a fix to converge and exclude it.
void Navigator::drop_wrong_times(Readings& readings) {
  constexpr int64_t kLargestSpreadNs = 150'000'000;
  if (readings.size() < 3) return;
  const auto sent_ns = [](const auto& entry) {
    return *entry.first->ns_of_week(entry.second.oscillator.period);
  };
  std::ranges::sort(readings, {}, sent_ns);
  const GpsTime median = {sent_ns(readings[readings.size() / 2])};
  std::erase_if(readings, [&](const auto& entry) {
    return std::abs(nearest_time(median, sent_ns(entry)) - median) > kLargestSpreadNs;
  });
}

// Compares the stated start with the satellites' time. A difference that the oscillator's drift can explain
// steps the clock by whole seconds. A larger one means that the start is wrong, so it is discarded.
void Navigator::check_start(int64_t sampled_ns, const Readings& readings) {
  constexpr double kLargestErrorS = 3;  // RINEX has no room for longer pseudoranges
  constexpr double kLargestDrift = 100e-6;
  const auto ahead_s = [&](const auto& entry) {
    return entry.first->pseudorange_m(entry.second.oscillator, *dating_.start + sampled_ns - step_ns_) /
           kSpeedOfLightMps;
  };
  const auto disagrees = [&](const auto& entry) { return std::abs(ahead_s(entry)) > kLargestErrorS; };
  if (!dating_.start || last_fix_ || readings.empty() || !std::ranges::all_of(readings, disagrees)) return;
  const double step_s = seconds_from_ns(step_ns_) + std::round(ahead_s(readings[0]));
  if (dating_.in_use || std::abs(step_s) < kLargestErrorS + kLargestDrift * seconds_from_ns(sampled_ns)) {
    step_ns_ = ns_from_seconds(step_s);
    return;
  }
  warn(fmt::format("the satellites' time is more than {} s from the stated start, {}; theirs is used",
                   kLargestErrorS, to_string(*dating_.start)));
  dating_.start.reset();
  step_ns_ = 0;
}

// Sets the start from the first fix, to the nearest whole millisecond.
void Navigator::find_start(int64_t t_ns, const Readings& readings, Broadcasts& broadcasts) {
  std::optional<GpsTime> rough;
  for (size_t i = 0; i < readings.size() && !rough; ++i)
    rough = rough_start(t_ns, *readings[i].first, readings[i].second, broadcasts);
  if (!rough) return;
  Epoch epoch = measure(*rough, t_ns, readings, broadcasts);
  const std::optional<Fix> first = fix_solver_.solve(epoch, broadcasts);
  if (!first) return;
  const GpsTime start = {floor_div(rough->ns + first->t_ns - t_ns + kMillisecondNs / 2, kMillisecondNs) *
                         kMillisecondNs};
  dating_.start =
      start + int64_t{rollovers_after(start, config_, broadcasts).count} * kRolloverWeeks * kNsPerWeek;
  broadcasts.settle_date(*dating_.start);
  for (const auto& [channel, reading] : readings) channel->restart_carrier();
}

Epoch Navigator::measure(GpsTime start, int64_t t_ns, const Readings& readings,
                         const Broadcasts& broadcasts) {
  Epoch epoch = {start, t_ns};
  std::optional<Measurement> lower;
  for (const auto& [channel, reading] : readings) {
    const Target& target = channel->target();
    Measurement one = {.satellite = channel->satellite(),
                       .signal = target.signal,
                       .frequency_channel = target.frequency_channel,
                       .pseudorange_m = channel->pseudorange_m(reading.oscillator, epoch.clock_time()),
                       .doppler_hz = reading.oscillator.doppler_hz,
                       .cn0_dbhz = reading.cn0_dbhz,
                       .pseudorange_sigma_m = kSpeedOfLightMps * reading.code_sigma_s,
                       .doppler_sigma_hz = reading.doppler_sigma_hz,
                       .distortion_m = kSpeedOfLightMps * reading.distortion_s,
                       .peak_width = reading.peak_width,
                       .has_carrier = !reading.guided};
    if (one.has_carrier) channel->measure_carrier(reading, one);
    if (target.component->offset_hz < 0) lower = one;
    if (target.component->offset_hz == 0) {
      epoch.measurements.push_back(one);
    } else if (target.component->offset_hz > 0 && lower && lower->satellite == one.satellite) {
      epoch.measurements.push_back(joined_sidebands(*lower, one));
    }
  }
  for (Measurement& one : epoch.measurements)
    one.transmitter =
        transmit_state_of(broadcasts, one.satellite, *one.signal, epoch.clock_time(), one.pseudorange_m);
  augment(epoch, broadcasts);
  return epoch;
}

std::optional<ArrayAttitude> Navigator::attitude(const Result& result, const Readings& readings) {
  constexpr double kFloorRad = 0.03;
  // Nulling turns each satellite's phase by a different angle.
  const int64_t from_ns = std::max<int64_t>(0, result.epoch.t_ns + step_ns_ - 2 * kArrayReachNs);
  if (!attitude_solver_ || array_band_->nulled_since(array_band_->clock().first_index_from(from_ns)))
    return std::nullopt;
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(result.fix->place).transpose();
  std::vector<ArrayPhases> phases;
  for (const Measurement& measurement : result.epoch.measurements) {
    const auto& [channel, reading] = *std::ranges::find_if(readings, [&](const auto& entry) {
      return entry.first->satellite() == measurement.satellite &&
             entry.first->target().signal == measurement.signal;
    });
    const Target& target = channel->target();
    const std::vector<std::complex<double>>& products = reading.array_products;
    if (!measurement.used || !measurement.has_carrier || target.band != array_band_ ||
        std::ranges::count(products, 0.0) > 0)
      continue;
    const double snr =
        std::pow(10, measurement.cn0_dbhz / 10) * target.power_share * seconds_from_ns(2 * kArrayReachNs);
    ArrayPhases& satellite = phases.emplace_back();
    satellite.wave_enu_radpm =
        enu_R_ecef * range_geometry_of(*measurement.transmitter, result.fix->position_ecef_m).direction * 2 *
        std::numbers::pi * target.carrier_hz / kSpeedOfLightMps;
    satellite.sigma_rad = std::sqrt(1 / snr + kFloorRad * kFloorRad);
    for (const std::complex<double>& product : products)
      satellite.phasors.push_back(product / std::abs(product));
  }
  return attitude_solver_->solve(result.epoch.t_ns, phases);
}

std::optional<Navigator::Result> Navigator::at_epoch(int64_t sampled_ns, std::list<Channel>& channels,
                                                     Broadcasts& broadcasts) {
  Readings readings;
  Readings untimed;
  for (Channel& channel : channels) {
    std::optional<Reading> reading = channel.take_reading();
    if (reading && !channel.ns_of_week(0))
      set_time_from_fix(sampled_ns - step_ns_, channel, *reading, broadcasts);
    if (reading) (channel.ns_of_week(0) ? readings : untimed).emplace_back(&channel, std::move(*reading));
  }
  drop_wrong_times(readings);
  for (const auto& [channel, reading] : untimed) pass_times_on(readings, *channel, reading);
  std::ranges::sort(readings, {}, [](const auto& entry) {
    const Target& target = entry.first->target();
    return std::tuple(entry.first->satellite(), target.signal->rinex_code, target.carrier_hz);
  });
  check_start(sampled_ns, readings);
  if (!dating_.start) find_start(sampled_ns, readings, broadcasts);
  if (!dating_.start) return std::nullopt;
  broadcasts.start = dating_.start;
  Result result = {measure(*dating_.start, sampled_ns - step_ns_, readings, broadcasts)};
  result.fix = fix_solver_.solve(result.epoch, broadcasts);
  if (vector_) {
    result.fix = vector_->update(result.epoch, result.fix);
    for (Channel& channel : channels)
      channel.guide(vector_->guidance(channel, sampled_ns, result.epoch.clock_time(), broadcasts));
  }
  if (result.fix) {
    result.fix->array = attitude(result, readings);
    last_fix_ = result.fix;
    dating_.in_use = true;
    result.fix->clock_m += kSpeedOfLightMps * seconds_from_ns(step_ns_);
  }
  return result;
}

}  // namespace navforge::receiver
