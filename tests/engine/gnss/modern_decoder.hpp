#pragma once

#include "coded_message.hpp"

// A receiver's side of CNAV-2, B-CNAV, NavIC and SBAS. It shares no table with the encoders.
namespace navforge::testing {

/// Takes fields in their order.
struct FieldReader {
  NumberedBits bits;
  int next = 1;

  int whole(int count) { return static_cast<int>(bits.whole(std::exchange(next, next + count), count)); }
  int signed_whole(int count) { return static_cast<int>(scaled(0, count)); }
  double scaled(int exponent, int count) {
    return bits.scaled(exponent, std::exchange(next, next + count), count);
  }
  double positive(int exponent, int count) {
    return std::ldexp(bits.whole(std::exchange(next, next + count), count), exponent);
  }
  double radians(int exponent, int count) { return scaled(exponent, count) * kIcdPi; }
  Bits take(int count) {
    next += count;
    return {bits.bits.begin() + next - 1 - count, bits.bits.begin() + next - 1};
  }
};

/// Undoes an interleaver that is written down the columns and read along the rows.
inline Bits by_columns(std::span<const uint8_t> sent, size_t rows) {
  Bits symbols;
  for (size_t column = 0; column < sent.size() / rows; ++column) {
    for (size_t row = 0; row < rows; ++row) symbols.push_back(sent[row * (sent.size() / rows) + column]);
  }
  return symbols;
}

/// From delta A to Cuc, as CNAV-2 and B-CNAV send them.
inline void read_modern_orbit(FieldReader& in, double reference_axis_m, bool is_beidou, Ephemeris& p) {
  p.sqrt_a = std::sqrt(reference_axis_m + in.scaled(-9, 26));
  p.a_dot_mps = in.scaled(-21, 25);
  p.delta_n_radps = in.radians(-44, 17);
  p.delta_n_dot_radps2 = in.radians(-57, 23);
  p.m0_rad = in.radians(-32, 33);
  p.e = in.positive(-34, 33);
  for (double* angle : {&p.omega_rad, &p.omega0_rad, &p.i0_rad}) *angle = in.radians(-32, 33);
  p.omega_dot_radps = is_beidou ? in.radians(-44, 19) : in.radians(-44, 17) - 2.6e-9 * kIcdPi;
  p.i_dot_radps = in.radians(-44, 15);
  for (double* term : {&p.cis_rad, &p.cic_rad}) *term = in.scaled(-30, 16);
  for (double* term : {&p.crs_m, &p.crc_m}) *term = in.scaled(-8, 24);
  for (double* term : {&p.cus_rad, &p.cuc_rad}) *term = in.scaled(-30, 21);
}

inline GpsTime beidou_time(int week, int64_t second) {
  return GpsTime::from_week(week + 1356, (second + 14) * kNsPerSecond);
}

/// Ephemeris I and II.
inline void read_bcnav_orbit(FieldReader& in, int week, Ephemeris& p) {
  p.toe = beidou_time(week, 300 * in.whole(11));
  read_modern_orbit(in, in.whole(2) == 3 ? 27'906'100 : 42'162'200, true, p);
}

inline void read_bcnav_clock(FieldReader& in, int week, Ephemeris& p) {
  p.toc = beidou_time(week, 300 * in.whole(11));
  p.af0_s = in.scaled(-34, 25);
  p.af1_sps = in.scaled(-50, 22);
  p.af2_sps2 = in.scaled(-66, 11);
}

inline Ephemeris read_geo_navigation(FieldReader& in, SatelliteId satellite, GpsTime sent) {
  Ephemeris p = Ephemeris::blank(satellite);
  auto& terms = p.as<SbasTerms>();
  terms.iodn = in.whole(8);
  const int64_t ahead_ns = 16 * kNsPerSecond * in.whole(13) - sent.ns;
  p.toe = p.toc = sent + floor_mod(ahead_ns + kNsPerDay / 2, kNsPerDay) - kNsPerDay / 2;
  terms.ura_index = in.whole(4);
  terms.ecef_m = {0.08 * in.scaled(0, 30), 0.08 * in.scaled(0, 30), 0.4 * in.scaled(0, 25)};
  terms.ecef_mps = {6.25e-4 * in.scaled(0, 17), 6.25e-4 * in.scaled(0, 17), 4e-3 * in.scaled(0, 18)};
  terms.ecef_mps2 = {1.25e-5 * in.scaled(0, 10), 1.25e-5 * in.scaled(0, 10), 6.25e-5 * in.scaled(0, 10)};
  p.af0_s = in.scaled(-31, 12);
  p.af1_sps = in.scaled(-40, 8);
  return p;
}

}  // namespace navforge::testing
