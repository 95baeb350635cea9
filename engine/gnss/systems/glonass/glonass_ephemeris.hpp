#pragma once

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass_orbit.hpp"

namespace navforge::gnss {

/// GLONASS has a state vector instead of Keplerian terms. The ephemeris's `toe` and `toc` are t_b, its
/// `af0_s` is -tau_n and its `af1_sps` is gamma_n.
struct GlonassTerms {
  GlonassOrbit orbit;
  int age_days = 0;        // E_n
  int accuracy_index = 0;  // F_T
  double delta_tau_s = 0;  // the delay of G2 behind G1

  bool operator==(const GlonassTerms&) const = default;
};

// GLONASS ICD 5.1, tables 4.5 and 4.9, in metres.
namespace glonass {
inline constexpr int64_t kEphemerisTimeStepNs = 900 * kNsPerSecond;
inline constexpr Field kPosition{27, 0x1p-11 * 1e3, Field::kSignMagnitude};
inline constexpr Field kVelocity{24, 0x1p-20 * 1e3, Field::kSignMagnitude};
inline constexpr Field kAcceleration{5, 0x1p-30 * 1e3, Field::kSignMagnitude};
inline constexpr Field kTau{22, 0x1p-30, Field::kSignMagnitude};
inline constexpr Field kGamma{11, 0x1p-40, Field::kSignMagnitude};
inline constexpr Field kDeltaTau{5, 0x1p-30, Field::kSignMagnitude};
inline constexpr Field kTauGps{22, 0x1p-30, Field::kSignMagnitude};
}  // namespace glonass

}  // namespace navforge::gnss
