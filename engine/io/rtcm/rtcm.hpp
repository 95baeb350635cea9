#pragma once

#include <string>

#include "navforge/engine/gnss/signals/observation.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

// Messages of RTCM 10403.3. Each function returns whole frames, with their preamble, length and CRC.
namespace navforge::io::rtcm {

struct Station {
  int id = 0;
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();  // of the antenna's reference point
  std::string antenna_type;
  gnss::Systems systems;
};

std::string framed(const gnss::Bits& message);

/// 1005 and 1033, and with GLONASS 1230.
std::string station_frames(const Station& station);

/// 1019, 1020, 1041, 1042, 1044 or 1046, as it is sent at `time`. SBAS has no such message.
std::string ephemeris_frame(const gnss::Ephemeris& ephemeris, GpsTime time, const LeapTable& leaps);

/// MSM4 or MSM7 of one epoch, which falls on a whole millisecond.
std::string msm_frames(int msm, int station_id, const gnss::Sky& sky, GpsTime time,
                       std::span<const gnss::Observation> epoch);

}  // namespace navforge::io::rtcm
