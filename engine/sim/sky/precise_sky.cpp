#include <fmt/ranges.h>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/median.hpp"
#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/sim/sky/load_sky.hpp"

namespace navforge::sim {
namespace {

using Truths = std::map<gnss::SatelliteId, gnss::SatelliteTruth>;

constexpr int64_t kLongestGapNs = 1800 * kNsPerSecond;

void warn_of_satellites(std::string_view problem, std::span<const gnss::SatelliteId> sorted) {
  std::vector<std::string> names;
  for (const gnss::SystemFacts& facts : gnss::kSystems) {
    if (std::string text = describe_satellites(sorted, facts.system); !text.empty())
      names.push_back(std::move(text));
  }
  if (!names.empty()) warn(fmt::format("{}: {}", problem, fmt::join(names, ", ")));
}

template <class Value>
gnss::TimeSpan span_of(const gnss::SatelliteTables<Value>& tables) {
  gnss::TimeSpan all = {{INT64_MAX}, {INT64_MIN}};
  for (const auto& [satellite, table] : tables) {
    for (const auto& entry : table) all = {std::min(all.first, entry.time), std::max(all.last, entry.time)};
  }
  return all;
}

template <class Value>
InputError uncovered_error(const Location& at, std::string_view key,
                           const gnss::SatelliteTables<Value>& tables, const gnss::TimeSpan& run) {
  const gnss::TimeSpan all = span_of(tables);
  if (all.first > all.last) return at.error(key, "must hold at least one satellite");
  return at.error(
      key, fmt::format(
               "must cover the run, {} to {} GPS time, for one of the sky's satellites, with no gap over 30 "
               "minutes. The files run from {} to {}",
               to_string(run.first), to_string(run.last), to_string(all.first), to_string(all.last)));
}

void add_orbits(const TrueSkyConfig& config, const Location& at, const gnss::Sky& sky,
                const gnss::TimeSpan& run, Truths& truths) {
  auto tables = read_all<io::Sp3Tables>(config.orbits, sky.leap_table(), io::read_sp3);
  bool any = false;
  for (auto& [satellite, truth] : truths) {
    auto points_m = gnss::unbroken_part(tables.ecef_m[satellite], run, kLongestGapNs);
    if (points_m.size() < gnss::PreciseOrbit::kPoints) continue;
    truth.orbit.emplace(std::move(points_m));
    truth.clock_s = gnss::unbroken_part(tables.clock_s[satellite], run, kLongestGapNs);
    any = true;
  }
  if (!any) throw uncovered_error(at, "orbits", tables.ecef_m, run);
}

void add_clocks(const TrueSkyConfig& config, const Location& at, const gnss::Sky& sky,
                const gnss::TimeSpan& run, Truths& truths) {
  auto tables_s =
      read_all<gnss::SatelliteTables<double>>(config.clocks, sky.leap_table(), io::read_rinex_clock);
  bool any = false;
  for (auto& [satellite, truth] : truths) {
    auto clock_s = gnss::unbroken_part(tables_s[satellite], run, kLongestGapNs);
    if (clock_s.empty()) continue;
    truth.clock_s = std::move(clock_s);
    any = true;
  }
  if (!any) throw uncovered_error(at, "clocks", tables_s, run);
}

void add_antennas(const TrueSkyConfig& config, GpsTime start, Truths& truths) {
  const auto is_wanted = [&](const gnss::AntennaCalibration& antenna) {
    return antenna.satellite && truths.contains(*antenna.satellite) && truths.at(*antenna.satellite).orbit;
  };
  std::vector<gnss::AntennaCalibration> antennas;
  for (const std::filesystem::path& path : config.antex) {
    TextFile file(path);
    io::read_antex(file, is_wanted, antennas);
  }
  for (const gnss::AntennaCalibration& antenna : antennas) {
    if (antenna.satellite && antenna.valid.contains(start)) truths.at(*antenna.satellite).antenna = antenna;
  }
}

// A product's time is its maker's choice, and can differ from a system's by hundreds of nanoseconds. Each
// system's clocks are moved together, so that its broadcast ranges are right on the whole at the start.
void align_clocks(const Location& at, const gnss::Sky& broadcast, GpsTime start,
                  const std::shared_ptr<gnss::TrueSky>& truth) {
  constexpr double kMostOrbitErrorM = 50e3;
  const gnss::Sky sky = broadcast.with_truth(truth);
  std::map<gnss::System, std::vector<double>> ahead_s;
  std::vector<double> errors_m;
  for (const auto& [satellite, known] : truth->satellites) {
    const gnss::Flight told = broadcast.flight(satellite, start);
    if (!told.broadcast.on_air.contains(start)) continue;
    const gnss::SatelliteState real = sky.phase_centre_state(satellite, start);
    const gnss::SatelliteState state = told.state_at(start);
    if (known.orbit) errors_m.push_back((real.ecef_m - state.ecef_m).norm());
    if (!known.clock_s.empty())
      ahead_s[satellite.system].push_back(real.clock_s - state.clock_s -
                                          (real.ecef_m.norm() - state.ecef_m.norm()) / kSpeedOfLightMps);
  }
  if (!errors_m.empty() && median_of(errors_m) > kMostOrbitErrorM) {
    throw at.error(
        "orbits",
        fmt::format(
            "must be of the same satellites and day as /sky/ephemeris, whose orbits are {:.0f} km away",
            median_of(errors_m) / 1e3));
  }
  for (auto& [satellite, known] : truth->satellites) {
    const auto found = ahead_s.find(satellite.system);
    known.clock_datum_s =
        found != ahead_s.end() ? median_of(found->second) : broadcast.system_ahead_s(satellite.system);
  }
}

void warn_of_missing_products(const TrueSkyConfig& config, const gnss::Sky& sky, const Truths& truths) {
  std::vector<gnss::SatelliteId> no_orbit;
  std::vector<gnss::SatelliteId> no_clock;
  std::vector<gnss::SatelliteId> no_antenna;
  for (const gnss::SatelliteId satellite : sky.satellites()) {
    const gnss::SatelliteTruth& truth = truths.at(satellite);
    if (!truth.orbit && !config.orbits.empty()) {
      no_orbit.push_back(satellite);
    } else if (truth.clock_s.empty()) {
      no_clock.push_back(satellite);
    }
    if (truth.orbit && !truth.antenna && !config.antex.empty()) no_antenna.push_back(satellite);
  }
  warn_of_satellites(
      "/sky/orbits does not cover the run for these satellites, which follow their broadcast orbits",
      no_orbit);
  warn_of_satellites("no file covers the run for these satellites' clocks, which follow the broadcast ones",
                     no_clock);
  warn_of_satellites("/sky/antex lacks these satellites, which send from their centres of mass", no_antenna);
}

}  // namespace

std::optional<GpsTime> start_of_products(const TrueSkyConfig& config, const LeapTable& leaps) {
  std::optional<GpsTime> latest;
  const auto wait_for = [&](const auto& tables) {
    const gnss::TimeSpan span = span_of(tables);
    if (span.first <= span.last) latest = std::max(latest.value_or(span.first), span.first);
  };
  wait_for(read_all<io::Sp3Tables>(config.orbits, leaps, io::read_sp3).ecef_m);
  wait_for(read_all<gnss::SatelliteTables<double>>(config.clocks, leaps, io::read_rinex_clock));
  const auto maps = read_all<std::vector<gnss::Tabulated<gnss::TecMap>>>(config.ionex, leaps, io::read_ionex);
  if (!maps.empty()) {
    const GpsTime first = std::ranges::min_element(maps, {}, &gnss::Tabulated<gnss::TecMap>::time)->time;
    latest = std::max(latest.value_or(first), first);
  }
  return latest;
}

void add_precise_products(const TrueSkyConfig& config, const Location& at, const gnss::Sky& sky,
                          const gnss::TimeSpan& run, const std::shared_ptr<gnss::TrueSky>& truth) {
  if (!config.orbits.empty()) add_orbits(config, at, sky, run, truth->satellites);
  if (!config.clocks.empty()) add_clocks(config, at, sky, run, truth->satellites);
  add_antennas(config, run.first, truth->satellites);
  align_clocks(at, sky, run.first, truth);
  warn_of_missing_products(config, sky, truth->satellites);
}

}  // namespace navforge::sim
