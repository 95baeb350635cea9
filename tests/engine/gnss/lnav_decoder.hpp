#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <span>
#include <vector>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"

// A receiver's side of the legacy message, written from IS-GPS-200 alone. It shares no table with the
// encoder: bits go by their numbers in figure 20-1, from 1 to 300.
namespace navforge::testing {

using namespace gnss;

inline constexpr double kIcdPi = 3.1415926535898;

class DecodedSubframe {
 public:
  /// Subframe `id` of a frame. A word that fails parity fails the test.
  DecodedSubframe(std::span<const uint8_t> frame, int id) {
    // Table 20-XIV: the bit of the previous word, then the data bits, that make D25 to D30.
    static const std::vector<std::vector<int>> kEquations = {
        {29, 1, 2, 3, 5, 6, 10, 11, 12, 13, 14, 17, 18, 20, 23},
        {30, 2, 3, 4, 6, 7, 11, 12, 13, 14, 15, 18, 19, 21, 24},
        {29, 1, 3, 4, 5, 7, 8, 12, 13, 14, 15, 16, 19, 20, 22},
        {30, 2, 4, 5, 6, 8, 9, 13, 14, 15, 16, 17, 20, 21, 23},
        {30, 1, 3, 5, 6, 7, 9, 10, 14, 15, 16, 17, 18, 21, 22, 24},
        {29, 3, 5, 6, 8, 9, 10, 11, 13, 15, 19, 22, 23, 24}};
    const std::span<const uint8_t> sent = frame.subspan(300 * (id - 1), 300);
    bits_.assign(sent.begin(), sent.end());
    for (int word = 0; word < 300; word += 30) {
      const auto previous = [&](int n) { return word == 0 ? 0 : sent[word - 30 + n - 1]; };
      for (int n = 0; n < 24; ++n) bits_[word + n] ^= previous(30);
      for (int k = 0; k < 6; ++k) {
        int sum = 0;
        for (const int n : kEquations[k]) sum ^= n > 24 ? previous(n) : bits_[word + n - 1];
        EXPECT_EQ(sum, sent[word + 24 + k]) << "subframe " << id << ", word " << word / 30 + 1;
      }
    }
    EXPECT_EQ(whole(1, 8), 0b10001011);
    EXPECT_EQ(whole(50, 3), id);
    EXPECT_EQ(whole(59, 2, 299, 2), 0);
  }

  /// `count` bits from `first`, then `more` from `second`.
  int64_t whole(int first, int count, int second = 1, int more = 0) const {
    int64_t value = 0;
    for (int n = 0; n < count + more; ++n)
      value = 2 * value + bits_[(n < count ? first + n : second + n - count) - 1];
    return value;
  }
  /// Two's complement, times 2^exponent.
  double scaled(int exponent, int first, int count, int second = 1, int more = 0) const {
    const int64_t sign = int64_t{bits_[first - 1]} << (count + more);
    return std::ldexp(static_cast<double>(whole(first, count, second, more) - sign), exponent);
  }

 private:
  std::vector<uint8_t> bits_;
};

/// The instant nearest `now` with that time of week.
inline GpsTime nearest_time_of_week(int64_t seconds, GpsTime now) {
  const double weeks = static_cast<double>(now.ns - seconds * kNsPerSecond) / kNsPerWeek;
  return GpsTime::from_week(std::llround(weeks), seconds * kNsPerSecond);
}

inline Ephemeris decode_ephemeris(std::span<const uint8_t> frame, GpsTime now) {
  const DecodedSubframe one(frame, 1), two(frame, 2), three(frame, 3);
  Ephemeris p;
  p.as<GpsTerms>().ura_index = one.whole(73, 4);
  p.health = one.whole(77, 6);
  p.as<GpsTerms>().iodc = one.whole(83, 2, 211, 8);
  EXPECT_EQ(two.whole(61, 8), p.as<GpsTerms>().iodc % 256);
  EXPECT_EQ(three.whole(271, 8), p.as<GpsTerms>().iodc % 256);
  p.as<GpsTerms>().tgd_s = one.scaled(-31, 197, 8);
  p.toc = nearest_time_of_week(16 * one.whole(219, 16), now);
  p.af2_sps2 = one.scaled(-55, 241, 8);
  p.af1_sps = one.scaled(-43, 249, 16);
  p.af0_s = one.scaled(-31, 271, 22);
  p.crs_m = two.scaled(-5, 69, 16);
  p.delta_n_radps = two.scaled(-43, 91, 16) * kIcdPi;
  p.m0_rad = two.scaled(-31, 107, 8, 121, 24) * kIcdPi;
  p.cuc_rad = two.scaled(-29, 151, 16);
  p.e = std::ldexp(two.whole(167, 8, 181, 24), -33);
  p.cus_rad = two.scaled(-29, 211, 16);
  p.sqrt_a = std::ldexp(two.whole(227, 8, 241, 24), -19);
  p.toe = nearest_time_of_week(16 * two.whole(271, 16), now);
  p.cic_rad = three.scaled(-29, 61, 16);
  p.omega0_rad = three.scaled(-31, 77, 8, 91, 24) * kIcdPi;
  p.cis_rad = three.scaled(-29, 121, 16);
  p.i0_rad = three.scaled(-31, 137, 8, 151, 24) * kIcdPi;
  p.crc_m = three.scaled(-5, 181, 16);
  p.omega_rad = three.scaled(-31, 197, 8, 211, 24) * kIcdPi;
  p.omega_dot_radps = three.scaled(-43, 241, 24) * kIcdPi;
  p.i_dot_radps = three.scaled(-43, 279, 14) * kIcdPi;
  return p;
}

inline Ephemeris decode_almanac(const DecodedSubframe& page, GpsTime now) {
  Ephemeris p;
  p.e = std::ldexp(page.whole(69, 16), -21);
  p.toc = p.toe = nearest_time_of_week(4096 * page.whole(91, 8), now);
  p.i0_rad = (0.3 + page.scaled(-19, 99, 16)) * kIcdPi;
  p.omega_dot_radps = page.scaled(-38, 121, 16) * kIcdPi;
  p.health = page.whole(137, 8);
  p.sqrt_a = std::ldexp(page.whole(151, 24), -11);
  p.omega0_rad = page.scaled(-23, 181, 24) * kIcdPi;
  p.omega_rad = page.scaled(-23, 211, 24) * kIcdPi;
  p.m0_rad = page.scaled(-23, 241, 24) * kIcdPi;
  p.af0_s = page.scaled(-20, 271, 8, 290, 3);
  p.af1_sps = page.scaled(-38, 279, 11);
  return p;
}

}  // namespace navforge::testing
