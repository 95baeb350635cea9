#pragma once

#include "lnav_decoder.hpp"
#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"

// A receiver's side of D1 and D2. It shares no table with the encoder: bits go by their numbers in the
// figures of BDS-SIS-ICD-B1I, from 1 to 300.
namespace navforge::testing::bds {

using namespace gnss;

inline constexpr GpsTime kEpoch = GpsTime::from_week(1356, 14 * kNsPerSecond);

/// Subframes end to end, so that bit 1 of the second is number 301.
class Subframes {
 public:
  /// Undoes the interleaving. A block that is not a BCH code word fails the test.
  explicit Subframes(std::span<const uint8_t> sent) : bits_(sent.begin(), sent.end()) {
    for (size_t word = 0; word < sent.size(); word += 30) {
      if (word % 300 == 0) {
        expect_code_word(sent.subspan(word + 15), 1);
        EXPECT_EQ(whole(static_cast<int>(word) + 1, 11), 0b11100010010);
        continue;
      }
      for (int block = 0; block < 2; ++block) {
        expect_code_word(sent.subspan(word + block), 2);
        for (int n = 0; n < 11; ++n) bits_[word + 11 * block + n] = sent[word + 2 * n + block];
      }
    }
  }

  /// `count` bits from `first`, stepping over parity; then `more` from `second`.
  int64_t whole(int first, int count, int second = 1, int more = 0) const {
    int64_t value = 0;
    for (int n = 0, at = first - 1; n < count + more; ++n, ++at) {
      if (n == count) at = second - 1;
      if (at % 30 == (at % 300 < 30 ? 26 : 22)) at += 30 - at % 30;
      value = 2 * value + bits_.at(at);
    }
    return value;
  }
  /// Two's complement, times 2^exponent.
  double scaled(int exponent, int first, int count, int second = 1, int more = 0) const {
    return std::ldexp(whole(first, count, second, more) - (whole(first, 1) << (count + more)), exponent);
  }

 private:
  static void expect_code_word(std::span<const uint8_t> bits, int stride) {
    // Table 5-2: the syndrome of an error in each bit.
    constexpr std::array kSyndromes = {9, 13, 15, 14, 7, 10, 5, 11, 12, 6, 3, 8, 4, 2, 1};
    int syndrome = 0;
    for (int n = 0; n < 15; ++n) syndrome ^= bits[n * stride] * kSyndromes[n];
    EXPECT_EQ(syndrome, 0);
  }

  std::vector<uint8_t> bits_;
};

inline GpsTime nearest_bdt(int64_t seconds, GpsTime now) { return nearest_time_of_week(seconds + 14, now); }

inline Ephemeris decode_d1(const Subframes& s, GpsTime now) {
  constexpr int k2 = 300, k3 = 600;
  return {.health = static_cast<int>(s.whole(43, 1)),
          .fit_interval_h = 2,
          .toc = nearest_bdt(8 * s.whole(74, 17), now),
          .af0_s = s.scaled(-33, 226, 24),
          .af1_sps = s.scaled(-50, 258, 22),
          .af2_sps2 = s.scaled(-66, 215, 11),
          .toe = nearest_bdt(8 * s.whole(k2 + 291, 2, k3 + 43, 15), now),
          .sqrt_a = std::ldexp(s.whole(k2 + 251, 32), -19),
          .e = std::ldexp(s.whole(k2 + 133, 32), -33),
          .m0_rad = s.scaled(-31, k2 + 93, 32) * kIcdPi,
          .delta_n_radps = s.scaled(-43, k2 + 43, 16) * kIcdPi,
          .omega_rad = s.scaled(-31, k3 + 252, 32) * kIcdPi,
          .omega0_rad = s.scaled(-31, k3 + 212, 32) * kIcdPi,
          .omega_dot_radps = s.scaled(-43, k3 + 132, 24) * kIcdPi,
          .i0_rad = s.scaled(-31, k3 + 66, 32) * kIcdPi,
          .i_dot_radps = s.scaled(-43, k3 + 190, 14) * kIcdPi,
          .cuc_rad = s.scaled(-31, k2 + 67, 18),
          .cus_rad = s.scaled(-31, k2 + 181, 18),
          .crc_m = s.scaled(-6, k2 + 199, 18),
          .crs_m = s.scaled(-6, k2 + 225, 18),
          .cic_rad = s.scaled(-31, k3 + 106, 18),
          .cis_rad = s.scaled(-31, k3 + 164, 18),
          .terms = BeidouTerms{.aode = static_cast<int>(s.whole(288, 5)),
                               .aodc = static_cast<int>(s.whole(44, 5)),
                               .ura_index = static_cast<int>(s.whole(49, 4)),
                               .tgd1_s = s.scaled(0, 99, 10) * 1e-10,
                               .tgd2_s = s.scaled(0, 109, 10) * 1e-10}};
}

/// From ten frames.
inline Ephemeris decode_d2(const Subframes& s, GpsTime now) {
  const auto at = [](int page, int bit) { return 1500 * (page - 1) + bit; };
  return {.health = static_cast<int>(s.whole(47, 1)),
          .fit_interval_h = 2,
          .toc = nearest_bdt(8 * s.whole(78, 17), now),
          .af0_s = s.scaled(-33, at(3, 101), 24),
          .af1_sps = s.scaled(-50, at(3, 133), 4, at(4, 47), 18),
          .af2_sps2 = s.scaled(-66, at(4, 73), 11),
          .toe = nearest_bdt(8 * s.whole(at(7, 81), 17), now),
          .sqrt_a = std::ldexp(s.whole(at(6, 77), 32), -19),
          .e = std::ldexp(s.whole(at(5, 125), 10, at(6, 47), 22), -33),
          .m0_rad = s.scaled(-31, at(5, 51), 32) * kIcdPi,
          .delta_n_radps = s.scaled(-43, at(4, 97), 16) * kIcdPi,
          .omega_rad = s.scaled(-31, at(9, 100), 27, at(10, 47), 5) * kIcdPi,
          .omega0_rad = s.scaled(-31, at(9, 52), 32) * kIcdPi,
          .omega_dot_radps = s.scaled(-43, at(8, 110), 19, at(9, 47), 5) * kIcdPi,
          .i0_rad = s.scaled(-31, at(7, 106), 21, at(8, 47), 11) * kIcdPi,
          .i_dot_radps = s.scaled(-43, at(10, 52), 14) * kIcdPi,
          .cuc_rad = s.scaled(-31, at(4, 121), 14, at(5, 47), 4),
          .cus_rad = s.scaled(-31, at(5, 99), 18),
          .crc_m = s.scaled(-6, at(8, 66), 18),
          .crs_m = s.scaled(-6, at(8, 92), 18),
          .cic_rad = s.scaled(-31, at(6, 125), 10, at(7, 47), 8),
          .cis_rad = s.scaled(-31, at(7, 63), 18),
          .terms = BeidouTerms{.aode = static_cast<int>(s.whole(at(4, 92), 5)),
                               .aodc = static_cast<int>(s.whole(48, 5)),
                               .ura_index = static_cast<int>(s.whole(61, 4)),
                               .tgd1_s = s.scaled(0, 103, 10) * 1e-10,
                               .tgd2_s = s.scaled(0, 121, 10) * 1e-10}};
}

inline Klobuchar decode_ionosphere(const Subframes& s, const std::array<int, 8>& at) {
  return {
      {s.scaled(-30, at[0], 8), s.scaled(-27, at[1], 8), s.scaled(-24, at[2], 8), s.scaled(-24, at[3], 8)},
      {s.scaled(11, at[4], 8), s.scaled(14, at[5], 8), s.scaled(16, at[6], 8), s.scaled(16, at[7], 8)}};
}

/// The user's algorithm for an almanac page.
inline SatelliteState almanac_state(const Subframes& page, bool geo, GpsTime now) {
  constexpr double kRateRadps = 7.2921150e-5;
  const int64_t toa_s = 4096 * page.whole(194, 8);
  const double tk_s = seconds_from_ns(now - nearest_bdt(toa_s, now));
  const double a_m = std::pow(std::ldexp(page.whole(51, 24), -11), 2);
  const double e = std::ldexp(page.whole(153, 17), -21);
  const double mean =
      page.scaled(-23, 259, 24) * kIcdPi + std::sqrt(3.986004418e14 / std::pow(a_m, 3)) * tk_s;
  double eccentric = mean;
  for (int round = 0; round < 10; ++round) eccentric = mean + e * std::sin(eccentric);
  const double phi = std::atan2(std::sqrt(1 - e * e) * std::sin(eccentric), std::cos(eccentric) - e) +
                     page.scaled(-23, 227, 24) * kIcdPi;
  const double node = page.scaled(-23, 121, 24) * kIcdPi +
                      (page.scaled(-38, 202, 17) * kIcdPi - kRateRadps) * tk_s -
                      kRateRadps * static_cast<double>(toa_s);
  const double i = ((geo ? 0 : 0.3) + page.scaled(-19, 170, 16)) * kIcdPi;
  const Eigen::Vector3d to_node(std::cos(node), std::sin(node), 0);
  const Eigen::Vector3d to_summit(-std::sin(node) * std::cos(i), std::cos(node) * std::cos(i), std::sin(i));
  return {a_m * (1 - e * std::cos(eccentric)) * (std::cos(phi) * to_node + std::sin(phi) * to_summit),
          page.scaled(-20, 102, 11) + page.scaled(-38, 91, 11) * tk_s};
}

/// 5.2.4.7, the user's algorithm for the delay on B1I.
inline double ionosphere_m(const Klobuchar& terms, GpsTime now, const Geodetic& place, double azimuth,
                           double elevation) {
  const double sin_zenith = 6378.0 / (6378 + 375) * std::cos(elevation);
  const double psi = kIcdPi / 2 - elevation - std::asin(sin_zenith);
  const double user_lat = place.lat_deg * kRadPerDeg;
  const double lat =
      std::asin(std::sin(user_lat) * std::cos(psi) + std::cos(user_lat) * std::sin(psi) * std::cos(azimuth));
  const double lon =
      place.lon_deg * kRadPerDeg + std::asin(std::sin(psi) * std::sin(azimuth) / std::cos(lat));
  const double from_peak_s =
      std::fmod(seconds_from_ns(now - kEpoch) + lon * 43'200 / kIcdPi, 86'400) - 50'400;
  double amplitude_s = 0, period_s = 0;
  for (int n = 0; n < 4; ++n) {
    amplitude_s += terms.alpha[n] * std::pow(std::abs(lat / kIcdPi), n);
    period_s += terms.beta[n] * std::pow(std::abs(lat / kIcdPi), n);
  }
  period_s = std::clamp(period_s, 72'000.0, 172'800.0);
  const double day = std::abs(from_peak_s) < period_s / 4 ? std::cos(2 * kIcdPi * from_peak_s / period_s) : 0;
  return kSpeedOfLightMps * (5e-9 + std::max(amplitude_s, 0.0) * day) /
         std::sqrt(1 - sin_zenith * sin_zenith);
}

}  // namespace navforge::testing::bds
