#pragma once

#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/systems/beidou/bdgim.hpp"

// The groups of terms that B-CNAV1, 2 and 3 share (BDS-SIS-ICD-B1C, 6.2.3 and 7). An ephemeris is
// with_cnav_times().
namespace navforge::gnss::bcnav {

inline constexpr Field kOmegaDot{19, 0x1p-44 * kSemicircleRad};
inline constexpr Field kAf0{25, 0x1p-34};
constexpr double reference_axis_m(int orbit_type) { return orbit_type == 3 ? 27'906'100 : 42'162'200; }

/// What they say of an ephemeris besides its terms.
struct Status {
  int iodc;  // its low 8 bits are the IODE
  GpsTime predicted_at;
  int orbit_accuracy;                 // SISAI_oe
  std::array<int, 3> clock_accuracy;  // SISAI_ocb, SISAI_oc1 and SISAI_oc2
  int monitoring_accuracy;            // SISMAI
  int integrity_flags;                // DIF, SIF and AIF
};
Status status_of(const Ephemeris& p);

inline GpsTime beidou_reading(GpsTime time) { return system_reading(System::kBeidou, time); }
Cell week_number(GpsTime time);
/// SatType: 1 is a GEO, 2 an IGSO and 3 a MEO.
int orbit_type(const Ephemeris& p);

Bits first_ephemeris_part(const Ephemeris& p);
Bits second_ephemeris_part(const Ephemeris& p);
Bits clock_terms(const Ephemeris& p);
Bits clock_accuracy(const Status& status);
/// The three flags, and SISMAI.
Bits integrity_terms(const Status& status);
Cell delay(const Ephemeris& p, BeidouTerms::Delay which);
Bits ionosphere_terms(const beidou::BdgimTerms& alpha);
Bits utc_terms(const Sky& sky, GpsTime time);
Bits gps_offset_terms(const Sky& sky, GpsTime time);
/// The simulated Earth has no polar motion, and UT1 is UTC.
Bits earth_orientation_terms(GpsTime time);

/// The satellites that send B-CNAV take turns. PRN 0 marks an empty place.
Bits almanac_reference(const Sky& sky, GpsTime time);
Bits reduced_almanacs(const Sky& sky, GpsTime time, int64_t turn, int count);
Bits midi_almanac(const Sky& sky, GpsTime time, int64_t turn);

}  // namespace navforge::gnss::bcnav
