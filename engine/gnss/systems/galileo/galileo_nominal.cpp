#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

namespace navforge::gnss {

std::vector<Ephemeris> nominal_galileo_orbits() {
  constexpr Shell kGalileoShell{5440.61, 3e-4, 2e-4, 56, 3e-9, -5.5e-9};
  constexpr int kSisaOf312Cm = 107;
  std::vector<Ephemeris> orbits;
  for (int prn = 1; prn <= 27; ++prn) {
    Ephemeris& orbit = orbits.emplace_back(walker_orbit(kGalileoShell, {System::kGalileo, prn}, prn - 1, 25));
    const double bgd_s = nominal_tgd_s(prn) / 2;
    orbit.terms = GalileoTerms{
        .sisa_index = kSisaOf312Cm, .bgd_e5a_s = bgd_s, .bgd_e5b_s = 1.1 * bgd_s + 5e-10 * scatter(prn, 9)};
  }
  return orbits;
}

}  // namespace navforge::gnss
