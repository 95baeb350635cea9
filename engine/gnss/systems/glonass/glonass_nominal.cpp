#include <algorithm>
#include <array>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass.hpp"

namespace navforge::gnss {

namespace {

// A receiver integrates the Earth's oblateness, so the elements follow its first-order effect on a circular
// orbit. One state vector then leads to the next.
void follow_oblateness(Ephemeris& orbit) {
  const double a_m = orbit.sqrt_a * orbit.sqrt_a;
  const double j2 = kPz90J2 * std::pow(kPz90RadiusM / a_m, 2);
  const double sin_square = std::pow(std::sin(orbit.i0_rad), 2);
  const double n_radps = orbit.mean_motion_radps();
  orbit.omega_dot_radps = -1.5 * j2 * n_radps * std::cos(orbit.i0_rad);
  orbit.delta_n_radps =
      0.75 * j2 * n_radps * (1 - 1.5 * sin_square) - orbit.omega_dot_radps * std::cos(orbit.i0_rad);
  orbit.crc_m = a_m * j2 * sin_square / 4;
  orbit.cus_rad = j2 * sin_square / 8;
  orbit.crs_m = orbit.cuc_rad = orbit.cic_rad = orbit.cis_rad = 0;
}

}  // namespace

// GLONASS ICD 5.1, 5.2. Opposite slots share a channel. Slot 20's is the one that gnss-sdr assumes.
std::vector<Ephemeris> nominal_glonass_orbits() {
  constexpr Shell kGlonassShell{5050.56, 5e-4, 3e-4, 64.8, 0, 0};
  constexpr std::array<int, 24> kChannels = {1,  -4, 5, 6,  1, -4, 5, 6,  -2, -7, 0, -1,
                                             -2, -7, 0, -1, 4, -3, 3, -5, 4,  -3, 3, 2};
  std::vector<Ephemeris> orbits;
  for (int slot = 1; slot <= std::ssize(kChannels); ++slot) {
    const int plane = (slot - 1) / 8;
    Ephemeris& orbit =
        orbits.emplace_back(orbit_in(kGlonassShell, {System::kGlonass, slot}, 251.25 + 120 * plane,
                                     145.44 - 45 * (slot - 1) + 15 * plane));
    orbit.i0_rad = kGlonassShell.inclination_deg * kRadPerDeg;
    follow_oblateness(orbit);
    auto& terms = orbit.as<GlonassTerms>();
    terms.accuracy_index = 2;
    terms.delta_tau_s = 6e-9 * scatter(slot, 1);
    terms.orbit.frequency_channel = kChannels[slot - 1];
    for (int axis = 0; axis < 3; ++axis)
      terms.orbit.lunisolar_ecef_mps2[axis] = 2e-6 * scatter(slot, 5 + axis);
  }
  return orbits;
}

}  // namespace navforge::gnss
