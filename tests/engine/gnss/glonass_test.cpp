#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "glonass_decoder.hpp"
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass.hpp"

namespace navforge::testing::glo {
namespace {

using namespace gnss;

using ::testing::ElementsAre;

constexpr SatelliteId kSlot10{System::kGlonass, 10};

GpsTime utc(std::string_view text) { return LeapTable().gps_time(*parse_calendar(text)); }

Sky glonass_sky(SkySettings settings = {}) {
  settings.systems = {System::kGlonass};
  return Sky(settings);
}

// Frame 1 to 5 of the superframe that starts at `first`.
Bits frame_of(const Sky& sky, GpsTime first, int number) {
  return glonass_frame(sky, kSlot10, first + (number - 1) * 30 * kNsPerSecond).symbols;
}

RC_GTEST_PROP(Glonass, CarriesExactlyTheEphemerisThatIsFlown, ()) {
  const Sky sky = glonass_sky();
  const GpsTime time =
      utc("1996-01-01T00:00:00") + *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 6400 * kNsPerWeek));
  const SatelliteId satellite{System::kGlonass, *rc::gen::resize(100, rc::gen::inRange(1, 25))};
  const Frame frame = glonass_frame(sky, satellite, time);
  RC_ASSERT(frame.contains(time) && frame.symbol_ns == 10'000'000 && frame.symbols.size() == 3000U);
  RC_ASSERT(decode_start(frame.symbols) == frame.start);
  Ephemeris decoded = decode_ephemeris(frame.symbols);
  decoded.as<GlonassTerms>().orbit.frequency_channel = sky.frequency_channel(satellite);
  RC_ASSERT(decoded == sky.flight(satellite, time).broadcast.ephemeris);
}

TEST(Glonass, TellsOfABadSatelliteAndOfMissingOnes) {
  const GpsTime now = utc("2022-01-01T02:00:00");
  Ephemeris given = glonass_sky().flight(kSlot10, now).broadcast.ephemeris;
  given.health = 1;
  given.as<GlonassTerms>().age_days = 19;
  const Sky sky(std::make_shared<RecordedConstellation>(std::span(&given, 1)), {});
  const Bits frame = frame_of(sky, now, 2);
  given.as<GlonassTerms>().orbit.frequency_channel = 0;
  EXPECT_EQ(decode_ephemeris(frame), given);
  EXPECT_EQ(String(frame, 3).whole(65, 65), 1);  // l_n
  for (int number = 5; number <= 15; number += 2) EXPECT_EQ(String(frame, number).whole(9, 9), 1);
  EXPECT_EQ(String(frame, 12).whole(73, 80), 0b0'00'01001);  // C_n, M_n and the slot
  EXPECT_EQ(String(frame, 14).whole(73, 80), 0b0'01'01010);
  EXPECT_EQ(String(frame, 15).whole(10, 14), 25);  // channel -7 (table 4.10)
}

TEST(Glonass, DaysStartInMoscow) {
  const auto date = [](std::string_view time) {
    const Bits frame = frame_of(glonass_sky(), utc(time), 1);
    return std::array{String(frame, 5).whole(32, 36), String(frame, 4).whole(16, 26),
                      String(frame, 5).whole(70, 80), String(frame, 2).whole(70, 76),
                      String(frame, 3).whole(80, 80)};
  };
  // N_4, N_T, N^A, t_b and P3.
  EXPECT_THAT(date("2023-12-31T20:59:59"), ElementsAre(7, 1461, 1461, 95, 0));
  EXPECT_THAT(date("2023-12-31T21:00:00"), ElementsAre(8, 1, 1, 1, 1));
}

TEST(Glonass, FollowsTheScenariosLeapSecond) {
  const Sky sky = glonass_sky({.extra_leap_second = LeapNotice{18, 19, 2191, 7}.event()});
  // 2022-01-09T02:00:00 UTC, by which GPS time is 19 s ahead.
  const GpsTime start = gps_time_from_gps_calendar({2022, 1, 9, 2, 0, 19 * kNsPerSecond});
  const Frame frame = glonass_frame(sky, kSlot10, start + 5 * kNsPerSecond);
  EXPECT_EQ(frame.start, start);
  EXPECT_EQ(String(frame.symbols, 1).whole(72, 76), 5);  // t_k's hour, in Moscow
  EXPECT_EQ(String(frame.symbols, 1).whole(65, 71), 0);
  EXPECT_EQ(String(frame.symbols, 2).whole(70, 76), 21);  // t_b is 05:15
  EXPECT_EQ(to_string(sky.flight(kSlot10, start).broadcast.ephemeris.toe), "2022-01-09T02:15:19");
}

TEST(Glonass, StartsTheFrameAgainAfterALeapSecond) {
  const Sky sky = glonass_sky();
  GpsTime next = utc("2016-12-31T23:59:30");
  std::vector<size_t> lengths;
  for (int n = 0; n < 3; ++n) {
    const Frame frame = glonass_frame(sky, kSlot10, next + 500'000'000);
    EXPECT_EQ(frame.start, next);
    lengths.push_back(frame.symbols.size());
    if (n != 1) {
      EXPECT_EQ(decode_start(frame.symbols), next);
    }
    next = next + frame.symbol_ns * std::ssize(frame.symbols);
  }
  EXPECT_THAT(lengths, ElementsAre(3000, 100, 3000));

  const auto kp = [&](std::string_view time) {
    return String(frame_of(sky, utc(time), 5), 14).whole(58, 59);
  };
  EXPECT_THAT((std::array{kp("2016-09-30T12:00:00"), kp("2016-10-01T12:00:00"), kp("2016-12-31T23:57:30"),
                          kp("2017-01-01T00:00:00")}),
              ElementsAre(0, 1, 1, 0));
}

TEST(Glonass, TellsItsOffsetsFromOtherTimes) {
  const GpsTime now = utc("2022-01-01T02:00:00");
  const Sky sky = glonass_sky(
      {.utc_offset = UtcOffset{3 * 0x1p-30, 0, now}, .system_ahead_s = {{System::kGlonass, 20 * 0x1p-30}}});
  const String five(frame_of(sky, now, 1), 5);
  EXPECT_EQ(five.scaled(-30, 10, 31), -20 * 0x1p-30);  // GPS time less GLONASS time
  EXPECT_EQ(five.scaled(-31, 38, 69), -23 * 0x1p-30);  // UTC less GLONASS time
}

TEST(Glonass, UserAlgorithmGivesTheIcdsExample) {
  // A.3.2.3, whose result is in the inertial frame.
  const Almanac almanac{-0.189986229, 27'122.09375, 0.011929512, -2655.76171875,
                        0.000549316,  0.001482010,  0.440277100};
  const Eigen::AngleAxisd sidereal(6.02401539573 + 7.292115e-5 * (33'300 - 10'800), Eigen::Vector3d::UnitZ());
  const Eigen::Vector3d expected_m(10'947'021.572, 13'078'978.287, 18'922'063.362);
  EXPECT_LT((sidereal * almanac_position_m(almanac, 33'300) - expected_m).norm(), 30);
}

TEST(Glonass, AlmanacPredictsEverySatellite) {
  const Sky sky = glonass_sky({.satellites = std::vector{kSlot10}});
  double worst_m = 0, worst_node_m = 0;
  for (int slot = 1; slot <= 24; ++slot) {
    const SatelliteId satellite{System::kGlonass, slot};
    const Bits frame = frame_of(sky, utc("2022-01-01T02:00:00"), 1 + (slot - 1) / 5);
    const String even(frame, 6 + (slot - 1) % 5 * 2), odd(frame, 7 + (slot - 1) % 5 * 2);
    EXPECT_EQ(even.whole(73, 80), 0b1'01'00000 + slot);
    EXPECT_EQ(odd.whole(10, 14), (sky.frequency_channel(satellite) + 32) % 32);
    const Almanac almanac = decode_almanac(even, odd);
    EXPECT_LT(almanac.t_lambda_s, 43'200 + almanac.delta_period_s);
    const auto error_m = [&](double of_day_s) {
      const GpsTime time = time_on_day_of(frame, 0) + ns_from_seconds(of_day_s);
      const SatelliteState truth = sky.flight(satellite, time).state_at(time);
      EXPECT_NEAR(-even.scaled(-18, 63, 72), truth.clock_s, 0x1p-18);
      return (almanac_position_m(almanac, of_day_s) - truth.ecef_m).norm();
    };
    for (int hour = 0; hour <= 24; ++hour) worst_m = std::max(worst_m, error_m(3600 * hour));
    worst_node_m =
        std::max({worst_node_m, error_m(almanac.t_lambda_s + 60), error_m(almanac.t_lambda_s + 40'600)});
  }
  RecordProperty("worst_m", std::to_string(worst_m));
  RecordProperty("worst_node_m", std::to_string(worst_node_m));
  // The user's algorithm adds a drift that the period already holds: 4.6 km by the end of each orbit.
  EXPECT_LT(worst_m, 6000);
  EXPECT_LT(worst_node_m, 300);
}

TEST(Glonass, BandsDifferInCarrierAndDelay) {
  // Table 3.1, for channel -7.
  EXPECT_EQ(kGlonassG1.carrier_hz(glonass_sky(), kSlot10), 1598.0625e6);
  EXPECT_EQ(kGlonassG2.carrier_hz(glonass_sky(), kSlot10), 1242.9375e6);
  const Ephemeris delays{.terms = GlonassTerms{.delta_tau_s = 3e-9}};
  EXPECT_EQ(kGlonassG2.group_delay_s(delays) - kGlonassG1.group_delay_s(delays), 3e-9);
}

}  // namespace
}  // namespace navforge::testing::glo
