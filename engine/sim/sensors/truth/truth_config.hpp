#pragma once

#include "navforge/engine/gnss/orbits/system_time.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

/// An entry of `truth.poses`.
struct PoseTruthConfig {
  std::string frame;
  bool is_euroc = false;  // or else TUM
  std::optional<double> rate_hz;
};

struct TruthConfig {
  double rate_hz = 100;
  double satellites_rate_hz = 10;
  std::vector<PoseTruthConfig> poses;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<TruthConfig>& configs);
void add_sensor(const TruthConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const TruthConfig& kind);

Sensor pose_truth(const PoseTruthConfig& config, const Location& at, const SensorSetup& setup);

/// A file about the sky, for the sensor of the body's truth, which is the first. It is written when the run
/// ends, as only then is a live run's span known.
using SkyWriter = void (*)(const std::filesystem::path&, const gnss::Sky&, const gnss::TimeSpan&);
SensorFile sky_file(std::string name, SkyWriter write, const SensorSetup& setup, double bytes_per_s,
                    double fixed_bytes = 0);

}  // namespace navforge::sim
