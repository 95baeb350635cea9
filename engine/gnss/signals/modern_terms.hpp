#pragma once

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"

// Groups of terms that several systems took over from GPS (IS-GPS-200, tables 30-I, 30-V, 30-VI and 30-IX).
namespace navforge::gnss {

inline constexpr Field kModernAngle{33, 0x1p-32 * kSemicircleRad, Field::kAngle};
inline constexpr Field kModernRate{17, 0x1p-44 * kSemicircleRad};
inline constexpr Field kDeltaA{26, 0x1p-9};
inline constexpr Field kADot{25, 0x1p-21};
inline constexpr Field kDeltaNDot{23, 0x1p-57 * kSemicircleRad};
inline constexpr Field kModernEccentricity{33, 0x1p-34, Field::kUnsigned};
inline constexpr Field kModernIDot{15, kModernRate.step};
inline constexpr Field kTiltHarmonic{16, 0x1p-30};
inline constexpr Field kModernRadiusHarmonic{24, 0x1p-8};
inline constexpr Field kLatitudeHarmonic{21, 0x1p-30};

/// From delta A to omega.
inline Bits orbit_shape_terms(const Ephemeris& p, double reference_axis_m) {
  return pack({{p.sqrt_a * p.sqrt_a - reference_axis_m, kDeltaA},
               {p.a_dot_mps, kADot},
               {p.delta_n_radps, kModernRate},
               {p.delta_n_dot_radps2, kDeltaNDot},
               {p.m0_rad, kModernAngle},
               {p.e, kModernEccentricity},
               {p.omega_rad, kModernAngle}});
}

/// From OMEGA0 to Cuc. The systems send the node's rate each in its own way.
inline Bits orbit_plane_terms(const Ephemeris& p, const Cell& omega_dot) {
  return pack({{p.omega0_rad, kModernAngle},
               {p.i0_rad, kModernAngle},
               omega_dot,
               {p.i_dot_radps, kModernIDot},
               {p.cis_rad, kTiltHarmonic},
               {p.cic_rad, kTiltHarmonic},
               {p.crs_m, kModernRadiusHarmonic},
               {p.crc_m, kModernRadiusHarmonic},
               {p.cus_rad, kLatitudeHarmonic},
               {p.cuc_rad, kLatitudeHarmonic}});
}

inline Bits reduced_almanac_terms(const Ephemeris& p, double reference_axis_m) {
  constexpr Field kCoarseAngle{7, 0x1p-6 * kSemicircleRad, Field::kAngle};
  return pack({{p.sqrt_a * p.sqrt_a - reference_axis_m, {8, 0x1p9}},
               {p.omega0_rad, kCoarseAngle},
               {p.m0_rad + p.omega_rad, kCoarseAngle}});
}

inline constexpr Field kMidiEccentricity{11, 0x1p-16, Field::kUnsigned};
inline constexpr Field kMidiDeltaI{11, 0x1p-14 * kSemicircleRad};
inline constexpr Field kMidiOmegaDot{11, 0x1p-33 * kSemicircleRad};
inline constexpr Field kMidiSqrtA{17, 0x1p-4, Field::kUnsigned};
inline constexpr Field kMidiAngle{16, 0x1p-15 * kSemicircleRad, Field::kAngle};

/// From omega to af1.
inline Bits midi_almanac_end(const Ephemeris& p) {
  return pack({{p.omega_rad, kMidiAngle},
               {p.m0_rad, kMidiAngle},
               {p.af0_s, {11, 0x1p-20}},
               {p.af1_sps, {10, 0x1p-37}}});
}

/// A0, A1 and A2 of an offset between two time scales.
inline Bits time_offset_terms(double a0_s, double a1_sps = 0) {
  return pack({{a0_s, {16, 0x1p-35}}, {a1_sps, {13, 0x1p-51}}, {0, 7}});
}

inline Cell sixteenths_of_week(GpsTime reading) { return {reading.ns_of_week() / (16 * kNsPerSecond), 16}; }

inline Bits klobuchar_terms(const Klobuchar& model) {
  Bits bits;
  for (size_t n = 0; n < lnav::kAlpha.size(); ++n) put_field(bits, model.alpha[n], lnav::kAlpha[n]);
  for (size_t n = 0; n < lnav::kBeta.size(); ++n) put_field(bits, model.beta[n], lnav::kBeta[n]);
  return bits;
}

}  // namespace navforge::gnss
