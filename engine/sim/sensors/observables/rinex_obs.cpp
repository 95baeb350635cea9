#include "navforge/engine/sim/sensors/observables/rinex_obs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/truth/antenna_calibration.hpp"
#include "navforge/engine/io/rinex/rinex_header.hpp"

namespace navforge::sim {
namespace {

constexpr std::string_view kObservationKinds = "CLDS";
constexpr size_t kFieldWidth = 16;

// Rounded to the format's 100 ns first, so that the seconds never read 60.
CalendarTime epoch_calendar(GpsTime time) { return gps_calendar({(time.ns + 50) / 100 * 100}); }

using SignalsBySystem = std::map<char, std::vector<const gnss::Signal*>>;

SignalsBySystem signals_by_system(const RinexObsHeader& header) {
  SignalsBySystem systems;
  for (const gnss::Signal* signal : header.signals)
    systems[static_cast<char>(signal->system)].push_back(signal);
  return systems;
}

// The code and the phase of GLONASS are aligned, so their biases are zero.
void add_glonass_lines(std::string& text, const std::map<gnss::SatelliteId, int>& slots, bool observed) {
  constexpr size_t kFullLine = 4 + 8 * 7;
  constexpr std::string_view kLabel = "GLONASS SLOT / FRQ #";
  std::string line = fmt::format("{:3} ", slots.size());
  for (const auto& [slot, channel] : slots) {
    if (line.size() == kFullLine) {
      text += io::rinex_header_line(line, kLabel);
      line.assign(4, ' ');
    }
    line += fmt::format("{} {:2} ", to_string(slot), channel);
  }
  text += io::rinex_header_line(line, kLabel);
  text += io::rinex_header_line(observed ? " C1C    0.000 C1P    0.000 C2C    0.000 C2P    0.000" : "",
                                "GLONASS COD/PHS/BIS");
}

void add_observation_types(std::string& text, const SignalsBySystem& systems) {
  constexpr size_t kFullLine = 6 + 13 * 4;
  constexpr std::string_view kLabel = "SYS / # / OBS TYPES";
  for (const auto& [letter, signals] : systems) {
    std::string line = fmt::format("{}{:5}", letter, signals.size() * kObservationKinds.size());
    for (const gnss::Signal* signal : signals) {
      for (const char kind : kObservationKinds) {
        if (line.size() == kFullLine) {
          text += io::rinex_header_line(line, kLabel);
          line.assign(6, ' ');
        }
        line += fmt::format(" {}{}", kind, signal->rinex_code);
      }
    }
    text += io::rinex_header_line(line, kLabel);
  }
}

// RINEX 3.04, table A2.
std::string header_text(const RinexObsHeader& header) {
  const SignalsBySystem systems = signals_by_system(header);
  const SampleClock clock(header.rate_hz);
  const CalendarTime first = epoch_calendar(header.start + header.first_ns);
  const Eigen::Vector3d& position_m = header.position_ecef_m;

  std::string text;
  const auto add = [&](std::string_view content, std::string_view label) {
    text += io::rinex_header_line(content, label);
  };
  add(fmt::format("     3.04{:11}{:<20}{}", "", "OBSERVATION DATA",
                  systems.size() == 1 ? systems.begin()->first : 'M'),
      "RINEX VERSION / TYPE");
  text += io::rinex_program_line(header.start + header.first_ns, header.leaps);
  add(header.comment, "COMMENT");
  add(header.marker_name, "MARKER NAME");
  add(header.marker == RinexMarker::kStation ? "GEODETIC" : "GROUND_CRAFT", "MARKER TYPE");
  add("", "OBSERVER / AGENCY");
  add(fmt::format("{:<20}{:<20}{}", 0, "NAVFORGE", NAVFORGE_VERSION), "REC # / TYPE / VERS");
  add(fmt::format("{:<20}{}", 0, header.antenna_type), "ANT # / TYPE");
  add(fmt::format("{:14.4f}{:14.4f}{:14.4f}", position_m.x(), position_m.y(), position_m.z()),
      "APPROX POSITION XYZ");
  add(fmt::format("{0:14.4f}{0:14.4f}{0:14.4f}", 0.0), "ANTENNA: DELTA H/E/N");
  add_observation_types(text, systems);
  add("DBHZ", "SIGNAL STRENGTH UNIT");
  // The line is optional, and holds only whole milliseconds.
  if (clock.time_ns(1) % 1'000'000 == 0) add(fmt::format("{:10.3f}", 1 / clock.rate_hz()), "INTERVAL");
  add(fmt::format("{:6}{:6}{:6}{:6}{:6}{:13.7f}     GPS", first.year, first.month, first.day, first.hour,
                  first.minute, seconds_from_ns(first.second_ns)),
      "TIME OF FIRST OBS");
  for (const gnss::Signal* signal : header.signals) {
    add(fmt::format("{} L{} {:8.5f}", static_cast<char>(signal->system), signal->rinex_code, 0.0),
        "SYS / PHASE SHIFT");
  }
  add_glonass_lines(text, header.glonass_channels,
                    systems.contains(static_cast<char>(gnss::System::kGlonass)));
  add("", "END OF HEADER");
  return text;
}

// Table A3: each value is followed by the loss-of-lock flag and the signal strength, in steps of 6 dB.
void add_fields(std::string& text, const gnss::Observation& seen) {
  if (!seen.tracked) {
    text.append(kObservationKinds.size() * kFieldWidth, ' ');
    return;
  }
  const int strength = std::clamp(static_cast<int>(seen.cn0_dbhz / 6), 1, 9);
  const int flags = (seen.lost_lock ? 1 : 0) + (seen.half_cycle_unknown ? 2 : 0);
  fmt::format_to(std::back_inserter(text),
                 fmt::runtime(seen.has_carrier ? "{0:14.3f} {4}{1:14.3f}{5}{4}{2:14.3f} {4}{3:14.3f}  "
                                               : "{0:14.3f} {4}{2:30.3f} {4}{3:14.3f}  "),
                 seen.pseudorange_m, seen.carrier_cycles, seen.doppler_hz, seen.cn0_dbhz, strength,
                 " 123"[flags]);
}

class RinexObsSink final : public streams::SinkOf<gnss::Observation> {
 public:
  RinexObsSink(const std::filesystem::path& path, const RinexObsHeader& header)
      : file_(path),
        start_(header.start),
        columns_(signals_by_system(header)),
        glonass_channels_(header.glonass_channels) {
    file_.write(header_text(header));
  }

  void consume(std::span<const gnss::Observation> records) override {
    std::string text;
    while (!records.empty()) add_epoch(text, take_same(records, &gnss::Observation::t_ns));
    file_.write(text);
  }
  void finish() override { file_.close(); }

 private:
  // A receiver learns GLONASS's slots one by one. An event of flag 4 brings header lines up to date (table
  // A3).
  void add_new_slots(std::string& text, std::span<const gnss::Observation> epoch) {
    const size_t known = glonass_channels_.size();
    for (const gnss::Observation& seen : epoch) {
      if (seen.satellite.system == gnss::System::kGlonass)
        glonass_channels_.emplace(seen.satellite, seen.frequency_channel);
    }
    if (glonass_channels_.size() == known) return;
    std::string lines;
    add_glonass_lines(lines, glonass_channels_, true);
    text += fmt::format(">{:30}4{:3}\n{}", "", std::ranges::count(lines, '\n'), lines);
  }

  void add_epoch(std::string& text, std::span<const gnss::Observation> epoch) {
    add_new_slots(text, epoch);
    const CalendarTime time = epoch_calendar(start_ + epoch[0].t_ns);
    std::string lines;
    int count = 0;
    while (!epoch.empty()) {
      const std::span<const gnss::Observation> signals = take_same(epoch, &gnss::Observation::satellite);
      if (std::ranges::none_of(signals, &gnss::Observation::tracked)) continue;
      ++count;
      lines += to_string(signals[0].satellite);
      for (const gnss::Signal* column : columns_.at(static_cast<char>(signals[0].satellite.system))) {
        const auto seen = std::ranges::find(signals, column, &gnss::Observation::signal);
        add_fields(lines,
                   seen == signals.end() ? gnss::Observation() : *seen);  // not every satellite sends each
      }
      lines.erase(lines.find_last_not_of(' ') + 1);
      lines += '\n';
    }
    text += fmt::format("> {:04} {:02} {:02} {:02} {:02} {:010.7f}  0{:3}\n", time.year, time.month, time.day,
                        time.hour, time.minute, seconds_from_ns(time.second_ns), count);
    text += lines;
  }

  OutputFile file_;
  GpsTime start_;
  SignalsBySystem columns_;
  std::map<gnss::SatelliteId, int> glonass_channels_;
};

}  // namespace

std::unique_ptr<streams::SinkOf<gnss::Observation>> make_rinex_obs(const std::filesystem::path& path,
                                                                   const RinexObsHeader& header) {
  return std::make_unique<RinexObsSink>(path, header);
}

std::unique_ptr<streams::RecordSink> make_rinex_obs(const std::filesystem::path& path,
                                                    const GnssReceiver& receiver, RinexMarker marker,
                                                    int64_t from_ns) {
  const SampleClock clock(receiver.rate_hz);
  const int64_t first_ns = clock.time_ns(clock.first_index_from(from_ns));
  RinexObsHeader header = {.comment = "SIMULATED DATA",
                           .marker_name = receiver.site.antenna.name,
                           .marker = marker,
                           .signals = receiver.signals,
                           .start = receiver.site.start,
                           .rate_hz = receiver.rate_hz,
                           .first_ns = first_ns,
                           .position_ecef_m = receiver.site.antenna_ecef_m(first_ns),
                           .leaps = receiver.site.sky->leap_table()};
  if (const auto& calibration = receiver.site.antenna.calibration) header.antenna_type = calibration->type;
  const bool glonass =
      std::ranges::count(receiver.signals, gnss::System::kGlonass, &gnss::Signal::system) > 0;
  for (const gnss::SatelliteId satellite : receiver.site.sky->satellites()) {
    if (glonass && satellite.system == gnss::System::kGlonass)
      header.glonass_channels[satellite] = receiver.site.sky->frequency_channel(satellite);
  }
  return make_rinex_obs(path, header);
}

}  // namespace navforge::sim
