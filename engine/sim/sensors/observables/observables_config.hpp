#pragma once

#include "navforge/engine/sim/sensors/gnss_receiver.hpp"
#include "navforge/engine/sim/sensors/observables/cycle_slips.hpp"

namespace navforge::sim {

struct TimedSlip {
  CycleSlip slip;
  gnss::SatelliteId satellite;
  std::vector<const gnss::Signal*> signals;
  std::vector<std::string> antennas;
};

/// Noise is white, and all but that of C/N0 is stated at 45 dB-Hz.
struct ObservablesConfig {
  ReceiverConfig receiver;
  std::vector<size_t> antennas;
  std::optional<int64_t> nav_version;
  bool noise = true;
  double code_noise_m = 0.3;
  double carrier_noise_m = 0.001;
  double doppler_noise_hz = 0.15;
  double cn0_noise_db = 0.25;
  bool ambiguities = true;
  std::vector<TimedSlip> timed_slips;
  RandomSlips random_slips;
  bool flag_slips = true;
};

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ObservablesConfig>& configs);
void add_sensor(const ObservablesConfig& config, SensorSetup& setup);
inline std::vector<CsvFile> describe_files(const ObservablesConfig& /*kind*/) { return {}; }

}  // namespace navforge::sim
