#pragma once

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::gnss {

/// What Galileo's ephemeris has besides its clock and orbit. The clock is that of I/NAV, for E1 and E5b.
struct GalileoTerms {
  int iod_nav = 0;
  int sisa_index = 0;
  double bgd_e5a_s = 0;
  double bgd_e5b_s = 0;

  /// How far the clock of F/NAV, for E1 and E5a, is ahead. Both clocks must give the same time for E1.
  double fnav_clock_ahead_s() const { return bgd_e5a_s - bgd_e5b_s; }
  bool operator==(const GalileoTerms&) const = default;
};

// OS SIS ICD, 5.1. Keplerian terms are as in LNAV.
namespace galileo {
inline constexpr int kFirstGpsWeek = 1024;
inline constexpr int64_t kEphemerisTimeStepNs = 60 * kNsPerSecond;
inline constexpr Field kAf0{31, 0x1p-34};
inline constexpr Field kAf1{21, 0x1p-46};
inline constexpr Field kAf2{6, 0x1p-59};
inline constexpr Field kBgd{10, 0x1p-32};
inline constexpr Field kGpsOffsetA0{16, 0x1p-35};
}  // namespace galileo

}  // namespace navforge::gnss
