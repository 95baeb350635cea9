#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

namespace navforge::gnss {

// The PRNs have the kinds of orbit, and the GEOs the longitudes, that they had in 2022.
std::vector<Ephemeris> nominal_beidou_orbits() {
  constexpr Shell kBeidouShell{5282.62, 7e-4, 5e-4, 55, 3.8e-9, -6.8e-9};
  constexpr Shell kInclinedSynchronousShell{6493.4, 5e-3, 3e-3, 55, 0, -2e-9};
  std::vector<Ephemeris> orbits;
  for (const auto& [prn, longitude_deg] :
       {std::pair{1, 144.5}, {2, 84}, {3, 110.5}, {4, 160}, {5, 58.75}, {59, 140}, {60, 80}}) {
    // In the tilted frame of a GEO's elements, the equator rises by 5 degrees from a node at 180.
    Ephemeris& orbit =
        orbits.emplace_back(synchronous_orbit(kStationaryShell, {System::kBeidou, prn}, 180, longitude_deg));
    orbit.i0_rad += 5 * kRadPerDeg;
    orbit.cic_rad = orbit.cis_rad = 0;
  }
  for (const auto& [prn, node_deg, longitude_deg] : {std::tuple{6, 0, 118},
                                                     {7, 120, 118},
                                                     {8, 240, 118},
                                                     {9, 0, 95},
                                                     {10, 120, 95},
                                                     {13, 240, 95},
                                                     {16, 20, 112},
                                                     {38, 280, 118},
                                                     {39, 40, 118},
                                                     {40, 160, 118}}) {
    orbits.push_back(
        synchronous_orbit(kInclinedSynchronousShell, {System::kBeidou, prn}, node_deg, longitude_deg));
  }
  int index = 0;  // the PRNs up to 33, which older receivers know, are spread over all planes
  for (const int prn : {11, 12, 14, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29,
                        30, 32, 33, 34, 35, 36, 37, 41, 42, 43, 44, 45, 46}) {
    orbits.push_back(walker_orbit(kBeidouShell, {System::kBeidou, prn}, index++, 70));
  }
  for (Ephemeris& orbit : orbits) {
    const int prn = orbit.satellite.prn;
    auto& terms = orbit.as<BeidouTerms>();
    terms.tgd1_s = 4e-9 + 14e-9 * scatter(prn, 1);
    terms.tgd2_s = 7e-9 * scatter(prn, 9);
    if (!kBeidouB1C.is_usually_sent_by(orbit.satellite)) continue;
    terms.known_delays_s = {terms.tgd1_s + 2e-9 * scatter(prn, 10), terms.tgd2_s + 2e-9 * scatter(prn, 11),
                            terms.tgd2_s, 0, 0};
  }
  std::ranges::sort(orbits, {}, &Ephemeris::satellite);
  return orbits;
}

}  // namespace navforge::gnss
