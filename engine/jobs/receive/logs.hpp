#pragma once

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/sim/sensors/gps/nmea_writer.hpp"
#include "navforge/engine/sim/sensors/observables/rinex_obs.hpp"
#include "navforge/nav/receiver/receiver.hpp"

namespace navforge::reception {

/// Writes RINEX and NMEA, from the first epoch that has a measurement. With none, it writes no file.
class Logs {
 public:
  static constexpr std::array kFileNames = {"received.obs", "received.nav", "fixes.nmea"};

  /// `leaps` serves until the satellites tell otherwise.
  Logs(std::filesystem::path folder, std::span<const receiver::Input> inputs, double rate_hz,
       const LeapTable& leaps);

  void add(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix);
  void close(const receiver::Broadcasts& broadcasts);

 private:
  void add_observations(const receiver::Epoch& epoch);

  std::filesystem::path folder_;
  sim::RinexObsHeader header_;
  std::unique_ptr<streams::SinkOf<gnss::Observation>> observations_;
  std::map<std::pair<gnss::SatelliteId, const gnss::Signal*>, double> phase_wraps_;
  std::optional<sim::NmeaWriter> nmea_;
  std::optional<OutputFile> nmea_file_;
};

}  // namespace navforge::reception
