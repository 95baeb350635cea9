#include <rapidcheck/gtest.h>

#include <numeric>

#include "gps_run.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/sensors/gps/nmea_writer.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

using ::testing::ElementsAre;

GpsFix made_fix(const Geodetic& place, const Eigen::Vector3d& velocity_enu_mps = Eigen::Vector3d::Zero()) {
  return {.view = {.used_count = 8, .hdop = 0.9, .vdop = 1.2},
          .place = place,
          .velocity_enu_mps = velocity_enu_mps};
}

// 2022-01-01T02:00:24 GPS time is 02:00:06 UTC.
Fields lines_of(const GpsFix& fix, std::optional<double> separation_m = 0, double rate_hz = 10) {
  std::string text;
  NmeaWriter({}, GpsTime::from_week(2190, 525'624 * kNsPerSecond), rate_hz, separation_m).append(fix, text);
  return split(text, '\n');
}

std::string body_of(const std::string& line) { return line.substr(1, line.find('*') - 1); }

bool well_formed(const std::string& line) {
  const std::string body = body_of(line);
  const int checksum = std::accumulate(body.begin(), body.end(), 0, std::bit_xor());
  return line.size() + 1 <= 82 && line == fmt::format("${}*{:02X}\r", body, checksum);
}

double degrees_of(const std::string& number, const std::string& hemisphere) {
  const size_t minutes = number.find('.') - 2;
  RC_ASSERT(number[minutes] < '6');
  const double angle_deg = std::stod(number.substr(0, minutes)) + std::stod(number.substr(minutes)) / 60;
  return hemisphere == "S" || hemisphere == "W" ? -angle_deg : angle_deg;
}

// NGA's check point for EGM96, where the geoid is at -31.628 m.
TEST(Nmea, AltitudeIsAboveTheGeoid) {
  const Fields gga =
      split(lines_of(made_fix({38.628155, -90.220845, 100}, {0, 0, 0}), std::nullopt).at(0), ',');
  EXPECT_NEAR(std::stod(gga.at(9)), 131.628, 0.02);
  EXPECT_NEAR(std::stod(gga.at(11)), -31.628, 0.02);
}

TEST(Nmea, SentencesHaveTheStandardsFields) {
  GpsFix fix = made_fix({-45.8775, -70.5, 16}, {-3, 4, 1});
  fix.view.count = 5;
  for (int i = 0; i < 5; ++i)
    fix.view.slots[i] = {{System::kGps, 3 * i + 1}, 359.6F, 7.4F, 41.5F, true, i != 1};
  fix.view.used_count = 4;
  Fields bodies;
  std::ranges::transform(lines_of(fix, 1.8), std::back_inserter(bodies), body_of);
  EXPECT_THAT(bodies, ElementsAre("GPGGA,020006.00,4552.650000,S,07030.000000,W,1,04,0.9,14.200,M,1.80,M,,",
                                  "GPRMC,020006.00,A,4552.650000,S,07030.000000,W,9.719,323.13,010122,,,A",
                                  "GPGSA,A,3,01,07,10,13,,,,,,,,,1.50,0.90,1.20",
                                  "GPGSV,2,1,05,01,07,000,42,04,07,000,42,07,07,000,42,10,07,000,42",
                                  "GPGSV,2,2,05,13,07,000,42", "GPVTG,323.13,T,,M,9.719,N,18.000,K,A"));
}

TEST(Nmea, RoundingCarries) {
  const GpsFix fix = made_fix({47 + 59.9999999 / 60, -(179 + 59.9999999 / 60), -1e-5}, {-1e-6, 10, 0});
  EXPECT_EQ(body_of(lines_of(fix)[0]),
            "GPGGA,020006.00,4800.000000,N,18000.000000,W,1,08,0.9,0.000,M,0.00,M,,");
  EXPECT_EQ(body_of(lines_of(fix).back()), "GPVTG,0.00,T,,M,19.438,N,36.000,K,A");
  EXPECT_THAT(lines_of(made_fix({-1e-12, -1e-12, 0}))[1],
              ::testing::HasSubstr(",0000.000000,N,00000.000000,E,"));
}

RC_GTEST_PROP(Nmea, AnyFixFitsAndReadsBack, ()) {
  const auto any = [](double least, double most) {
    return least + (most - least) * *rc::gen::resize(100, rc::gen::inRange(0, 1'000'000'000)) / 1e9;
  };
  const double height_m = *rc::gen::element(any(-500, 9000), any(-12'000, 1e8));
  GpsFix fix = made_fix({any(-90, 90), any(-180, 180), height_m}, {any(-8000, 8000), any(-8000, 8000), 0});
  fix.view.hdop = any(0.5, 99);
  const Fields lines = lines_of(fix, any(-200, 200), *rc::gen::element(3.0, 10.0));
  for (const std::string& line : lines) RC_ASSERT(well_formed(line));

  const Fields gga = split(lines[0], ',');
  const Fields rmc = split(lines[1], ',');
  const bool on_land = height_m >= -500 && height_m <= 9000;
  RC_ASSERT(std::abs(degrees_of(gga[2], gga[3]) - fix.place.lat_deg) < (on_land ? 1e-7 : 1e-5));
  RC_ASSERT(std::abs(degrees_of(gga[4], gga[5]) - fix.place.lon_deg) < (on_land ? 1e-7 : 1e-5));
  RC_ASSERT(std::abs(std::stod(gga[9]) + std::stod(gga[11]) - height_m) < (on_land ? 0.051 : 0.51));
  RC_ASSERT(std::abs(degrees_of(rmc[3], rmc[4]) - fix.place.lat_deg) < 1e-8);
  RC_ASSERT(std::abs(degrees_of(rmc[5], rmc[6]) - fix.place.lon_deg) < 1e-8);
}

Fields times_and_dates(const std::string& keys) {
  Fields stamps;
  for (const Fields& rmc : GpsRun(keys).sentences("RMC")) stamps.push_back(rmc[1] + " " + rmc[9]);
  return stamps;
}

TEST(Nmea, TimeIsUtcThroughMidnightAndALeapSecond) {
  EXPECT_THAT(
      times_and_dates(R"("start_gps_time": "2017-01-01T00:00:16.5", "duration_s": 2, "gps": {"rate_hz": 2})"),
      ElementsAre("235959.50 311216", "235960.00 311216", "235960.50 311216", "000000.00 010117"));
  EXPECT_THAT(
      times_and_dates(R"("start_utc": "2024-02-29T23:59:59.333", "duration_s": 1, "gps": {"rate_hz": 3})"),
      ElementsAre("235959.333 290224", "235959.666 290224", "000000.000 010324"));
}

TEST(Nmea, AtRestThereIsNoCourse) {
  for (const Fields& vtg : GpsRun(R"("duration_s": 1, "gps": {"noise": false})").sentences("VTG")) {
    EXPECT_THAT(vtg, ElementsAre("$GPVTG", "", "T", "", "M", "0.000", "N", "0.000", "K", "A"));
  }
  const std::vector<Fields> noisy = GpsRun(R"("duration_s": 30, "gps": {})").sentences("RMC");
  EXPECT_GE(std::ranges::count(noisy, "", [](const Fields& rmc) { return rmc[8]; }), 298);
}

TEST(Nmea, WithNoFixTheFieldsAreEmpty) {
  Fields bodies;
  const GpsRun no_sky(R"("duration_s": 0.1, "sky": {"satellites": []}, "gps": {})");
  std::ranges::transform(split(no_sky.text("gps.nmea"), '\n'), std::back_inserter(bodies), body_of);
  EXPECT_THAT(bodies, ElementsAre("GPGGA,020006.00,,,,,0,00,,,M,,M,,", "GPRMC,020006.00,V,,,,,,,010122,,,N",
                                  "GPGSA,A,1,,,,,,,,,,,,,,,", "GPGSV,1,1,00", "GPVTG,,T,,M,,N,,K,N"));

  const GpsRun outage(R"("duration_s": 0.1, "gps": {"outages": [{"from_s": 0, "to_s": 1}]})");
  const Fields gsv = outage.sentences("GSV").at(0);
  EXPECT_GE(std::stoi(gsv[3]), 7);
  EXPECT_EQ(gsv[7], "");  // in view, with no signal
}

// From far above the pole, the Earth hides no satellite.
TEST(Nmea, EachSystemHasItsTalkerAndItsNumbers) {
  const auto run_with = [](std::string_view signals) {
    return GpsRun(fmt::format(
        R"("duration_s": 0.1, "origin": {{"lat_deg": 90, "height_m": 9e7}},
        "sky": {{"elevation_mask_deg": -90}}, "gps": {{"signals": [{}]}})",
        signals));
  };
  const GpsRun all = run_with(kEverySignal);
  for (const std::string& line : split(all.text("gps.nmea"), '\n')) EXPECT_TRUE(well_formed(line)) << line;
  EXPECT_EQ(all.table("gps.csv").at(0).at("satellites"), 31 + 27 + 44 + 24 + 4);
  Fields gsa, gsv;
  for (const Fields& fields : all.sentences("GSA")) gsa.push_back(fields[0] + fields.at(18));
  for (const Fields& fields : all.sentences("GSV")) {
    if (fields[2] == "1")
      gsv.push_back(fmt::format("{} {} {} {}", fields[0], fields[3], fields[4], fields.back()));
  }
  EXPECT_THAT(gsa, ElementsAre("$GNGSA1", "$GNGSA2", "$GNGSA3", "$GNGSA4", "$GNGSA5"));
  EXPECT_THAT(gsv, ElementsAre("$GPGSV 31 01 1", "$GLGSV 24 65 1", "$GAGSV 27 01 7", "$GBGSV 44 01 1",
                               "$GQGSV 04 02 1"));
  gsv.clear();
  for (const Fields& fields :
       run_with(R"("gps_l1c", "beidou_b2a", "navic_l5", "sbas_l1")").sentences("GSV")) {
    if (fields[2] == "1") gsv.push_back(fmt::format("{} {} {}", fields[0], fields[3], fields.back()));
  }
  EXPECT_THAT(gsv, ElementsAre("$GPGSV 45 9", "$GBGSV 27 5", "$GIGSV 07 1"));  // the 14 of SBAS go with GPS
  EXPECT_THAT(run_with(R"("beidou_b2i")").sentences("GGA").at(0), ::testing::IsSupersetOf({"$GBGGA", "15"}));
}

TEST(Nmea, AFullSkyKeepsToTheLimits) {
  const GpsRun run(R"("duration_s": 0.1, "origin": {"lat_deg": 90, "height_m": 9e7},
      "sky": {"elevation_mask_deg": -90}, "gps": {})");
  for (const std::string& line : split(run.text("gps.nmea"), '\n')) EXPECT_TRUE(well_formed(line)) << line;
  EXPECT_EQ(run.sentences("GGA").at(0)[7], "31");
  EXPECT_EQ(run.sentences("GSA").at(0).size(), 18U);
  EXPECT_EQ(run.sentences("GSV").size(), 8U);
}

}  // namespace
}  // namespace navforge::testing
