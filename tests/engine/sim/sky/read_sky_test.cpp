#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"
#include "navforge/engine/io/rinex/rinex_nav_writer.hpp"
#include "sky_fixtures.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace io;
using namespace sim;

using ::testing::AllOf;
using ::testing::HasSubstr;

// Files made from the nominal sky: a.nav has toes from 02:00 to 06:00, and b.nav, for G01 to G04, 12:00.
class ReadSky : public ::testing::Test {
 protected:
  ReadSky() {
    folder_.write("a.nav", rinex_nav_text(Sky(), at("02:00:00"), at("06:00:00")));
    const auto few = load_sky(R"("satellites": ["G01", "G02", "G03", "G04"])").sky;
    folder_.write("b.nav", rinex_nav_text(*few, at("12:00:00"), at("12:00:00")));
  }
  static GpsTime at(std::string_view clock) { return gps_time(fmt::format("2024-02-29T{}", clock)); }
  LoadedSky load(std::string_view keys, std::optional<GpsTime> start = {}, int64_t duration_s = 60) const {
    return load_sky(keys, folder_.path(), start, duration_s);
  }
  std::string error_of(std::string_view keys, std::optional<GpsTime> start = {},
                       int64_t duration_s = 60) const {
    return input_error_of([&] { load(keys, start, duration_s); });
  }

  TempFolder folder_;
};

TEST_F(ReadSky, DefaultsToTheNominalConstellation) {
  const LoadedSky loaded = load("");
  EXPECT_EQ(to_string(loaded.start), "2022-01-01T02:00:24");
  EXPECT_EQ(loaded.sky->satellites().size(), 31U);
  EXPECT_EQ(loaded.sky->elevation_mask_deg(), 5);
}

TEST_F(ReadSky, TakesItsKeys) {
  const auto sky =
      load(R"("satellites": ["G09", "g3"], "cn0_dbhz": 41, "ionosphere": false, "troposphere": false)").sky;
  EXPECT_THAT(std::vector(sky->satellites().begin(), sky->satellites().end()),
              ::testing::ElementsAre(SatelliteId{System::kGps, 3}, SatelliteId{System::kGps, 9}));
  EXPECT_EQ(sky->cn0_dbhz(25e6, 0.1), 41);
  EXPECT_EQ(sky->highest_cn0_dbhz(), 41);
  EXPECT_FALSE(sky->has_troposphere());
  EXPECT_THAT(sky->klobuchar().alpha, ::testing::Each(0));
}

TEST_F(ReadSky, NamesWhatIsWrong) {
  EXPECT_THAT(error_of(R"("satellites": ["E37"])"),
              AllOf(HasSubstr("/sky/satellites"), HasSubstr("\"E37\" is not")));
  EXPECT_THAT(error_of(R"("satellites": ["G1", "G01"])"), HasSubstr("G01 twice"));
  EXPECT_THAT(error_of(R"("satellites": ["G32"])"), HasSubstr("has G01 to G31"));
  EXPECT_THAT(error_of(R"("ephemeris": [])"), HasSubstr("/sky/ephemeris"));
  EXPECT_THAT(error_of(R"("ephemeris": "c.nav")"), HasSubstr("c.nav"));
  EXPECT_THAT(error_of(R"("elevation_mask": 3)"), HasSubstr("elevation_mask_deg"));
}

TEST_F(ReadSky, StartsWhereTheRunFits) {
  EXPECT_EQ(load(R"("ephemeris": "a.nav")").start, at("02:00:24"));
  EXPECT_EQ(load(R"("ephemeris": "a.nav")", {}, 7 * 3600).start, at("00:00:24"));
}

TEST_F(ReadSky, ARunThatIsNotCoveredGetsTheSpanThatIs) {
  const auto span = HasSubstr("covers: 2024-02-29T00:00:00 to 2024-02-29T08:00:00");
  EXPECT_THAT(error_of(R"("ephemeris": "a.nav")", at("00:00:00") - 1), span);
  EXPECT_THAT(error_of(R"("ephemeris": "a.nav")", at("07:59:30")), span);
  EXPECT_THAT(error_of(R"("ephemeris": "a.nav")", {}, 9 * 3600), span);
  EXPECT_EQ(error_of(R"("ephemeris": "a.nav")", at("00:00:00"), 8 * 3600), "");
}

TEST_F(ReadSky, FilesMergeInAnyOrder) {
  folder_.write("c.nav", rinex_nav_text(Sky(), at("06:00:00"), at("10:00:00")));
  const auto sky = load(R"("ephemeris": ["c.nav", "a.nav", "c.nav"])", at("01:00:00"), 10 * 3600).sky;
  EXPECT_EQ(rinex_nav_text(*sky, at("02:00:00"), at("08:00:00")),
            rinex_nav_text(*load(R"("ephemeris": ["a.nav", "c.nav"])", at("01:00:00")).sky, at("02:00:00"),
                           at("08:00:00")));
  EXPECT_EQ(sky->flight({System::kGps, 7}, at("10:00:00")).broadcast.ephemeris,
            Sky().flight({System::kGps, 7}, at("10:00:00")).broadcast.ephemeris);
}

TEST_F(ReadSky, AListedSatelliteWithNoEphemerisIsNamed) {
  EXPECT_THAT(error_of(R"("ephemeris": "b.nav", "satellites": ["G01", "G05"])"),
              HasSubstr("no ephemeris for G05"));
  constexpr std::string_view kKeys = R"("ephemeris": ["a.nav", "c.nav"], "satellites": "G31")";
  std::string later = rinex_nav_text(Sky(), at("08:00:00"), at("08:00:00"));
  folder_.write("c.nav", later.erase(later.find("G31")));
  EXPECT_THAT(error_of(kKeys, at("09:00:00")), HasSubstr("G31 has an ephemeris only from"));
  EXPECT_THAT(warnings_of([&] { load(kKeys, at("07:59:30")); }), HasSubstr("G31 has an ephemeris only from"));
}

TEST_F(ReadSky, AnEmptySkyGetsAWarning) {
  const auto warnings = [&](std::string_view keys, const Eigen::Vector3d& ecef_m) {
    const ScenarioText scenario(fmt::format("{{{}}}", keys), folder_.path());
    const LoadedSky loaded = sim::load_sky(scenario.config, scenario.root, at("12:00:00"), kNsPerSecond);
    return warnings_of([&] { warn_if_few_in_view(scenario.config, loaded, ecef_m); });
  };
  const Eigen::Vector3d under_g01_m =
      6371e3 *
      Sky().flight({System::kGps, 1}, at("12:00:00")).state_at(at("12:00:00"), 0).ecef_m.normalized();
  EXPECT_EQ(warnings(R"("gps": {})", under_g01_m), "");
  EXPECT_EQ(warnings(R"("gps": {}, "sky": {"satellites": "G01"})", under_g01_m), "");
  EXPECT_THAT(warnings(R"("gps": {}, "sky": {"satellites": "G01"})", -under_g01_m), HasSubstr("none of"));
  EXPECT_THAT(warnings(R"("channels": [{}], "sky": {"ephemeris": "b.nav"})", -under_g01_m),
              AllOf(HasSubstr("a fix needs 4"), HasSubstr("one receiver")));
  EXPECT_EQ(warnings(R"("gps": {}, "sky": {"satellites": []})", under_g01_m), "");
  EXPECT_EQ(warnings(R"("sky": {"ephemeris": "b.nav"})", -under_g01_m), "");
}

TEST_F(ReadSky, WhatIsWrittenReadsBackAsTheSameSky) {
  const auto nominal =
      load_sky_for(signal_table(), R"("time_offsets_ns": {"galileo": 3, "beidou": -15.42, "glonass": 44})",
                   ".")
          .sky;
  const GpsTime from =
      gps_time("2016-12-31T23:00:20");  // in a handover, before a week's end and a leap second
  folder_.write("sky.nav", rinex_nav_text(*nominal, from, from + 7200 * kNsPerSecond, 4));
  const auto copy = load_sky_for(signal_table(), R"("ephemeris": "sky.nav")", folder_.path(), from, 7200).sky;
  EXPECT_EQ(copy->klobuchar(), nominal->klobuchar());
  EXPECT_EQ(copy->utc_offset(from), nominal->utc_offset(from));
  const Eigen::Vector3d antenna_m = ecef_from_geodetic({-33.9, 18.4, 10});
  for (const SatelliteId satellite : nominal->satellites()) {
    for (int second = 0; second <= 7200; second += 100) {
      const GpsTime time = from + second * kNsPerSecond;
      Ephemeris read_back = copy->flight(satellite, time).broadcast.ephemeris;
      if (auto* gps = std::get_if<GpsTerms>(&read_back.terms))
        gps->known_delays_s = {};  // CNAV has spelled them out
      ASSERT_EQ(read_back, nominal->flight(satellite, time).broadcast.ephemeris)
          << to_string(satellite) << " " << second;
      for (const Signal& signal : signal_table()) {
        ASSERT_EQ(copy->sends(signal, satellite), nominal->sends(signal, satellite));
        if (!signal.is_usually_sent_by(satellite)) continue;
        const Reception expected = receive(*nominal, signal, satellite, time, antenna_m);
        const Reception got = receive(*copy, signal, satellite, time, antenna_m);
        ASSERT_EQ(got.pseudorange_m(antenna_m), expected.pseudorange_m(antenna_m))
            << signal.name << " " << second;
        ASSERT_EQ(got.visible, expected.visible);
      }
    }
  }
}

TEST_F(ReadSky, HoldsTheSystemsOfItsSignalsAndItsList) {
  const auto described = [](std::string_view keys) {
    const ScenarioText scenario(fmt::format("{{{}}}", keys), ".");
    const auto sky = sim::load_sky(scenario.config, scenario.root, {}, kNsPerSecond).sky;
    std::string text;
    for (const SystemFacts& facts : kSystems)
      text += describe_satellites(sky->constellation().satellites(), facts.system) + ";";
    return text;
  };
  EXPECT_EQ(described(R"("channels": [{"signals": "galileo_e5a"}], "gps": {"signals": "qzss_l1ca"})"),
            ";E01 to E27;;;J02 to J04, J07;;;");
  EXPECT_EQ(described(R"("observables": {}, "sky": {"satellites": "R03"})"), "G01 to G31;;;R01 to R24;;;;");
  EXPECT_THAT(
      input_error_of([&] { load_sky_for(signal_table(), R"("ephemeris": "a.nav")", folder_.path()); }),
      HasSubstr("a.nav holds no BeiDou ephemerides"));
}

TEST_F(ReadSky, EachSystemMustCoverTheRun) {
  folder_.write("e.nav",
                rinex_nav_text(Sky({.systems = {System::kGalileo}}), at("04:30:00"), at("05:00:00")));
  constexpr std::string_view kKeys = R"("ephemeris": ["a.nav", "e.nav"], "satellites": ["G01", "E01"])";
  EXPECT_EQ(load(kKeys).start, at("06:00:24"));
  EXPECT_THAT(
      error_of(kKeys, at("03:00:00")),
      AllOf(HasSubstr("for Galileo"), HasSubstr("covers: 2024-02-29T04:20:00 to 2024-02-29T08:00:00")));
}

TEST_F(ReadSky, ATimeOffsetIsRoundedAsBroadcastAndShortensTheRange) {
  const auto plain = load(R"("satellites": "C06")").sky;
  const auto ahead = load(R"("satellites": "C06", "time_offsets_ns": {"beidou": 10.04})").sky;
  const Eigen::Vector3d antenna_m = ecef_from_geodetic({30, 114, 0});
  const auto range_m = [&](const Sky& sky) {
    return receive(sky, first_signal_of(System::kBeidou), sky.satellites()[0], at("01:00:00"), antenna_m)
        .pseudorange_m(antenna_m);
  };
  EXPECT_NEAR(range_m(*plain) - range_m(*ahead), 2.99792, 1e-4);
  EXPECT_THAT(error_of(R"("time_offsets_ns": {"beidou": 900})"), HasSubstr("/sky/time_offsets_ns/beidou"));
}

}  // namespace
}  // namespace navforge::testing
