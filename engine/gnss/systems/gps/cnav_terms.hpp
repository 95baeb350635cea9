#pragma once

#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"

// The groups of terms that CNAV and CNAV-2 both send (IS-GPS-200, appendix III, and IS-GPS-800, 3.5).
namespace navforge::gnss::cnav {

inline constexpr Field kDelay{13, 0x1p-35};
inline constexpr Field kAf0{26, 0x1p-35};
inline constexpr Field kAf1{20, 0x1p-48};
inline constexpr Field kAf2{10, 0x1p-60};
inline constexpr double kReferenceOmegaDotRadps = -2.6e-9 * kSemicircleRad;
constexpr double reference_axis_m(System system) { return system == System::kGps ? 26'559'710 : 42'164'200; }

/// What they say of an ephemeris besides its terms.
struct Status {
  GpsTime predicted_at;
  int health;  // the bits of L1, L2 and L5
  int ura_ed;
  std::array<int, 3> ura_ned;
  int flags;  // integrity status, and in CNAV L2C's phasing, or QZSS's ephemeris status
};
Status status_of(const Ephemeris& p);

Cell step_of_week(GpsTime time);
/// From delta A to omega.
Bits first_orbit_terms(const Ephemeris& p);
/// From OMEGA0 to Cuc.
Bits second_orbit_terms(const Ephemeris& p);
Bits clock_accuracy(const Status& status);
Bits clock_terms(const Ephemeris& p);
Cell delay(const Ephemeris& p, GpsTerms::Delay which);
/// Those of L1 C/A, L2C, and L5's I and Q.
Bits inter_signal_corrections(const Ephemeris& p);
Bits utc_terms(const Sky& sky, GpsTime time);

/// GPS time less Galileo's, which is constant, referred to the start of the day.
struct GalileoOffset {
  GalileoOffset(const Sky& sky, GpsTime time);

  Bits reference;
  Bits system;
  Bits terms;
};

/// The satellites take turns. CNAV numbers them in 6 bits, and CNAV-2 in 8.
Cell prn_cell(SatelliteId satellite, int bits);
Bits reduced_almanacs(const Sky& sky, System system, GpsTime time, int64_t turn, int prn_bits, int packets);
Bits midi_almanac(const Sky& sky, System system, GpsTime time, int64_t turn, int prn_bits);

}  // namespace navforge::gnss::cnav
