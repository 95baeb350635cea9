#pragma once

#include <array>
#include <optional>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::gnss {

/// What BeiDou's ephemeris has besides its clock and orbit. The clock is that of B3I.
struct BeidouTerms {
  /// Those of B-CNAV: each signal's delay behind B3I, and the data's behind the pilot.
  enum Delay { kTgdB1cPilot, kTgdB2aPilot, kTgdB2b, kIscB1cData, kIscB2aData, kDelayCount };

  int aode = 0;
  int aodc = 0;
  int ura_index = 0;
  double tgd1_s = 0;
  double tgd2_s = 0;
  std::array<std::optional<double>, kDelayCount> known_delays_s;

  double delay_s(Delay delay) const { return known_delays_s[delay].value_or(0); }
  bool operator==(const BeidouTerms&) const = default;
};

// BDS-SIS-ICD-B1I, 5.2.4. Keplerian terms that are not here are as in LNAV.
namespace beidou {
inline constexpr int kFirstGpsWeek = 1356;
inline constexpr int64_t kEphemerisTimeStepNs = 8 * kNsPerSecond;
inline constexpr Field kAf0{24, 0x1p-33};
inline constexpr Field kAf1{22, 0x1p-50};
inline constexpr Field kAf2{11, 0x1p-66};
inline constexpr Field kTgd{10, 1e-10};
inline constexpr Field kAngleHarmonic{18, 0x1p-31};
inline constexpr Field kRadiusHarmonic{18, 0x1p-6};
inline constexpr Field kGpsOffsetA0{14, 1e-10};
inline constexpr Field kCnavDelay{12, 0x1p-34};  // BDS-SIS-ICD-B1C, table 7-6
}  // namespace beidou

}  // namespace navforge::gnss
