#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"

namespace navforge::gnss {

// IRNSS SIS ICD for SPS, 2.1.1: three near the equator, and two pairs in inclined orbits.
std::vector<Ephemeris> nominal_navic_orbits() {
  constexpr Shell kInclinedShell{6493.4, 2e-3, 3e-4, 29, 0, -3e-9};
  constexpr Shell kEquatorialShell{6493.4, 2e-3, 3e-4, 4, 0, -1e-9};
  std::vector<Ephemeris> orbits;
  for (const auto& [prn, node_deg, longitude_deg] : {std::tuple{1, 90, 55.0},
                                                     {2, 270, 55},
                                                     {3, 230, 83},
                                                     {4, 0, 111.75},
                                                     {5, 180, 111.75},
                                                     {6, 190, 32.5},
                                                     {7, 270, 129.5}}) {
    const Shell& shell = prn == 3 || prn >= 6 ? kEquatorialShell : kInclinedShell;
    orbits.emplace_back(synchronous_orbit(shell, {System::kNavic, prn}, node_deg, longitude_deg))
        .as<NavicTerms>()
        .tgd_s = nominal_tgd_s(prn) / 4;
  }
  return orbits;
}

}  // namespace navforge::gnss
