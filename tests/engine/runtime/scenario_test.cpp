#include "navforge/engine/sim/scenario/scenario.hpp"

#include <gmock/gmock.h>

#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge {
namespace {

using namespace gnss;
using namespace sim;

using ::testing::AllOf;
using ::testing::HasSubstr;

Scenario scenario_with(const std::vector<std::string>& settings) {
  return parse_scenario(R"({"version": 1, "channels": [{}]})", settings);
}

std::string error_with(const std::vector<std::string>& settings) {
  return testing::input_error_of([&] { scenario_with(settings); });
}

std::string error_in(std::string_view text) {
  return testing::input_error_of([&] { parse_scenario(text); });
}

TEST(Scenario, NeedsOnlyAVersion) {
  const Scenario scenario = parse_scenario("// parked\n{\"version\": 1 /* only */}");
  EXPECT_TRUE(scenario.channels.empty());
  EXPECT_EQ(scenario.stage.antennas.at(0).name, "antenna");
  EXPECT_EQ(scenario.stage.duration_ns, 60 * kNsPerSecond);
  EXPECT_THAT(error_in("{}"), HasSubstr("/version is missing"));
  EXPECT_THAT(error_in(R"({"version": 2, "future": 1})"), HasSubstr("/version is 2"));
}

TEST(Scenario, ExamplesLoadAndTheirFilledInFormMeansTheSame) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(testing::source_path("examples"))) {
    if (entry.path().extension() != ".json") continue;
    const Scenario scenario = load_scenario(entry.path());
    const Scenario again = parse_scenario(scenario.document.json.dump());
    EXPECT_EQ(again.document.json, scenario.document.json) << entry.path();
    EXPECT_EQ(again.stage.start, scenario.stage.start);
    EXPECT_EQ(again.stage.duration_ns, scenario.stage.duration_ns);
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(Scenario, TheOscillatorDefaultsToTheMiddleOfTheBand) {
  EXPECT_EQ(scenario_with({}).channels[0].lo_hz, 1575.42e6);
  EXPECT_EQ(
      scenario_with({"/channels/0/format=ri8", "/channels/0/sample_rate_hz=16368000"}).channels[0].lo_hz,
      1571.328e6);
}

TEST(Scenario, StartsInUtcOrGpsTime) {
  EXPECT_EQ(to_string(scenario_with({"/start_utc=2022-01-01T02:00:06Z"}).stage.start), "2022-01-01T02:00:24");
  EXPECT_EQ(to_string(scenario_with({"/start_utc=2016-12-31T23:59:60"}).stage.start), "2017-01-01T00:00:17");
  EXPECT_THAT(error_with({"/start_utc=2022-12-31T23:59:60"}), HasSubstr("real date"));
  EXPECT_THAT(error_with({"/start_utc=2022-01-01T00:00:00", "/start_gps_time=2022-01-01T00:00:00"}),
              HasSubstr("left out"));
}

TEST(Scenario, AnErrorNamesTheKeyTheValueAndWhatIsAllowed) {
  const std::array<std::array<const char*, 3>, 14> cases = {{
      {"/channels/0/sample_rate=4e6", "/channels/0/sample_rate is unknown",
       R"(did you mean "sample_rate_hz")"},
      {"/chanels=[]", "/chanels is unknown", R"(did you mean "channels")"},
      {"/channels/0/sample_rate_hz=4.092", "/channels/0/sample_rate_hz is 4.092",
       "from 1000000 to 500000000"},
      {R"(/channels/0/sample_rate_hz="4e6")", R"(is "4e6")", "must be a number"},
      {"/channels/0/format=ci9", R"(/channels/0/format is "ci9")", "ci8, ci16, cf32, ri8, ri16, rf32"},
      {"/channels/0/antenna=roof", R"(/channels/0/antenna is "roof")", "one of antenna"},
      {"/channels/0/signals=[\"gps_l1\"]", "/channels/0/signals", R"(did you mean "gps_l1ca")"},
      {"/channels/0/name=../up", R"(/channels/0/name is "../up")", "letters, digits"},
      {"/channels/1/name=CH0", R"(/channels/1/name is "CH0")", "must differ"},
      {"/channels/0/lo_hz=1227600000", "/channels/0/lo_hz is 1227600000", "1575420000 would"},
      {"/channels/0/bandwidth_hz=5e6", "/channels/0/bandwidth_hz is 5000000", "to 4000000"},
      {"/antennas/0/position_m=[1,2]", "/antennas/0/position_m is [1,2]", "three numbers"},
      {"/duration_s=-1", "/duration_s is -1", "to 604800"},
      {"/seed=1.5", "/seed is 1.5", "whole number"},
  }};
  for (const auto& [setting, key_and_value, allowed] : cases) {
    EXPECT_THAT(error_with({setting}), AllOf(HasSubstr(key_and_value), HasSubstr(allowed)));
  }
  EXPECT_THAT(error_with({"/channels/0/format=ri8", "/channels/0/lo_hz=1575420000"}),
              HasSubstr("1574420000 would"));
  EXPECT_THAT(error_with({R"(/sky/ephemeris=[""])"}), HasSubstr("must name a file"));
  EXPECT_THAT(error_with({R"(/version="1")"}), HasSubstr("must be 1"));
  EXPECT_THAT(error_with({"/imus/0/name=truth"}), HasSubstr("truth.csv"));
}

TEST(Scenario, BrokenJsonAndSettingsAreExplained) {
  EXPECT_THAT(error_in("{\"version\": 1,\n\"seed\": 1,\n}"), HasSubstr("line 3"));
  EXPECT_THAT(error_in(R"({"version": 1, "seed": 1, "seed": 2})"), HasSubstr(R"("seed" twice)"));
  EXPECT_THAT(error_in(std::string(100'000, '[')), HasSubstr("nests deeper"));
  std::string wide = R"({"channels": [)";
  for (int i = 0; i < 2'000'000; ++i) wide += "{},";
  EXPECT_THAT(error_in(wide), HasSubstr("over 2000000 values"));
  EXPECT_THAT(error_in("[1]"), HasSubstr("one JSON object"));
  EXPECT_THAT(error_with({"seed=1"}), HasSubstr("/json/pointer=VALUE"));
  EXPECT_THAT(error_with({"/channels/99999999999/name=x"}), HasSubstr("has 1 items"));
  EXPECT_THAT(error_with({"/version/x=1"}), HasSubstr("--set /version/x"));
}

}  // namespace
}  // namespace navforge
