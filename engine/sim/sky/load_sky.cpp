#include "navforge/engine/sim/sky/load_sky.hpp"

#include <algorithm>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/nominal_constellation.hpp"
#include "navforge/engine/sim/world/rays.hpp"

namespace navforge::sim {
namespace {

gnss::Systems systems_in_use(std::span<const gnss::Signal* const> signals,
                             std::span<const gnss::SatelliteId> listed) {
  gnss::Systems systems;
  for (const gnss::Signal* signal : signals) systems.insert(signal->system);
  for (const gnss::SatelliteId satellite : listed) systems.insert(satellite.system);
  if (systems.contains(gnss::System::kSbas)) systems.insert(gnss::System::kGps);  // which it corrects
  return systems.empty() ? gnss::Systems{gnss::System::kGps} : systems;
}

LoadedSky nominal_sky(const Location& at, gnss::SkySettings settings, std::optional<GpsTime> start) {
  auto constellation =
      std::make_shared<gnss::NominalConstellation>(settings.systems, LeapTable(settings.extra_leap_second));
  const std::span<const gnss::SatelliteId> all = constellation->satellites();
  for (const gnss::SatelliteId satellite : settings.satellites.value_or(std::vector<gnss::SatelliteId>())) {
    if (std::ranges::binary_search(all, satellite)) continue;
    throw at.error("satellites",
                   fmt::format("must not list {}: the nominal constellation has {}", to_string(satellite),
                               gnss::describe_satellites(all, satellite.system)));
  }
  return {std::make_shared<gnss::Sky>(std::move(constellation), std::move(settings)),
          start.value_or(gps_time_from_gps_calendar({2022, 1, 1, 2, 0, 24 * kNsPerSecond}))};
}

// A list for a system that is not in use has no effect, so it is left alone.
void check_listed_senders(const SkyConfig& config, const Location& at, const gnss::Sky& sky) {
  for (const auto& [name, own] : config.settings.signals) {
    for (const gnss::SatelliteId satellite : own.satellites.value_or(std::vector<gnss::SatelliteId>())) {
      const std::string present =
          gnss::describe_satellites(sky.constellation().satellites(), satellite.system);
      if (present.empty() || std::ranges::binary_search(sky.constellation().satellites(), satellite))
        continue;
      throw at.error("signals", fmt::format("must not list {} for {}: the constellation has {}",
                                            to_string(satellite), name, present));
    }
  }
}

// In whole milliseconds, which NMEA and RTCM can tell.
int64_t start_delay_ns(uint64_t seed, int64_t spread_ns) {
  constexpr int64_t kStepNs = 1'000'000;
  const auto words = kernels::random_words(kernels::named_stream(seed, "start"), 0);
  const uint64_t draw = uint64_t{words.v[0]} << 32 | words.v[1];
  return static_cast<int64_t>(draw % std::max<int64_t>(1, spread_ns / kStepNs)) * kStepNs;
}

constexpr double kMostClockErrorM = 1e7;  // well within what the carrier's fixed-point phase holds

gnss::SatelliteEvent dated_event(const SatelliteEventConfig& given, const Location& at,
                                 const LoadedSky& loaded) {
  if (given.event.satellite) check_in_sky(at, *given.event.satellite, *loaded.sky);
  if (given.event.system && std::ranges::none_of(loaded.sky->satellites(),
                                                 [&](gnss::SatelliteId id) { return given.event.is_of(id); }))
    throw at.error(given.event.signal != nullptr ? "signal" : "system",
                   "must be of a system that the sky has");
  // On the grid of the IF's power, so that every output changes at once.
  const auto on_grid = [&](int64_t t_ns) { return loaded.start + t_ns + floor_mod(-t_ns, Rays::kKnotNs); };
  gnss::SatelliteEvent event = given.event;
  event.from = on_grid(given.span.from_ns);
  event.to = on_grid(std::min(given.span.to_ns, kNsPerWeek + gnss::kMessageFrameNs));
  if (event.to == event.from)
    throw at.error("to_s", "must be later than from_s once both are rounded up to 0.25 s");
  if (given.to_power_db)
    event.power_dbps = (*given.to_power_db - event.power_db) / seconds_from_ns(event.to - event.from);
  const int64_t wait_ns = gnss::next_frame_start(event.system.value_or(gnss::System::kGps), event.from,
                                                 loaded.sky->leap_table()) -
                          event.from;
  if (event.health && event.from + wait_ns >= event.to) {
    throw at.error("to_s",
                   fmt::format("must be over {}, when the next frame that can carry the health starts",
                               seconds_from_ns(event.from + wait_ns - loaded.start)));
  }
  return event;
}

void add_satellite_events(const SkyConfig& config, const Location& at, int64_t duration_ns,
                          LoadedSky& loaded) {
  if (config.events.empty()) return;
  std::vector<gnss::SatelliteEvent> events(config.events.size());
  for (size_t i = 0; i < events.size(); ++i)
    events[i] = dated_event(config.events[i], at / "events" / i, loaded);
  if (gnss::most_added_power_db(events, loaded.sky->satellites()) > kMostAddedPowerDb)
    throw at.error("events",
                   fmt::format("must add at most {} dB to a satellite's power at once", kMostAddedPowerDb));
  // A clock's error is made of straight lines, so it is largest at an end of one.
  const GpsTime end = loaded.start + duration_ns;
  for (const gnss::SatelliteEvent& event : events) {
    for (const gnss::SatelliteId satellite : loaded.sky->satellites()) {
      const auto is_in_range = [&](GpsTime time) {
        const gnss::EventEffect effect = gnss::effect_of(events, satellite, std::min(time, end));
        return std::abs(effect.stepped_m + effect.ramped_m) <= kMostClockErrorM;
      };
      if (event.is_of(satellite) &&
          !std::ranges::all_of(std::array{event.from - 1, event.from, event.to - 1, event.to}, is_in_range))
        throw at.error("events", fmt::format("must keep the clock of {} within {:.0f} m",
                                             to_string(satellite), kMostClockErrorM));
    }
  }
  loaded.sky = std::make_shared<gnss::Sky>(loaded.sky->with_events(std::move(events)));
}

}  // namespace

LoadedSky load_sky(const StageConfig& config, const Location& root, std::optional<GpsTime> start,
                   int64_t duration_ns) {
  const Location at = root / "sky";
  gnss::SkySettings settings = config.sky.settings;
  settings.systems =
      systems_in_use(config.signals_in_use, settings.satellites.value_or(std::vector<gnss::SatelliteId>()));
  const int64_t spread_ns = ns_from_seconds(config.random_start_s);
  LoadedSky loaded = config.sky.ephemeris.empty() ? nominal_sky(at, std::move(settings), start)
                                                  : load_recorded_sky(config.sky, at, std::move(settings),
                                                                      start, spread_ns + duration_ns);
  loaded.earliest_start = loaded.start;
  loaded.start = loaded.start + start_delay_ns(config.seed, spread_ns);
  check_listed_senders(config.sky, at, *loaded.sky);
  add_satellite_events(config.sky, at, duration_ns, loaded);
  return loaded;
}

std::vector<Geodetic> route_of(const Trajectory& trajectory, int64_t duration_ns) {
  std::vector<Geodetic> route;
  for (int64_t t_ns = 0; t_ns <= duration_ns; t_ns += gnss::kWaypointStepNs)
    route.push_back(geodetic_from_ecef(trajectory.point_position_ecef_m(t_ns, Eigen::Vector3d::Zero())));
  return route;
}

void warn_if_few_in_view(const StageConfig& config, const LoadedSky& loaded,
                         const Eigen::Vector3d& start_ecef_m) {
  constexpr int kLeastForFix = 4;
  const gnss::Sky& sky = *loaded.sky;
  std::vector<const gnss::Signal*> signals;
  for (const gnss::Signal* signal : config.signals_in_use) {
    if (std::ranges::count(signals, signal) == 0) signals.push_back(signal);
  }
  if (signals.empty() || sky.satellites().empty()) return;
  for (const gnss::Signal* signal : signals) {
    if (std::ranges::any_of(sky.satellites(), [&](gnss::SatelliteId id) { return sky.sends(*signal, id); }))
      continue;
    warn(fmt::format("none of the sky's satellites sends {}", signal->name));
  }
  const auto in_view = std::ranges::count_if(sky.satellites(), [&](gnss::SatelliteId satellite) {
    return std::ranges::any_of(signals, [&](const gnss::Signal* signal) {
      return sky.sends(*signal, satellite) &&
             gnss::receive(sky, *signal, satellite, loaded.start, start_ecef_m).visible;
    });
  });
  if (config.sky.settings.satellites) {
    if (in_view == 0) warn("none of /sky/satellites is in view at the start");
  } else if (in_view < kLeastForFix) {
    warn(fmt::format("satellites in view at the start: {}, and a fix needs {}{}", in_view, kLeastForFix,
                     !config.sky.ephemeris.empty()
                         ? ". A navigation file logged by one receiver holds only the sky above it"
                         : ""));
  }
}

}  // namespace navforge::sim
