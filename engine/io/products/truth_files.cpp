#include "navforge/engine/io/products/truth_files.hpp"

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas.hpp"
#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/io/rinex/rinex_header.hpp"

namespace navforge::io {
namespace {

struct ProductState {
  std::optional<Eigen::Vector3d> ecef_m;
  std::optional<double> clock_s;
};

// An ephemeris says nothing of use long after its time.
ProductState product_state(const gnss::Sky& sky, gnss::SatelliteId satellite, GpsTime time) {
  constexpr int64_t kReachNs = 3600 * kNsPerSecond;
  const gnss::SatelliteTruth& known = sky.truth()->satellites.at(satellite);
  const gnss::Flight flight = sky.flight(satellite, time);
  const bool is_near = flight.broadcast.on_air.overlaps({time - kReachNs, time + kReachNs});
  if (!flight.truth || !known.has_orbit_at(time) || (!known.orbit && !is_near)) return {};
  const gnss::TrueMotion& motion = *flight.truth;
  if (!known.has_clock_at(time) || (known.clock_s.empty() && !is_near)) return {motion.orbit.ecef_m};
  const gnss::EventEffect events = effect_of(sky.events(), satellite, time);
  return {motion.orbit.ecef_m, motion.clock_s + sky.system_ahead_s(satellite.system) -
                                   motion.orbit.relativity_s() -
                                   flight.mixed(gnss::broadcast_less_precise_clock_s) +
                                   (events.stepped_m + events.ramped_m) / kSpeedOfLightMps};
}

gnss::TimeSpan widened(const gnss::TimeSpan& span, int64_t step_ns, int64_t steps) {
  return {{(floor_div(span.first.ns, step_ns) - steps) * step_ns},
          {(floor_div(span.last.ns - 1, step_ns) + 1 + steps) * step_ns}};
}

std::string sp3_epoch(GpsTime time) {
  const CalendarTime date = gps_calendar(time);
  return fmt::format("{:4} {:2} {:2} {:2} {:2} {:11.8f}", date.year, date.month, date.day, date.hour,
                     date.minute, seconds_from_ns(date.second_ns));
}

std::string sp3_header(std::span<const gnss::SatelliteId> satellites, const gnss::TimeSpan& span,
                       int64_t step_ns) {
  constexpr int64_t kEpochMjd = 44'244;
  constexpr size_t kInLine = 17;
  std::string text = fmt::format(
      "#dP{} {:7} ORBIT WGS84 FIT  SIM\n## {:4} {:15.8f} {:14.8f} {:5} {:15.13f}\n", sp3_epoch(span.first),
      (span.last - span.first) / step_ns + 1, span.first.week(), seconds_from_ns(span.first.ns_of_week()),
      seconds_from_ns(step_ns), kEpochMjd + span.first.ns / kNsPerDay,
      static_cast<double>(span.first.ns % kNsPerDay) / kNsPerDay);
  std::string accuracies;
  for (size_t first = 0; first < std::max(5 * kInLine, satellites.size()); first += kInLine) {
    text += first == 0 ? fmt::format("+  {:3}   ", satellites.size()) : "+        ";
    accuracies += "++       ";
    for (size_t i = first; i < first + kInLine; ++i) {
      text += i < satellites.size() ? to_string(satellites[i]) : "  0";
      accuracies += i < satellites.size() ? "  1" : "  0";
    }
    text += '\n';
    accuracies += '\n';
  }
  return text + accuracies +
         "%c M  cc GPS ccc cccc cccc cccc cccc ccccc ccccc ccccc ccccc\n"
         "%c cc cc ccc ccc cccc cccc cccc cccc ccccc ccccc ccccc ccccc\n"
         "%f  1.2500000  1.025000000  0.00000000000  0.000000000000000\n"
         "%f  0.0000000  0.000000000  0.00000000000  0.000000000000000\n"
         "%i    0    0    0    0      0      0      0      0         0\n"
         "%i    0    0    0    0      0      0      0      0         0\n"
         "/* SIMULATED DATA\n/* The true orbits and clocks of a run\n/* of navforge " NAVFORGE_VERSION
         "\n/* \n";
}

std::string clock_header(const gnss::Sky& sky, GpsTime first) {
  constexpr size_t kInLine = 15;
  const std::span<const gnss::SatelliteId> satellites = sky.satellites();
  std::string text =
      rinex_header_line("     3.00           CLOCK DATA          M", "RINEX VERSION / TYPE") +
      rinex_program_line(first, sky.leap_table()) + rinex_header_line("SIMULATED DATA", "COMMENT") +
      rinex_header_line("   GPS", "TIME SYSTEM ID") + rinex_header_line("     1    AS", "# / TYPES OF DATA") +
      rinex_header_line("SIM  navforge", "ANALYSIS CENTER") +
      rinex_header_line(fmt::format("{:6}", satellites.size()), "# OF SOLN SATS");
  for (size_t start = 0; start < satellites.size(); start += kInLine) {
    std::string names;
    for (size_t i = start; i < std::min(start + kInLine, satellites.size()); ++i)
      names += to_string(satellites[i]) + ' ';
    text += rinex_header_line(names, "PRN LIST");
  }
  return text + rinex_header_line("", "END OF HEADER");
}

}  // namespace

void write_sp3(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span) {
  constexpr int64_t kStepNs = 300 * kNsPerSecond;
  constexpr double kMissingClockUs = 999'999.999999;
  const gnss::TimeSpan wide = widened(span, kStepNs, 6);
  OutputFile file(path);
  file.write(sp3_header(sky.satellites(), wide, kStepNs));
  for (GpsTime time = wide.first; time <= wide.last; time = time + kStepNs) {
    std::string text = fmt::format("*  {}\n", sp3_epoch(time));
    for (const gnss::SatelliteId satellite : sky.satellites()) {
      const ProductState state = product_state(sky, satellite, time);
      const Eigen::Vector3d ecef_km = state.ecef_m.value_or(Eigen::Vector3d::Zero()) / 1e3;
      text += fmt::format("P{}{:14.6f}{:14.6f}{:14.6f}{:14.6f}\n", to_string(satellite), ecef_km.x(),
                          ecef_km.y(), ecef_km.z(), state.clock_s ? *state.clock_s * 1e6 : kMissingClockUs);
    }
    file.write(text);
  }
  file.write("EOF\n");
  file.close();
}

void write_rinex_clock(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span) {
  constexpr int64_t kStepNs = 30 * kNsPerSecond;
  const gnss::TimeSpan wide = widened(span, kStepNs, 1);
  OutputFile file(path);
  file.write(clock_header(sky, wide.first));
  for (GpsTime time = wide.first; time <= wide.last; time = time + kStepNs) {
    const CalendarTime date = gps_calendar(time);
    std::string text;
    for (const gnss::SatelliteId satellite : sky.satellites()) {
      if (const std::optional<double> clock_s = product_state(sky, satellite, time).clock_s) {
        text += fmt::format("AS {}  {:4}{:3}{:3}{:3}{:3}{:10.6f}  1   {:19.12E}\n", to_string(satellite),
                            date.year, date.month, date.day, date.hour, date.minute,
                            seconds_from_ns(date.second_ns), *clock_s);
      }
    }
    file.write(text);
  }
  file.close();
}

// A line has the time at which its message has been sent, and its 250 bits with six zeros after them.
void write_ems(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span) {
  OutputFile file(path);
  for (GpsTime time = span.first + floor_mod(-span.first.ns, kNsPerSecond); time < span.last;
       time = time + kNsPerSecond) {
    const CalendarTime date = gps_calendar(time + kNsPerSecond);
    const Eigen::Vector3d place_ecef_m = ecef_from_geodetic(sky.waypoint_at(time).place);
    std::string text;
    for (const gnss::SatelliteId satellite : sky.satellites()) {
      if (!sky.sends(gnss::kSbasL1, satellite) ||
          !gnss::receive(sky, gnss::kSbasL1, satellite, time, place_ecef_m).visible)
        continue;
      gnss::Bits bits = gnss::sbas_message(sky, satellite, time);
      bits.resize(256);
      const std::string bytes = gnss::bytes_of(bits);
      text += fmt::format("{} {:02} {:02} {:02} {:02} {:02} {:02} {} ", satellite.prn + gnss::kSbasPrnOffset,
                          date.year % 100, date.month, date.day, date.hour, date.minute,
                          date.second_ns / kNsPerSecond, static_cast<uint8_t>(bytes[1]) >> 2);
      for (const char byte : bytes) text += fmt::format("{:02X}", static_cast<uint8_t>(byte));
      text += '\n';
    }
    file.write(text);
  }
  file.close();
}

}  // namespace navforge::io
