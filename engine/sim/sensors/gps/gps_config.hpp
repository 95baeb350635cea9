#pragma once

#include "navforge/engine/core/time/interval.hpp"
#include "navforge/engine/sim/sensors/gnss_receiver.hpp"

namespace navforge::sim {

/// Errors are standard deviations for one satellite.
struct GpsConfig {
  /// The receiver cannot know the sky's errors, and allows for those of a typical day in each range.
  static constexpr double kTypicalSkyErrorM = 1.2;

  ReceiverConfig receiver = {.rate_hz = 10};
  size_t antenna = 0;
  bool noise = true;
  double range_noise_m = 0.3;
  double range_bias_m = 1;
  double range_bias_correlation_s = 120;
  double range_rate_noise_mps = 0.03;
  double pdop_mask = 50;
  std::vector<Interval> outages;
  double latency_s = 0;
  double latency_jitter_s = 0;
  std::optional<double> geoid_separation_m;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<GpsConfig>& configs);
void add_sensor(const GpsConfig& config, SensorSetup& setup);
std::vector<CsvFile> describe_files(const GpsConfig& kind);

}  // namespace navforge::sim
