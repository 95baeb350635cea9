#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas.hpp"

namespace navforge::gnss {

// The satellites of SouthPAN, EGNOS, GAGAN, BDSBAS, WAAS, KASS and MSAS, at their longitudes of 2023.
std::vector<Ephemeris> nominal_sbas_orbits() {
  constexpr std::array<std::pair<int, double>, 14> kLongitudesDeg = {{{22, 143.5},
                                                                      {23, 31.5},
                                                                      {27, 55},
                                                                      {28, 83},
                                                                      {30, 140},
                                                                      {31, -117},
                                                                      {32, 93.5},
                                                                      {33, -129},
                                                                      {34, 91.5},
                                                                      {35, -125},
                                                                      {36, 5},
                                                                      {37, 127},
                                                                      {43, 110.5},
                                                                      {44, 80}}};
  std::vector<Ephemeris> orbits;
  for (const auto& [prn, longitude_deg] : kLongitudesDeg) {
    Ephemeris& orbit = orbits.emplace_back(
        synchronous_orbit(kStationaryShell, {System::kSbas, prn}, 40 * prn, longitude_deg));
    orbit.i0_rad = 1e-3 * (1.5 + scatter(prn, 4));
    orbit.as<SbasTerms>().ura_index = 2;
  }
  return orbits;
}

}  // namespace navforge::gnss
