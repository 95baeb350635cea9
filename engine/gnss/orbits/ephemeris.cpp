#include "navforge/engine/gnss/orbits/ephemeris.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {

Ephemeris Ephemeris::blank(SatelliteId satellite) {
  const SystemModel::Constants& constants = constants_of(satellite.system);
  return {.satellite = satellite, .fit_interval_h = constants.fit_interval_h, .terms = constants.blank_terms};
}

double Ephemeris::mean_motion_radps() const {
  return std::sqrt(constants_of(satellite.system).earth.mu_m3ps2) / (sqrt_a * sqrt_a * sqrt_a) +
         delta_n_radps;
}

int Ephemeris::frequency_channel() const {
  const auto* glonass = std::get_if<GlonassTerms>(&terms);
  return glonass != nullptr ? glonass->orbit.frequency_channel : 0;
}

SatelliteState state_at(const Ephemeris& ephemeris, GpsTime time, double offset_s) {
  const Ephemeris& p = ephemeris;
  const double tc_s = seconds_from_ns(time - p.toc) + offset_s;
  SatelliteState state =
      model_of(p.satellite.system).orbit_state(p, seconds_from_ns(time - p.toe) + offset_s);
  state.clock_s += p.af0_s + tc_s * (p.af1_sps + tc_s * p.af2_sps2);
  return state;
}

Ephemeris referred_to(Ephemeris ephemeris, GpsTime toe, GpsTime toc) {
  Ephemeris& p = ephemeris;
  model_of(p.satellite.system).move_orbit(p, toe);
  const double tc_s = seconds_from_ns(toc - p.toc);
  p.af0_s += tc_s * (p.af1_sps + tc_s * p.af2_sps2);
  p.af1_sps += 2 * tc_s * p.af2_sps2;
  p.toc = toc;
  return ephemeris;
}

int ura_index_of(double accuracy_m) {
  constexpr std::array<double, 15> kUpperBoundsM = {2.4, 3.4, 4.85, 6.85, 9.65, 13.65, 24,  48,
                                                    96,  192, 384,  768,  1536, 3072,  6144};
  return static_cast<int>(std::ranges::lower_bound(kUpperBoundsM, accuracy_m) - kUpperBoundsM.begin());
}

double nominal_ura_m(int ura_index) {
  return std::round(10 * std::exp2(ura_index <= 6 ? 1 + ura_index / 2.0 : ura_index - 2)) / 10;
}

bool is_healthy(const Ephemeris& ephemeris, char band) {
  return model_of(ephemeris.satellite.system).is_healthy(ephemeris, band);
}

}  // namespace navforge::gnss
