#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

// GPS, and QZSS, which sends the same signals with codes of its own.
namespace navforge::gnss {

inline constexpr double kGpsL2Hz = 1'227'600'000;

extern const Signal kGpsL1Ca;
extern const Signal kGpsL1c;
extern const Signal kGpsL2c;
extern const Signal kGpsL5;
extern const Signal kQzssL1Ca;
extern const Signal kQzssL1c;
extern const Signal kQzssL2c;
extern const Signal kQzssL5;

/// The tables of codes have GPS's 32 satellites, and then QZSS's.
template <System kSystem>
constexpr size_t code_row(int prn) {
  return prn - 1 + (kSystem == System::kQzss ? kGpsPrnCount : 0);
}

/// G1, plus G2 this many chips late (IS-GPS-200, 3.3.2.3).
Bits ca_code(size_t g2_delay_chips);

/// The 30 s of the legacy message that `time` falls in.
Frame lnav_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
/// The four messages of CNAV that `time` falls in: 48 s on L2C, and 24 s on L5.
Frame cnav_l2c_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
Frame cnav_l5_frame(const Sky& sky, SatelliteId satellite, GpsTime time);
/// The 18 s of CNAV-2 that `time` falls in.
Frame cnav2_frame(const Sky& sky, SatelliteId satellite, GpsTime time);

/// What an almanac's eccentricity and inclination are counted from.
struct ReferenceOrbit {
  double e;
  double i_rad;
};
ReferenceOrbit reference_orbit(SatelliteId satellite);

std::vector<Ephemeris> nominal_gps_orbits();
std::vector<Ephemeris> nominal_qzss_orbits();

}  // namespace navforge::gnss
