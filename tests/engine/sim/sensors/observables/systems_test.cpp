#include "../gps/gps_run.hpp"
#include "navforge/engine/core/base/text.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

using ::testing::HasSubstr;

TEST(Systems, TheHeaderNamesEachSystemsTypesAndGlonassChannels) {
  const std::string text =
      GpsRun(R"("duration_s": 1, "observables": {"signals": ["glonass_g2", "beidou_b3i", "glonass_g1"]})")
          .text("antenna.obs");
  EXPECT_THAT(text, HasSubstr("OBSERVATION DATA    M"));
  EXPECT_THAT(text, HasSubstr("\nC    4 C6I L6I D6I S6I  "));
  EXPECT_THAT(text, HasSubstr("\nR    8 C2C L2C D2C S2C C1C L1C D1C S1C  "));
  EXPECT_THAT(
      text, HasSubstr(" 24 R01  1 R02 -4 R03  5 R04  6 R05  1 R06 -4 R07  5 R08  6 GLONASS SLOT / FRQ #\n"
                      "    R09 -2 R10 -7 R11  0 R12 -1 R13 -2 R14 -7 R15  0 R16 -1 GLONASS SLOT / FRQ #\n"));
  EXPECT_THAT(text,
              HasSubstr(" C1C    0.000 C1P    0.000 C2C    0.000 C2P    0.000        GLONASS COD/PHS/BIS"));
}

// The observables of a run, and of a second run whose sky is the first one's sky.nav.
void expect_sky_nav_to_hold_the_sky(const std::string& sky, const std::string& observables) {
  const auto keys = [&](const std::string& of_sky) {
    return fmt::format(
        R"("duration_s": 1, "start_gps_time": "2023-03-12T00:20:00", "antennas": [{{"name": "a"}}],
                          "sky": {{{}}}, "observables": {{"noise": false, {}}})",
        of_sky, observables);
  };
  const auto rows = [](const GpsRun& run) {
    const std::string text = run.text("a.obs");
    return text.substr(text.find("END OF HEADER"));
  };
  const GpsRun first(keys(sky));
  const std::string folder = split(first.output_of("pwd"), '\n').at(0);
  EXPECT_EQ(rows(GpsRun(keys(fmt::format(R"("ephemeris": "{}/sky.nav")", folder)))), rows(first));
}

TEST(Systems, SkyNavHoldsTheGroupDelaysOfTheModernSignals) {
  expect_sky_nav_to_hold_the_sky("", R"("signals": ["beidou_b1c", "beidou_b2a", "beidou_b2b"])");
  const auto nav = data_path("nav/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz");
  SKIP_WITHOUT_FILE(nav);
  expect_sky_nav_to_hold_the_sky(fmt::format(R"("ephemeris": "{}")", nav.string()),
                                 R"("signals": ["gps_l5"])");
}

TEST(Systems, ASignalThatASatelliteLacksLeavesItsColumnsBlank) {
  const Fields lines =
      split(GpsRun(R"("duration_s": 1, "observables": {"signals": ["beidou_b2i", "beidou_b1i"]},
      "sky": {"satellites": ["C01", "C59"]}, "origin": {"lat_deg": 25, "lon_deg": 121.5})")
                .text("antenna.obs"),
            '\n');
  const std::string& older = lines.at(lines.size() - 2);
  const std::string& newer = lines.back();
  EXPECT_GT(parse_number(older.substr(3, 14)), 35e6);
  EXPECT_EQ(newer.substr(0, 67), "C59" + std::string(64, ' '));
  EXPECT_GT(parse_number(newer.substr(67, 14)), 35e6);
}

TEST(Systems, HealthKeepsASatelliteOutOfFixesOnTheSignalsThatItFlags) {
  const auto keys = [](std::string_view signal, std::string_view satellite, int health) {
    return fmt::format(
        R"("gps": {{"rate_hz": 1, "signals": "{}"}}, "origin": {{"lat_deg": 25, "lon_deg": 121.5}},
        "sky": {{"events": [{{"satellite": "{}", "health": {}}}]}})",
        signal, satellite, health);
  };
  // The second of the run from which it is left out. The run starts at :24.
  const auto dropped_at_s = [&](auto... arguments) {
    const std::vector<GpsFix> fixes = fixes_of(scenario_of(keys(arguments...)), 40);
    return std::ranges::count_if(
        fixes, [](const GpsFix& fix) { return std::cmp_equal(fix.view.used_count, fix.view.count); });
  };
  EXPECT_EQ(dropped_at_s("galileo_e1", "E05", 0b010), 6);
  EXPECT_EQ(dropped_at_s("galileo_e5a", "E05", 0b010), 40);
  EXPECT_EQ(dropped_at_s("galileo_e5a", "E05", 0b010'000), 6);
  EXPECT_EQ(dropped_at_s("beidou_b1i", "C21", 1), 20);
  EXPECT_EQ(dropped_at_s("glonass_g1", "R07", 1), 24);
  EXPECT_THAT(refusal_of(keys("glonass_g1", "R07", 63)), HasSubstr("0 to 1"));
}

}  // namespace
}  // namespace navforge::testing
