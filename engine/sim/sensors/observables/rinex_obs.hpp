#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/signals/observation.hpp"
#include "navforge/engine/sim/sensors/gnss_receiver.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {

enum class RinexMarker { kVehicle, kStation };

struct RinexObsHeader {
  std::string comment;
  std::string marker_name;
  RinexMarker marker = RinexMarker::kVehicle;
  std::vector<const gnss::Signal*> signals;
  GpsTime start;
  double rate_hz = 1;
  int64_t first_ns = 0;
  Eigen::Vector3d position_ecef_m = Eigen::Vector3d::Zero();  // zero if unknown
  std::map<gnss::SatelliteId, int> glonass_channels;
  LeapTable leaps;
  std::string antenna_type = "NONE            NONE";
};

/// Writes a RINEX 3.04 observation file. Each call takes whole epochs, sorted by satellite.
std::unique_ptr<streams::SinkOf<gnss::Observation>> make_rinex_obs(const std::filesystem::path& path,
                                                                   const RinexObsHeader& header);

/// Writes the receiver's Observations, from `from_ns` on, in the same way.
std::unique_ptr<streams::RecordSink> make_rinex_obs(const std::filesystem::path& path,
                                                    const GnssReceiver& receiver, RinexMarker marker,
                                                    int64_t from_ns);

}  // namespace navforge::sim
