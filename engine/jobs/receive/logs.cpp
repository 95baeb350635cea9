#include "navforge/engine/jobs/receive/logs.hpp"

#include <algorithm>
#include <utility>

#include "navforge/engine/gnss/orbits/kepler.hpp"
#include "navforge/engine/io/rinex/rinex_nav_writer.hpp"

namespace navforge::reception {
namespace {

// A satellite is listed once its direction is known, with the C/N0 of its first signal.
sim::GpsFix record_of(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) {
  sim::GpsFix record = {.t_ns = fix ? fix->t_ns : epoch.t_ns};
  for (const receiver::Measurement& measurement : epoch.measurements) {
    if (measurement.azimuth_deg == 0 && measurement.elevation_deg == 0) continue;
    if (record.view.count > 0 && record.view.satellites().back().satellite == measurement.satellite) {
      record.view.slots.at(record.view.count - 1).used |= measurement.used;
      continue;
    }
    record.view.slots.at(record.view.count++) = {measurement.satellite,
                                                 static_cast<float>(measurement.azimuth_deg),
                                                 static_cast<float>(measurement.elevation_deg),
                                                 static_cast<float>(measurement.cn0_dbhz),
                                                 true,
                                                 measurement.used};
  }
  if (!fix) return record;
  record.view.used_count = fix->satellites;
  record.view.hdop = fix->hdop;
  record.view.vdop = fix->vdop;
  record.place = fix->place;
  record.velocity_enu_mps = fix->velocity_enu_mps;
  record.velocity_covariance_enu_m2ps2 = fix->velocity_covariance_enu_m2ps2;
  return record;
}

}  // namespace

Logs::Logs(std::filesystem::path folder, std::span<const receiver::Input> inputs, double rate_hz,
           const LeapTable& leaps)
    : folder_(std::move(folder)),
      header_{.comment = "TRACKED FROM IF SAMPLES",
              .marker_name = "received",
              .rate_hz = rate_hz,
              .leaps = leaps} {
  for (const receiver::Input& input : inputs) {
    for (const gnss::Signal* signal : input.signals) {
      if (std::ranges::count(header_.signals, signal) == 0) header_.signals.push_back(signal);
    }
  }
  std::ranges::stable_sort(header_.signals, {}, &gnss::Signal::rinex_code);  // as the measurements are
}

void Logs::add(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) {
  if (!observations_) {
    if (epoch.measurements.empty()) return;
    header_.start = epoch.start;
    header_.first_ns = epoch.t_ns;
    if (fix) header_.position_ecef_m = fix->position_ecef_m;
    observations_ = sim::make_rinex_obs(folder_ / kFileNames[0], header_);
    // A fix falls off the epochs' grid by the clock's error, so its time needs every decimal.
    nmea_.emplace(header_.leaps, epoch.start, 1000, std::nullopt, header_.signals);
    nmea_file_.emplace(folder_ / kFileNames[2]);
  }
  add_observations(epoch);
  if (epoch.leap_notice) nmea_->set_leap_table(epoch.leap_notice->table());
  std::string text;
  nmea_->append(record_of(epoch, fix), text);
  nmea_file_->write(text);
}

// RINEX 3.04, table A3: a phase that overflows its field loses multiples of 1e9, which counts as a slip.
void Logs::add_observations(const receiver::Epoch& epoch) {
  constexpr double kWrapCycles = 1e9;
  std::vector<gnss::Observation> records;
  records.reserve(epoch.measurements.size());
  for (const receiver::Measurement& measurement : epoch.measurements) {
    const double wraps = std::floor(measurement.carrier_cycles / kWrapCycles);
    const bool wrapped = phase_wraps_[{measurement.satellite, measurement.signal}] != wraps;
    phase_wraps_[{measurement.satellite, measurement.signal}] = wraps;
    records.push_back({.t_ns = epoch.t_ns,
                       .satellite = measurement.satellite,
                       .signal = measurement.signal,
                       .tracked = true,
                       .has_carrier = measurement.has_carrier,
                       .lost_lock = measurement.lost_lock || wrapped,
                       .half_cycle_unknown = measurement.half_cycle_unknown,
                       .pseudorange_m = measurement.pseudorange_m,
                       .carrier_cycles = measurement.carrier_cycles - wraps * kWrapCycles,
                       .doppler_hz = measurement.doppler_hz,
                       .cn0_dbhz = measurement.cn0_dbhz,
                       .frequency_channel = measurement.frequency_channel});
  }
  observations_->consume(records);
}

void Logs::close(const receiver::Broadcasts& broadcasts) {
  if (!observations_) return;
  observations_->finish();
  nmea_file_->close();
  const GpsTime from = header_.start + header_.first_ns;
  io::RinexNavHeader header = {
      .from = from,
      .utc_offset = broadcasts.utc_offset,
      .leap = broadcasts.leap_notice.value_or(gnss::leap_notice_at(from, header_.leaps.added())),
      .leaps = header_.leaps};
  if (broadcasts.klobuchar != gnss::Klobuchar()) header.klobuchar = broadcasts.klobuchar;
  std::vector<io::RinexNavRecord> records;
  // RINEX 3 has no modern messages, so the first of those stands in for a satellite's legacy one if need be.
  std::map<gnss::SatelliteId, std::string_view> messages;
  for (const auto& [ephemeris, time, message] : broadcasts.decoded()) {
    if (!messages.contains(ephemeris.satellite) || message.empty()) messages[ephemeris.satellite] = message;
  }
  for (const auto& [ephemeris, time, message] : broadcasts.decoded()) {
    if (message != messages.at(ephemeris.satellite)) continue;
    header.systems.insert(ephemeris.satellite.system);
    records.push_back({message.empty() ? ephemeris : gnss::without_rates(ephemeris), time});
  }
  write_file(folder_ / kFileNames[1], io::rinex_nav_text(header, std::move(records)));
}

}  // namespace navforge::reception
