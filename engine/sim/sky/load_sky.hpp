#pragma once

#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"

namespace navforge::sim {

struct LoadedSky {
  std::shared_ptr<const gnss::Sky> sky;
  GpsTime start;
  GpsTime earliest_start;  // before "random_start_s" is drawn
};

/// Reads the files that the sky's keys name. With no `start`, chooses one that suits them. Throws InputError
/// if they do not cover the run.
LoadedSky load_sky(const StageConfig& config, const Location& root, std::optional<GpsTime> start,
                   int64_t duration_ns);

/// Its step for navigation files. `at` is the key "sky".
LoadedSky load_recorded_sky(const SkyConfig& config, const Location& at, gnss::SkySettings settings,
                            std::optional<GpsTime> start, int64_t duration_ns);

/// Reads the files that say what is true. Null if the sky is as it broadcasts.
std::shared_ptr<const gnss::TrueSky> load_true_sky(const StageConfig& stage, const Location& root,
                                                   const LoadedSky& loaded, int64_t duration_ns,
                                                   const Geodetic& origin);

/// Files of one kind of product, joined into one table.
template <class Table>
Table read_all(std::span<const std::filesystem::path> paths, const LeapTable& leaps, const auto& read) {
  Table table;
  for (const std::filesystem::path& path : paths) {
    TextFile file(path);
    read(file, leaps, table);
  }
  return table;
}

/// The first time at which orbits, clocks and maps have all begun. None if there are no such files.
std::optional<GpsTime> start_of_products(const TrueSkyConfig& config, const LeapTable& leaps);

/// Its step for orbits, clocks and the satellites' antennas. `truth` has an entry for each satellite.
void add_precise_products(const TrueSkyConfig& config, const Location& at, const gnss::Sky& sky,
                          const gnss::TimeSpan& run, const std::shared_ptr<gnss::TrueSky>& truth);

/// Finds the antenna's type, if it has one, in the ANTEX files. `at` is the antenna's own object.
void calibrate_antenna(const TrueSkyConfig& config, const Location& at, Antenna& antenna);

/// Where the body is during the run, for Sky::with_route.
std::vector<Geodetic> route_of(const Trajectory& trajectory, int64_t duration_ns);

/// Warns if a run that listens to the sky starts with too few satellites in view for a fix or, where it lists
/// its satellites, with none of them.
void warn_if_few_in_view(const StageConfig& config, const LoadedSky& loaded,
                         const Eigen::Vector3d& start_ecef_m);

}  // namespace navforge::sim
