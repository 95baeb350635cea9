#pragma once

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::gnss {

/// What NavIC's ephemeris has besides its clock and orbit.
struct NavicTerms {
  int iodec = 0;
  int ura_index = 0;
  double tgd_s = 0;  // of the S band

  bool operator==(const NavicTerms&) const = default;
};

// IRNSS SIS ICD for SPS, tables 11 and 12. Terms that are not here are as in LNAV.
namespace navic {
inline constexpr int kFirstGpsWeek = 1024;
inline constexpr Field kRate{22, 0x1p-41 * kSemicircleRad};
inline constexpr Field kAngleHarmonic{15, 0x1p-28};
inline constexpr Field kRadiusHarmonic{15, 0x1p-4};
}  // namespace navic

}  // namespace navforge::gnss
