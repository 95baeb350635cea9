#pragma once

#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/nav/receiver/decoding/bit_reader.hpp"

// Reads the groups of terms that engine/gnss/signals/modern_terms.hpp writes.
namespace navforge::receiver {

inline constexpr int64_t kBeidouLagNs = gnss::facts_of(gnss::System::kBeidou).time_lag_s * kNsPerSecond;

inline void take_orbit_shape(BitReader& in, double reference_axis_m, gnss::Ephemeris& p) {
  p.sqrt_a = std::sqrt(reference_axis_m + in.take(gnss::kDeltaA));
  p.a_dot_mps = in.take(gnss::kADot);
  p.delta_n_radps = in.take(gnss::kModernRate);
  p.delta_n_dot_radps2 = in.take(gnss::kDeltaNDot);
  p.m0_rad = in.take(gnss::kModernAngle);
  p.e = in.take(gnss::kModernEccentricity);
  p.omega_rad = in.take(gnss::kModernAngle);
}

inline void take_orbit_plane(BitReader& in, const gnss::Field& omega_dot, gnss::Ephemeris& p) {
  for (double* angle_rad : {&p.omega0_rad, &p.i0_rad}) *angle_rad = in.take(gnss::kModernAngle);
  p.omega_dot_radps = in.take(omega_dot);
  p.i_dot_radps = in.take(gnss::kModernIDot);
  for (double* term_rad : {&p.cis_rad, &p.cic_rad}) *term_rad = in.take(gnss::kTiltHarmonic);
  for (double* term_m : {&p.crs_m, &p.crc_m}) *term_m = in.take(gnss::kModernRadiusHarmonic);
  for (double* term_rad : {&p.cus_rad, &p.cuc_rad}) *term_rad = in.take(gnss::kLatitudeHarmonic);
}

inline gnss::Klobuchar take_klobuchar(BitReader& in) {
  gnss::Klobuchar model;
  for (size_t n = 0; n < model.alpha.size(); ++n) model.alpha[n] = in.take(gnss::lnav::kAlpha[n]);
  for (size_t n = 0; n < model.beta.size(); ++n) model.beta[n] = in.take(gnss::lnav::kBeta[n]);
  return model;
}

}  // namespace navforge::receiver
