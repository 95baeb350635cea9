#include "navforge/engine/io/rinex/rinex_nav_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou_ionosphere.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_ionosphere.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"
#include "navforge/engine/io/rinex/rinex_header.hpp"

namespace navforge::io {
namespace {

constexpr std::array<std::pair<gnss::System, std::string_view>, 3> kGpsOffsetKinds = {
    {{gnss::System::kGalileo, "GAGP"}, {gnss::System::kGlonass, "GLGP"}, {gnss::System::kBeidou, "BDGP"}}};

struct TimeOffset {
  std::string_view kind;
  gnss::System system;
  gnss::UtcOffset terms;
};

std::vector<TimeOffset> time_offsets(const RinexNavHeader& header) {
  std::vector<TimeOffset> offsets;
  if (header.utc_offset) offsets.push_back({"GPUT", gnss::System::kGps, *header.utc_offset});
  for (const auto& [system, kind] : kGpsOffsetKinds) {
    const double ahead_s = header.system_ahead_s.contains(system) ? header.system_ahead_s.at(system) : 0;
    if (ahead_s != 0) offsets.push_back({kind, system, {ahead_s, 0, header.from - header.from.ns_of_week()}});
  }
  return offsets;
}

// RINEX 3 has the ionosphere and the time offsets in its header.
std::string correction_lines(const RinexNavHeader& header) {
  std::string text;
  const auto add_ionosphere = [&](std::string_view kind, const std::array<double, 4>& c,
                                  std::string_view source = "") {
    text += rinex_header_line(
        fmt::format("{} {:12.4E}{:12.4E}{:12.4E}{:12.4E}{}", kind, c[0], c[1], c[2], c[3], source),
        "IONOSPHERIC CORR");
  };
  if (header.klobuchar) {
    add_ionosphere("GPSA", header.klobuchar->alpha);
    add_ionosphere("GPSB", header.klobuchar->beta);
  }
  if (header.nequick_ai0_sfu) add_ionosphere("GAL ", {*header.nequick_ai0_sfu});
  if (header.beidou_ionosphere) {
    // RINEX wants BeiDou's with the hour of sending, as a letter, and the sender.
    const auto& [sender, terms] = *header.beidou_ionosphere;
    const std::string source = fmt::format(" {:c} {:02}", 'A' + gps_calendar(header.from).hour, sender.prn);
    add_ionosphere("BDSA", terms.alpha, source);
    add_ionosphere("BDSB", terms.beta, source);
  }
  if (header.navic_ionosphere) {
    add_ionosphere("IRNA", header.navic_ionosphere->alpha);
    add_ionosphere("IRNB", header.navic_ionosphere->beta);
  }
  for (const auto& [kind, system, offset] : time_offsets(header)) {
    text +=
        rinex_header_line(fmt::format("{} {:17.10E}{:16.9E}{:7}{:5}", kind, offset.a0_s, offset.a1_sps,
                                      offset.reference.ns_of_week() / kNsPerSecond, offset.reference.week()),
                          "TIME SYSTEM CORR");
  }
  return text;
}

std::string header_text(const RinexNavHeader& header) {
  const gnss::Systems& systems = header.systems;
  const gnss::System only = systems.empty() ? gnss::System::kGps : *systems.begin();
  // Of RINEX 3, only 3.05 has room for GLONASS's group delay.
  const char* const version = header.version == 4                        ? "4.00"
                              : systems.contains(gnss::System::kGlonass) ? "3.05"
                                                                         : "3.04";
  const gnss::LeapNotice& leap = header.leap;
  return rinex_header_line(
             fmt::format("{:>9}           N: GNSS NAV DATA    {}", version,
                         systems.size() > 1 || header.version == 4
                             ? "M: MIXED"
                             : fmt::format("{}: {}", static_cast<char>(only), gnss::facts_of(only).name)),
             "RINEX VERSION / TYPE") +
         rinex_program_line(header.from, header.leaps) +
         (header.version == 4 ? "" : correction_lines(header)) +
         rinex_header_line(
             fmt::format("{:6}{:6}{:6}{:6}", leap.current_s, leap.future_s, leap.week, leap.day),
             "LEAP SECONDS") +
         rinex_header_line("", "END OF HEADER");
}

std::string epoch_text(GpsTime reading) {
  const CalendarTime time = gps_calendar(reading);
  return fmt::format("{:04} {:02} {:02} {:02} {:02} {:02}", time.year, time.month, time.day, time.hour,
                     time.minute, time.second_ns / kNsPerSecond);
}

// What follows a record's epoch.
std::string rows_text(const gnss::RinexRows& rows) {
  std::string text;
  for (const auto& row : rows) {
    if (!text.empty()) text += "    ";
    for (const std::optional<double>& value : row)
      text += value ? fmt::format("{:19.12E}", *value) : std::string(19, ' ');
    text += '\n';
  }
  return text;
}

// RINEX 4 has records for them instead.
std::string correction_records(const RinexNavHeader& header) {
  std::string text;
  const auto add_ionosphere = [&](gnss::System system, std::string_view message,
                                  const gnss::RinexRows& rows) {
    text += fmt::format("> ION {}   {}\n    {}{}", static_cast<char>(system), message,
                        epoch_text(gnss::system_reading(system, header.from)), rows_text(rows));
  };
  const auto klobuchar_rows = [](const gnss::Klobuchar& model) -> gnss::RinexRows {
    const auto& [a, b] = model;
    return {{a[0], a[1], a[2]}, {a[3], b[0], b[1], b[2]}, {b[3]}};
  };
  if (header.klobuchar) add_ionosphere(gnss::System::kGps, "LNAV", klobuchar_rows(*header.klobuchar));
  if (header.nequick_ai0_sfu)
    add_ionosphere(gnss::System::kGalileo, "IFNV", {{header.nequick_ai0_sfu, 0, 0}, {0}});
  if (header.beidou_ionosphere)
    add_ionosphere(gnss::System::kBeidou, "D1D2", klobuchar_rows(header.beidou_ionosphere->second));
  if (const auto& a = header.bdgim_tecu)
    add_ionosphere(gnss::System::kBeidou, "CNVX",
                   {{(*a)[0], (*a)[1], (*a)[2]}, {(*a)[3], (*a)[4], (*a)[5], (*a)[6]}, {(*a)[7], (*a)[8]}});
  if (header.navic_ionosphere)
    add_ionosphere(gnss::System::kNavic, "LNAV", klobuchar_rows(*header.navic_ionosphere));
  for (const auto& [kind, system, offset] : time_offsets(header)) {
    const std::string_view message = system == gnss::System::kGalileo ? "IFNV"
                                     : system == gnss::System::kBeidou
                                         ? "D1D2"
                                         : gnss::constants_of(system).legacy_message;
    text += fmt::format(
        "> STO {}   {}\n    {} {}{}\n    {}", static_cast<char>(system), message,
        epoch_text(offset.reference), kind,
        system == gnss::System::kGps ? fmt::format("{:>43}", "UTC(USNO)") : "",
        rows_text({{seconds_from_ns(offset.reference.ns_of_week()), offset.a0_s, offset.a1_sps, 0}}));
  }
  return text;
}

std::string record_text(const RinexNavRecord& record, const RinexNavHeader& header) {
  const gnss::Ephemeris& p = record.ephemeris;
  const gnss::System system = p.satellite.system;
  const gnss::SystemModel& model = gnss::model_of(system);
  const std::string_view message =
      record.message.empty() ? model.legacy_message(p.satellite) : record.message;
  return (header.version == 4 ? fmt::format("> EPH {} {}\n", to_string(p.satellite), message) : "") +
         fmt::format(
             "{} {}{}", to_string(p.satellite), epoch_text(gnss::system_reading(system, p.toc, header.leaps)),
             rows_text(model.rows_of(p, message, gnss::system_reading(system, record.sent, header.leaps))));
}

// The satellite's legacy record, and in RINEX 4 one for each modern message that it sends.
void add_records(const gnss::Sky& sky, const gnss::Broadcast& broadcast, int version,
                 std::vector<RinexNavRecord>& records) {
  gnss::Ephemeris p = broadcast.ephemeris;
  if (auto* glonass = std::get_if<gnss::GlonassTerms>(&p.terms))
    glonass->orbit.frequency_channel = sky.frequency_channel(p.satellite);
  records.push_back({p, broadcast.on_air.first});
  std::set<std::string_view> messages;
  for (const gnss::Signal& signal : gnss::signal_table()) {
    if (version == 4 && !signal.rinex_message.empty() && sky.sends(signal, p.satellite))
      messages.insert(signal.rinex_message);
  }
  for (const std::string_view message : messages)
    records.push_back({gnss::with_cnav_times(p), broadcast.on_air.first, message});
}

void add_ionosphere_of(const gnss::Sky& sky, gnss::SatelliteId satellite, RinexNavHeader& header) {
  if (satellite.system == gnss::System::kGalileo)
    header.nequick_ai0_sfu = gnss::galileo::ionisation_level_sfu(sky, header.from);
  if (satellite.system == gnss::System::kNavic) header.navic_ionosphere = gnss::navic::ionosphere_on_l5(sky);
  if (satellite.system != gnss::System::kBeidou) return;
  header.beidou_ionosphere = {satellite, gnss::beidou::nearest_ionosphere(sky, header.from)};
  if (header.version == 4) header.bdgim_tecu = gnss::beidou::nearest_bdgim(sky, header.from);
}

}  // namespace

std::string rinex_nav_text(const RinexNavHeader& header, std::vector<RinexNavRecord> records) {
  std::ranges::stable_sort(records, {}, [](const RinexNavRecord& record) { return record.ephemeris.toc; });
  std::string text = header_text(header);
  if (header.version == 4) text += correction_records(header);
  for (const RinexNavRecord& record : records) text += record_text(record, header);
  return text;
}

std::string rinex_nav_text(const gnss::Sky& sky, GpsTime from, GpsTime to, int version) {
  const gnss::TimeSpan span{from - gnss::kHandoverNs, to};
  RinexNavHeader header = {.from = from,
                           .klobuchar = sky.klobuchar(),
                           .utc_offset = sky.utc_offset(from),
                           .leap = sky.leap_notice(from),
                           .leaps = sky.leap_table(),
                           .version = version};
  std::vector<RinexNavRecord> records;
  for (const gnss::SatelliteId satellite : sky.satellites()) {
    if (!header.systems.contains(satellite.system)) add_ionosphere_of(sky, satellite, header);
    header.systems.insert(satellite.system);
    header.system_ahead_s[satellite.system] = sky.system_ahead_s(satellite.system);
    for (std::optional<GpsTime> time = span.first; time && *time <= span.last;) {
      const gnss::Broadcast broadcast = sky.constellation().broadcast(satellite, *time);
      if (broadcast.on_air.overlaps(span)) add_records(sky, broadcast, version, records);
      time = broadcast.next_cutover;
    }
  }
  return rinex_nav_text(header, std::move(records));
}

}  // namespace navforge::io
