#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::gnss {

std::vector<Ephemeris> nominal_gps_orbits() {
  constexpr Shell kGpsShell{5153.65, 0.008, 0.007, 55, 4.5e-9, -8e-9};
  struct Slot {
    int plane;  // planes are 60 degrees apart
    double latitude_argument_deg;
  };
  // In PRN order. GPS's 24 uneven slots, three of them split in two, and four more in the widest gaps.
  constexpr std::array<Slot, 31> kSlots = {
      {{0, 268.1}, {1, 94.9},  {2, 111.9}, {3, 135.2}, {4, 197.0}, {5, 238.9}, {0, 161.8}, {1, 173.3},
       {2, 11.8},  {3, 282.7}, {4, 302.6}, {5, 0.5},   {0, 11.7},  {1, 310.0}, {2, 339.7}, {3, 35.2},
       {4, 66.1},  {5, 105.2}, {0, 41.8},  {1, 204.4}, {2, 241.6}, {3, 167.4}, {4, 333.7}, {5, 135.3},
       {1, 66.4},  {3, 258.0}, {5, 334.0}, {0, 130.0}, {2, 210.0}, {4, 165.0}, {0, 298.0}}};
  std::vector<Ephemeris> orbits;
  for (const Slot& slot : kSlots) {
    const int prn = static_cast<int>(orbits.size()) + 1;
    orbits.push_back(orbit_in(kGpsShell, {System::kGps, prn}, 60 * slot.plane, slot.latitude_argument_deg));
    orbits.back().as<GpsTerms>().tgd_s = nominal_tgd_s(prn);
  }
  return orbits;
}

std::vector<Ephemeris> nominal_qzss_orbits() {
  constexpr Shell kQuasiZenithShell{6493.4, 0.075, 1e-3, 41, 0, -2.5e-9};
  std::vector<Ephemeris> orbits;
  for (const int prn : {2, 3, 4}) {
    Ephemeris& orbit =
        orbits.emplace_back(synchronous_orbit(kQuasiZenithShell, {System::kQzss, prn}, 120 * prn - 200, 139));
    constexpr double kPerigeeRad = -std::numbers::pi / 2;  // so it lingers over Japan
    orbit.m0_rad += orbit.omega_rad - kPerigeeRad;
    orbit.omega_rad = kPerigeeRad;
  }
  orbits.emplace_back(synchronous_orbit(kStationaryShell, {System::kQzss, 7}, 40, 127)).i0_rad = 1e-3;
  for (Ephemeris& orbit : orbits) {
    // IS-QZSS-PNT fixes both flags.
    orbit.terms =
        GpsTerms{.codes_on_l2 = 2, .l2p_data_off = true, .tgd_s = nominal_tgd_s(orbit.satellite.prn)};
  }
  return orbits;
}

}  // namespace navforge::gnss
