#pragma once

#include "navforge/engine/config/keys.hpp"
#include "navforge/engine/core/geodesy/frames.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/world/run_span.hpp"

namespace navforge::sim {

// Keys that several parts of a scenario have in common.

using config::Keys;
using config::kRequired;
using config::Location;
using config::Range;

inline constexpr Range kEventTimeS = {0, kSecondsPerWeek};
inline constexpr size_t kMostEvents = 10'000;
/// Map coordinates are within 100 km of the origin.
inline constexpr Range kOnMapM = {-1e5, 1e5};
inline constexpr Range kAngleDeg = {-360, 360};

/// "position_m" and "rpy_deg".
Mount read_mount(const Keys& keys);
/// "from_s" and "to_s".
RunSpan read_run_span(const Keys& keys);
/// "signals": at least one, with none twice.
std::vector<const gnss::Signal*> read_signals(const Keys& keys, const std::vector<std::string>& fallback,
                                              config::Help help);
/// "satellite". Whether the sky has it is known only later, to `check_in_sky`.
gnss::SatelliteId read_satellite(const Keys& keys);
std::optional<gnss::SatelliteId> read_optional_satellite(const Keys& keys, config::Help help);
void check_in_sky(const Location& at, gnss::SatelliteId satellite, const gnss::Sky& sky);
/// "satellites", with none twice.
std::optional<std::vector<gnss::SatelliteId>> read_satellites(const Keys& keys, config::Help help);
/// Those that it listed, which must be in the sky, or else all of the sky's.
std::vector<gnss::SatelliteId> satellites_in_sky(const Location& at,
                                                 const std::optional<std::vector<gnss::SatelliteId>>& listed,
                                                 const gnss::Sky& sky);
/// A list of points [x, y] on the map. `allowed` is the message for any other shape.
std::vector<Eigen::Vector2d> read_points(const Keys& keys, std::string_view key, std::string_view allowed,
                                         config::Help help);
/// "name". Names become file names, and some file systems ignore letter case.
std::string read_new_name(const Keys& keys, const std::string& fallback, const config::Words& earlier,
                          config::Help help);

config::Words names_of(const auto& named) {
  config::Words names = {};
  for (const auto& one : named) names.emplace_back(one.name);
  return names;
}

}  // namespace navforge::sim
