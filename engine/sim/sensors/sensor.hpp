#pragma once

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"
#include "navforge/engine/streams/columns.hpp"
#include "navforge/kernels/noise/monte_carlo.hpp"

namespace navforge::sim {

// A sensor is a folder beside this file, and a line in sensor_list.hpp. The folder declares a config struct
// and three functions for it: `read_sensor` reads its keys, `add_sensor` adds its streams to the scenario,
// and `describe_files` gives its CSV files to the reference. odometer/ is a short example.

struct Channel;
struct Stage;
struct StageConfig;
struct ScenarioConfig;

/// Where a sink writes, and which part of the run it will be given.
struct SinkTarget {
  std::filesystem::path path;  // empty for standard output
  int64_t from_ns = 0;
  int64_t to_ns = 0;

  OutputFile open() const { return path.empty() ? OutputFile::standard_output() : OutputFile(path); }
};

struct SensorFile {
  std::string name;        // with a slash at its end, a folder of numbered files
  double bytes_per_s = 0;  // an estimate, for `check`
  /// Null for a file that needs no records, and so is written at once.
  std::function<std::unique_ptr<streams::RecordSink>(const SinkTarget&)> make_sink;
  double fixed_bytes = 0;  // the rest of that estimate
  bool can_be_piped = false;
};

/// A stream of records, and what becomes of them.
struct Sensor {
  std::string name;
  std::function<std::unique_ptr<streams::RecordSource>(kernels::Backend)> make_source;
  streams::RowLayout rows;
  std::vector<SensorFile> files;
  bool looks_ahead = false;  // a record depends on the motion after its time
  /// Its errors in a slice of its records, for many seeds. Null for a sensor that has no such model.
  std::function<kernels::ErrorModel(const kernels::NoiseSlice&)> make_error_model;
};

struct SensorSetup {
  const Stage& stage;
  const ScenarioConfig& config;
  const std::vector<Channel>& channels;
  Location root;
  std::vector<Sensor>& sensors;
};

inline SensorFile csv_file(std::string name, const streams::RowLayout& rows, double bytes_per_s,
                           bool (*is_written)(const std::byte* row) = nullptr) {
  return {std::move(name), bytes_per_s,
          [=](const SinkTarget& target) { return make_csv_sink(target.path, rows, is_written); }};
}

}  // namespace navforge::sim
