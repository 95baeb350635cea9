#pragma once

#include <Eigen/Geometry>
#include <bit>

#include "lnav_decoder.hpp"
#include "navforge/engine/core/time/calendar.hpp"

// A receiver's side of the GLONASS message. It shares no table with the encoder: bits go by their numbers in
// ICD 5.1's tables 4.6 and 4.11, from 85, which is sent first, down to 1.
namespace navforge::testing::glo {

using namespace gnss;

class String {
 public:
  /// String `number` of a frame. A wrong meander, time mark or check bit fails the test.
  String(std::span<const uint8_t> frame, int number) {
    const std::span<const uint8_t> sent = frame.subspan(200 * (number - 1), 200);
    for (int n = 0; n < 85; ++n) {
      EXPECT_NE(sent[2 * n], sent[2 * n + 1]);
      bits_[85 - n] = sent[2 * n] ^ (n == 0 ? 0 : sent[2 * n - 2]);
    }
    std::string mark;
    for (const uint8_t symbol : sent.last(30)) mark += symbol != 0 ? '1' : '0';
    EXPECT_EQ(mark, "111110001101110101000010010110");
    EXPECT_EQ(whole(81, 85), number);

    // Table 4.13: the bits of each sum, as masks for numbers 85 to 49 and 48 to 1.
    constexpr std::array<std::array<uint64_t, 2>, 8> kSums = {{{0x0AAAAB5555, 0x5556AAAD5B01},
                                                               {0x0CCCCD9999, 0x999B33366D02},
                                                               {0x10F0F1E1E1, 0xE1E3C3C78E04},
                                                               {0x00FF01FE01, 0xFE03FC07F008},
                                                               {0x1F0001FFFE, 0x0003FFF80010},
                                                               {0x000001FFFF, 0xFFFC00000020},
                                                               {0x1FFFFE0000, 0x000000000040},
                                                               {0x1FFFFFFFFF, 0xFFFFFFFFFFFF}}};
    for (const auto& [high, low] : kSums)
      EXPECT_EQ(std::popcount((whole(49, 85) & high) ^ (whole(1, 48) & low)) % 2, 0);
  }

  int64_t whole(int lowest, int highest) const {
    int64_t value = 0;
    for (int n = highest; n >= lowest; --n) value = 2 * value + bits_[n];
    return value;
  }
  /// A sign and a magnitude, times 2^exponent.
  double scaled(int exponent, int lowest, int highest) const {
    return std::ldexp((bits_[highest] != 0 ? -1 : 1) * whole(lowest, highest - 1), exponent);
  }

 private:
  std::array<uint8_t, 86> bits_{};
};

/// The instant at which GLONASS time is `seconds` into the day of a frame.
inline GpsTime time_on_day_of(std::span<const uint8_t> frame, int64_t seconds) {
  const int year = 1992 + 4 * static_cast<int>(String(frame, 5).whole(32, 36));
  const int64_t into_s = (String(frame, 4).whole(16, 26) - 1) * kSecondsPerDay + seconds - 10'800;
  return LeapTable().gps_time(gps_calendar(gps_time_from_gps_calendar({year, 1, 1}) + into_s * kNsPerSecond));
}

inline GpsTime decode_start(std::span<const uint8_t> frame) {
  const String one(frame, 1);
  return time_on_day_of(frame, 3600 * one.whole(72, 76) + 60 * one.whole(66, 71) + 30 * one.whole(65, 65));
}

/// All but the frequency channel.
inline Ephemeris decode_ephemeris(std::span<const uint8_t> frame) {
  const String two(frame, 2), four(frame, 4);
  Ephemeris p{.satellite = {System::kGlonass, static_cast<int>(four.whole(11, 15))},
              .health = static_cast<int>(two.whole(80, 80)),
              .fit_interval_h = 1,
              .af0_s = -four.scaled(-30, 59, 80),
              .af1_sps = String(frame, 3).scaled(-40, 69, 79),
              .terms = GlonassTerms{.age_days = static_cast<int>(four.whole(49, 53)),
                                    .accuracy_index = static_cast<int>(four.whole(30, 33)),
                                    .delta_tau_s = four.scaled(-30, 54, 58)}};
  p.toe = p.toc = time_on_day_of(frame, 900 * two.whole(70, 76));
  for (int axis = 0; axis < 3; ++axis) {
    const String string(frame, 1 + axis);
    p.as<GlonassTerms>().orbit.ecef_m[axis] = 1e3 * string.scaled(-11, 9, 35);
    p.as<GlonassTerms>().orbit.lunisolar_ecef_mps2[axis] = 1e3 * string.scaled(-30, 36, 40);
    p.as<GlonassTerms>().orbit.ecef_mps[axis] = 1e3 * string.scaled(-20, 41, 64);
  }
  return p;
}

/// Angles are in semicircles.
struct Almanac {
  double lambda;
  double t_lambda_s;
  double delta_i;
  double delta_period_s;
  double period_rate_s;
  double e;
  double omega;
};

inline Almanac decode_almanac(const String& even, const String& odd) {
  return {even.scaled(-20, 42, 62), std::ldexp(odd.whole(44, 64), -5), even.scaled(-20, 24, 41),
          odd.scaled(-9, 22, 43),   odd.scaled(-14, 15, 21),           std::ldexp(even.whole(9, 23), -20),
          odd.scaled(-15, 65, 80)};
}

/// A.3.2.2, the user's algorithm, less the terms in eccentricity times oblateness.
inline Eigen::Vector3d almanac_position_m(const Almanac& p, double of_day_s) {
  using std::cos, std::sin, std::pow;
  constexpr double kJ = 1.5 * 1082.63e-6 * 6'378'136.0 * 6'378'136.0, kRateRadps = 7.292115e-5;
  const double i = (0.35 + p.delta_i) * kIcdPi, omega = p.omega * kIcdPi,
               period_s = 43'200 + p.delta_period_s;
  const double s2 = pow(sin(i), 2), c2 = 1 - s2, q = 1 - 1.5 * s2;
  double a_m = 25.5e6;
  for (int round = 0; round < 4; ++round) {
    const double ratio =
        1 - kJ / (a_m * a_m) * ((2 - 2.5 * s2) / pow(1 + p.e * cos(omega), 2) + pow(1 + p.e * cos(omega), 3));
    a_m = std::cbrt(pow(period_s / ratio / (2 * kIcdPi), 2) * 398'600.44e9);
  }
  const double n = 2 * kIcdPi / period_s, j = kJ / (a_m * a_m);
  const double orbits = std::floor((of_day_s - p.t_lambda_s) / period_s);
  const double whole_orbits_s = period_s * orbits + p.period_rate_s * orbits * orbits;
  const double tau_s = of_day_s - p.t_lambda_s - whole_orbits_s;

  using Elements = Eigen::Matrix<double, 6, 1>;  // a, h, l, node, i, mean argument of latitude
  const auto perturbation = [&](double u, double turned) {
    return Elements(a_m * j * s2 * cos(2 * u), j * (q * sin(u) - s2 / 4 * (sin(u) - 7 * sin(3 * u) / 3)),
                    j * (q * cos(u) + s2 / 4 * (cos(u) + 7 * cos(3 * u) / 3)),
                    -j * cos(i) * (turned - sin(2 * u) / 2), j * sin(i) * cos(i) * cos(2 * u) / 2,
                    j * ((2 * q + c2) * turned + (0.75 * s2 - c2 / 2) * sin(2 * u)));
  };
  const double at_node = 2 * p.e * sin(omega);
  const Elements x =
      Elements(a_m, p.e * sin(omega), p.e * cos(omega),
               p.lambda * kIcdPi - (j * n * cos(i) + kRateRadps) * whole_orbits_s - kRateRadps * tau_s, i,
               at_node + n * tau_s) +
      perturbation(at_node + n * tau_s, n * tau_s) - perturbation(at_node, 0);
  const double e = std::hypot(x[1], x[2]), perigee = std::atan2(x[1], x[2]);
  double anomaly = x[5] - perigee;
  for (int round = 0; round < 5; ++round) anomaly = x[5] - perigee + e * sin(anomaly);
  const Eigen::Vector3d in_plane(cos(anomaly) - e, std::sqrt(1 - e * e) * sin(anomaly), 0);
  const auto turn = [](double angle, int axis) {
    return Eigen::AngleAxisd(angle, Eigen::Vector3d::Unit(axis));
  };
  return turn(x[3], 2) * turn(x[4], 0) * turn(perigee, 2) * (x[0] * in_plane);
}

}  // namespace navforge::testing::glo
