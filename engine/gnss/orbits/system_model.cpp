#include "navforge/engine/gnss/orbits/system_model.hpp"

#include <fmt/core.h>

#include "navforge/engine/gnss/orbits/kepler.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"

namespace navforge::gnss {

constexpr SystemModel::KeplerFields SystemModel::kLnavFields = {lnav::kAf2, lnav::kDeltaN, lnav::kOmegaDot,
                                                                lnav::kAngleHarmonic, lnav::kRadiusHarmonic};

SatelliteState SystemModel::orbit_state(const Ephemeris& p, double tk_s) const {
  return kepler_state(p, tk_s, constants.earth.rate_radps);
}

void SystemModel::move_orbit(Ephemeris& p, GpsTime toe) const { move_elements(p, toe); }

TimeSpan SystemModel::fitted_span(const Ephemeris& p) const {
  const int64_t length_ns = p.fit_interval_h * 3600 * kNsPerSecond;
  const GpsTime first = p.toe - (constants.fits_after_toe ? 0 : length_ns / 2);
  return {first, first + length_ns};
}

void SystemModel::visit_kepler(Ephemeris& p, const KeplerFields& fields, const TermVisitor& visit) const {
  visit("af0", p.af0_s, constants.af0);
  visit("af1", p.af1_sps, constants.af1);
  visit("af2", p.af2_sps2, fields.af2);
  visit("sqrt(A)", p.sqrt_a, lnav::kSqrtA);
  visit("e", p.e, lnav::kEccentricity);
  visit("M0", p.m0_rad, lnav::kOrbitAngle);
  visit("Delta n", p.delta_n_radps, fields.delta_n);
  visit("omega", p.omega_rad, lnav::kOrbitAngle);
  visit("OMEGA0", p.omega0_rad, lnav::kOrbitAngle);
  visit("OMEGA DOT", p.omega_dot_radps, fields.omega_dot);
  visit("i0", p.i0_rad, lnav::kOrbitAngle);
  visit("IDOT", p.i_dot_radps, lnav::kIDot);
  visit("Cuc", p.cuc_rad, fields.angle_harmonic);
  visit("Cus", p.cus_rad, fields.angle_harmonic);
  visit("Crc", p.crc_m, fields.radius_harmonic);
  visit("Crs", p.crs_m, fields.radius_harmonic);
  visit("Cic", p.cic_rad, fields.angle_harmonic);
  visit("Cis", p.cis_rad, fields.angle_harmonic);
}

void SystemModel::visit_modern_delays(Ephemeris& p, const Field& field, const TermVisitor& visit) const {
  for (std::optional<double>& delay_s : modern_delays_s(p)) {
    if (delay_s) visit("inter-signal correction", *delay_s, field);
  }
}

std::optional<std::string> SystemModel::unless_near(const Ephemeris& p, double sqrt_a, double reach,
                                                    double most_e) {
  if (std::abs(p.sqrt_a - sqrt_a) <= reach && p.e <= most_e) return std::nullopt;
  return fmt::format("sqrt(A) = {} and e = {} are not a {} orbit", p.sqrt_a, p.e,
                     facts_of(p.satellite.system).name);
}

}  // namespace navforge::gnss
