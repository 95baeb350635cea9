#pragma once

#include <map>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"
#include "navforge/engine/sim/scenario/sensor_frames.hpp"

namespace navforge::score {

/// Those that were printed, kept so that a report can show them too.
struct Warnings {
  void add(std::string text);
  std::vector<std::string> texts;
};

/// A finished run, with all that scoring needs of its scenario.
class Run : public runtime::RunFolder {
 public:
  /// Throws InputError unless its truth.csv is whole.
  explicit Run(std::filesystem::path run_folder);
  Run(const Run&) = delete;

  /// Whether one of the run's own files is there. It warns, once, of one that is cut short or changed.
  bool holds(const std::string& file_name) const;
  /// The same for a file that the run must have written, with a warning if it is not there.
  bool expect(const std::string& file_name, Warnings& warnings) const;
  bool is_drive() const;
  /// Throws InputError for a name that is not among sim::frame_names.
  sim::SensorFrame frame_of(const std::string& name) const;
  Mount mount_of(const std::string& frame) const { return frame_of(frame).mount; }
  const std::vector<sim::ImuConfig>& imus() const { return config.sensors<sim::ImuConfig>(); }
  /// Of the sensor "gps", if there is one.
  std::optional<std::string> gps_antenna() const {
    const auto* gps = config.sensor<sim::GpsConfig>();
    return gps != nullptr ? std::optional(config.antennas[gps->antenna].name) : std::nullopt;
  }
  int64_t truth_period_ns() const { return ns_from_seconds(1 / config.sensor<sim::TruthConfig>()->rate_hz); }

  sim::ScenarioConfig config;
  Geodetic origin;
  MapFrame map;
  LeapTable leaps;

 private:
  mutable std::map<std::string, bool> held_;
};

}  // namespace navforge::score
