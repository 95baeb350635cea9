#include "navforge/engine/sim/sensors/gps/nmea_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "navforge/engine/core/geodesy/geoid.hpp"
#include "navforge/engine/core/time/sample_clock.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kLongestBody = 82 - std::string_view("$*hh\r\n").size();
constexpr std::array<int64_t, 10> kTenToThe = {1,       10,        100,        1000,        10'000,
                                               100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

const gnss::NmeaNames& nmea_names_of(gnss::System system) { return gnss::facts_of(system).nmea; }

// The numbers of SBAS end at 64, where GLONASS's start. The satellites beyond keep their PRNs.
int number_of(gnss::SatelliteId satellite) {
  const int number = satellite.prn + nmea_names_of(satellite.system).number_offset;
  return satellite.system == gnss::System::kSbas && number > 64 ? satellite.prn + gnss::kSbasPrnOffset
                                                                : number;
}

void append_sentence(std::string& text, std::string_view body) {
  const int checksum = std::accumulate(body.begin(), body.end(), 0, std::bit_xor());
  fmt::format_to(std::back_inserter(text), "${}*{:02X}\r\n", body, checksum);
}

// Never gives -0.
double rounded(double value, int decimals) {
  const auto one = static_cast<double>(kTenToThe[decimals]);
  return std::round(value * one) / one + 0.0;
}

// Rounded as a whole number of steps first, so that 59.9999999 minutes carry into the degrees.
std::string angle_fields(double angle_deg, int degree_digits, int decimals, std::string_view hemispheres) {
  const int64_t minute = kTenToThe[decimals];
  const int64_t steps = std::llround(std::abs(angle_deg) * static_cast<double>(60 * minute));
  return fmt::format("{:0{}}{:02}.{:0{}},{}", steps / (60 * minute), degree_digits, steps / minute % 60,
                     steps % minute, decimals, hemispheres[angle_deg < 0 && steps > 0 ? 1 : 0]);
}

std::string place_fields(const Geodetic& place, int decimals) {
  return angle_fields(place.lat_deg, 2, decimals, "NS") + "," +
         angle_fields(place.lon_deg, 3, decimals, "EW");
}

// Far from sea level, decimals give way so that the sentence keeps within its length.
std::string gga_body(std::string_view talker, const GpsFix& fix, std::string_view time,
                     std::optional<double> given_separation_m) {
  if (!fix.valid()) return fmt::format("{}GGA,{},,,,,0,00,,,M,,M,,", talker, time);
  // Rounded as it is printed, so that it and the altitude add up to the height.
  const double separation_m = rounded(
      given_separation_m ? *given_separation_m : geoid_separation_m(fix.place.lat_deg, fix.place.lon_deg), 2);
  constexpr std::array<std::pair<int, int>, 7> kMinuteAndMetreDecimals = {
      {{6, 3}, {6, 2}, {5, 2}, {5, 1}, {4, 1}, {4, 0}, {3, 0}}};
  std::string body;
  for (const auto& [minute_decimals, metre_decimals] : kMinuteAndMetreDecimals) {
    body = fmt::format("{}GGA,{},{},1,{:02},{:.1f},{:.{}f},M,{:.2f},M,,", talker, time,
                       place_fields(fix.place, minute_decimals), std::min(fix.view.used_count, 99),
                       fix.view.hdop, rounded(fix.place.height_m - separation_m, metre_decimals),
                       metre_decimals, separation_m);
    if (body.size() <= kLongestBody) break;
  }
  return body;
}

struct GroundTrack {
  std::string course_deg;
  std::string knots;
  std::string kmh;
};

// The course is left empty where it would be mostly noise, as at rest.
GroundTrack ground_track(const GpsFix& fix) {
  if (!fix.valid()) return {};
  constexpr double kSlowestMps = 0.001;
  const Eigen::Vector3d& velocity_mps = fix.velocity_enu_mps;
  const double speed_mps = velocity_mps.head<2>().norm();
  const double knots = speed_mps * 3600 / 1852;
  GroundTrack track{"", fmt::format("{:.{}f}", knots, knots < 9999 ? 3 : 2),  // so that RMC keeps its length

                    fmt::format("{:.3f}", speed_mps * 3.6)};
  const double noise_mps = std::sqrt(fix.velocity_covariance_enu_m2ps2.topLeftCorner<2, 2>().trace());
  if (speed_mps > std::max(kSlowestMps, 3 * noise_mps)) {
    const int64_t hundredths =
        floor_mod(std::llround(100 * std::atan2(velocity_mps.x(), velocity_mps.y()) / kRadPerDeg), 36'000);
    track.course_deg = fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
  }
  return track;
}

// There is room for twelve satellites; of more, the highest are named.
std::string gsa_fields(const SkyView& view, std::span<const SatelliteInView> satellites) {
  constexpr size_t kFields = 12;
  if (view.used_count == 0) return "A,1" + std::string(kFields + 3, ',');
  std::vector<SatelliteInView> used;
  std::ranges::copy_if(satellites, std::back_inserter(used), &SatelliteInView::used);
  while (used.size() > kFields)
    used.erase(std::ranges::min_element(used, {}, &SatelliteInView::elevation_deg));
  std::string body = "A,3";
  for (const SatelliteInView& seen : used) body += fmt::format(",{:02}", number_of(seen.satellite));
  body.append(kFields - used.size(), ',');
  return body + fmt::format(",{:.2f},{:.2f},{:.2f}", view.pdop(), view.hdop, view.vdop);
}

void append_gsv(std::string& text, std::string_view talker, std::span<const SatelliteInView> satellites,
                const std::string& ending) {
  constexpr size_t kPerSentence = 4;
  const size_t sentences = std::max<size_t>(1, (satellites.size() + kPerSentence - 1) / kPerSentence);
  for (size_t sentence = 0; sentence < sentences; ++sentence) {
    std::string body = fmt::format("{}GSV,{},{},{:02}", talker, sentences, sentence + 1, satellites.size());
    const std::span<const SatelliteInView> rest = satellites.subspan(sentence * kPerSentence);
    for (const SatelliteInView& seen : rest.first(std::min(kPerSentence, rest.size()))) {
      body += fmt::format(",{:02},{:02},{:03},", number_of(seen.satellite),
                          std::max(0L, std::lround(seen.elevation_deg)), std::lround(seen.azimuth_deg) % 360);
      if (seen.tracked) body += fmt::format("{:02}", std::clamp(std::lround(seen.cn0_dbhz), 0L, 99L));
    }
    append_sentence(text, body + ending);
  }
}

// Hundredths of a second, the usual form, if they hold every epoch exactly.
int time_decimals(GpsTime start, double rate_hz) {
  constexpr int64_t kHundredthNs = 10'000'000;
  const SampleClock::Instant period = SampleClock(rate_hz).instant(1);
  return start.ns % kHundredthNs == 0 && period.t_ns % kHundredthNs == 0 && period.fraction_ns == 0 ? 2 : 3;
}

}  // namespace

NmeaWriter::NmeaWriter(const LeapTable& leaps, GpsTime start, double rate_hz,
                       std::optional<double> geoid_separation_m,
                       const std::vector<const gnss::Signal*>& signals)
    : leaps_(leaps),
      start_(start),
      time_decimals_(time_decimals(start, rate_hz)),
      geoid_separation_m_(geoid_separation_m) {
  for (const gnss::Signal* signal : signals) {
    const int id = nmea_names_of(signal->system).system_id;
    // SBAS has GPS's ID, and is listed with it.
    if (signal_by_id_.emplace(id, signal).first->second->system == gnss::System::kSbas)
      signal_by_id_[id] = signal;
    talker_ = signal_by_id_.size() == 1 ? nmea_names_of(signal->system).talker : "GN";
  }
}

// A GSA and a set of GSV for each system.
void NmeaWriter::describe(const SkyView& view) {
  view_ = view;
  view_text_.clear();
  std::string gsv_text;
  const bool with_ids = talker_ != "GP";
  for (const auto& [id, signal] : signal_by_id_) {
    const gnss::NmeaNames& names = nmea_names_of(signal->system);
    std::vector<SatelliteInView> own;
    std::ranges::copy_if(view.satellites(), std::back_inserter(own), [&](const SatelliteInView& seen) {
      return nmea_names_of(seen.satellite.system).system_id == names.system_id;
    });
    append_sentence(view_text_, fmt::format("{}GSA,{}{}", talker_, gsa_fields(view, own),
                                            with_ids ? fmt::format(",{}", id) : ""));
    append_gsv(gsv_text, names.talker, own, with_ids ? fmt::format(",{}", signal->nmea_id) : "");
  }
  view_text_ += gsv_text;
}

void NmeaWriter::append(const GpsFix& fix, std::string& text) {
  const int64_t step_ns = kTenToThe[9 - time_decimals_];
  const GpsTime instant = {(start_.ns + fix.t_ns + step_ns / 2) / step_ns * step_ns};
  const CalendarTime utc = leaps_.utc_calendar(instant);
  const std::string time =
      fmt::format("{:02}{:02}{:02}.{:0{}}", utc.hour, utc.minute, utc.second_ns / kNsPerSecond,
                  utc.second_ns % kNsPerSecond / step_ns, time_decimals_);
  const GroundTrack track = ground_track(fix);
  const char mode = fix.valid() ? 'A' : 'N';
  if (view_ != fix.view) describe(fix.view);

  append_sentence(text, gga_body(talker_, fix, time, geoid_separation_m_));
  append_sentence(
      text, fmt::format("{}RMC,{},{},{},{},{},{:02}{:02}{:02},,,{}{}", talker_, time, fix.valid() ? 'A' : 'V',
                        fix.valid() ? place_fields(fix.place, 6) : ",,,", track.knots, track.course_deg,
                        utc.day, utc.month, utc.year % 100, mode, talker_ == "GP" ? "" : ",V"));
  text += view_text_;
  append_sentence(text, fmt::format("{}VTG,{},T,,M,{},N,{},K,{}", talker_, track.course_deg, track.knots,
                                    track.kmh, mode));
}

}  // namespace navforge::sim
