#include "navforge/nav/receiver/decoding/broadcasts.hpp"

#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::receiver {

Broadcasts::Broadcasts(const Config& config)
    : klobuchar(config.klobuchar),
      start(config.start),
      near_week_(config.start ? config.start->week() : 2200),
      given_leaps_(config.leaps) {
  for (const gnss::Ephemeris& ephemeris : config.ephemerides) {
    if (!config.start || std::abs(ephemeris.toe - *config.start) < kNsPerWeek / 2)
      given_.emplace(ephemeris.satellite, ephemeris);
  }
}

void Broadcasts::add(const gnss::Ephemeris& ephemeris, GpsTime time, std::string_view message) {
  if (gnss::model_of(ephemeris.satellite.system).orbit_fault(ephemeris)) return;
  const auto [latest, is_first] = latest_[ephemeris.satellite].emplace(message, decoded_.size());
  if (!is_first && decoded_[latest->second].ephemeris == ephemeris) return;
  latest->second = decoded_.size();
  decoded_.push_back({ephemeris, time, message});
}

void Broadcasts::flag_band(gnss::SatelliteId satellite, char band, bool unhealthy) {
  if (unhealthy) {
    flagged_.emplace(satellite, band);
  } else {
    flagged_.erase({satellite, band});
  }
}

bool Broadcasts::is_healthy(const gnss::Ephemeris& ephemeris, const gnss::Signal& signal) const {
  const char band = signal.rinex_code[0];
  return gnss::is_healthy(ephemeris, band) &&
         !flagged_.contains({ephemeris.satellite, band == '8' ? '5' : band});
}

bool Broadcasts::Found::has_group_delay(const gnss::Signal& signal) const {
  if (signal.rinex_message.empty()) return is_legacy || signal.system != gnss::System::kBeidou;
  gnss::Ephemeris probe = ephemeris;
  for (std::optional<double>& delay_s : gnss::model_of(signal.system).modern_delays_s(probe))
    delay_s = delay_s.value_or(NAN);
  return std::isfinite(signal.group_delay_s(probe));
}

std::optional<Broadcasts::Found> Broadcasts::find(gnss::SatelliteId satellite, int64_t ns_of_week) const {
  // A state vector holds for less long than an orbit.
  const int64_t reach_s = satellite.system == gnss::System::kSbas      ? 600
                          : satellite.system == gnss::System::kGlonass ? 2400
                                                                       : 4 * 3600;
  const auto age_s = [&](const gnss::Ephemeris& ephemeris) {
    return std::abs(nearest_time(ephemeris.toe, ns_of_week) - ephemeris.toe) / kNsPerSecond;
  };
  const gnss::Ephemeris* legacy = nullptr;
  for (auto [entry, end] = given_.equal_range(satellite); entry != end; ++entry) {
    if (age_s(entry->second) <= (legacy != nullptr ? age_s(*legacy) : reach_s)) legacy = &entry->second;
  }
  std::set<size_t> modern;
  if (const auto latest = latest_.find(satellite); latest != latest_.end()) {
    for (const auto& [message, index] : latest->second) {
      if (age_s(decoded_[index].ephemeris) > reach_s) continue;
      if (message.empty()) {
        legacy = &decoded_[index].ephemeris;
      } else {
        modern.insert(index);
      }
    }
  }
  if (legacy == nullptr && modern.empty()) return std::nullopt;
  Found found = {legacy != nullptr ? *legacy : decoded_[*modern.rbegin()].ephemeris, legacy != nullptr};
  const gnss::SystemModel& model = gnss::model_of(satellite.system);
  const std::span<std::optional<double>> delays_s = model.modern_delays_s(found.ephemeris);
  for (const size_t index : modern) {
    gnss::Ephemeris other = decoded_[index].ephemeris;
    const std::span<std::optional<double>> told_s = model.modern_delays_s(other);
    for (size_t i = 0; i < told_s.size(); ++i) delays_s[i] = told_s[i] ? told_s[i] : delays_s[i];
  }
  return found;
}

int Broadcasts::full_week(int64_t low_bits, int width) const {
  const int64_t cycle = int64_t{1} << width;
  const int64_t week = near_week_ + floor_mod(low_bits - near_week_ + cycle / 2, cycle) - cycle / 2;
  return static_cast<int>(week < 0 ? week + cycle : week);
}

void Broadcasts::settle_date(GpsTime date) {
  near_week_ = date.week();
  const auto weeks_off = [&](int week) { return full_week(week, 10) - week; };
  const auto settle = [&](GpsTime& time) { time = time + weeks_off(time.week()) * kNsPerWeek; };
  for (Decoded& entry : decoded_) {
    for (GpsTime* time : {&entry.time, &entry.ephemeris.toc, &entry.ephemeris.toe}) settle(*time);
  }
  if (utc_offset) settle(utc_offset->reference);
  if (leap_notice) leap_notice->week += weeks_off(leap_notice->week);
}

}  // namespace navforge::receiver
