#include <set>

#include "gps_run.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

// At 550 km the Earth's edge is 23 degrees below the horizontal.
TEST(Orbit, EveryOutputHasTheSatellitesAboveTheEarthsEdge) {
  const GpsRun run(R"("duration_s": 0.01, "origin": {"lat_deg": 27, "lon_deg": 22, "height_m": 550e3},
      "sky": {"elevation_mask_deg": -90}, "channels": [{}], "gps": {}, "observables": {"noise": false})");
  const Stage& stage = run.stage();
  std::set<std::string> expected;
  int below_horizontal = 0;
  for (const SatelliteId satellite : stage.sky->satellites()) {
    const double elevation_deg =
        receive(*stage.sky, kGpsL1Ca, satellite, stage.start, run.antenna_ecef_m(0, 0)).elevation_deg;
    if (elevation_deg > -23) expected.insert(to_string(satellite));
    below_horizontal += elevation_deg > -23 && elevation_deg < 0 ? 1 : 0;
  }
  EXPECT_GE(below_horizontal, 3);
  EXPECT_LT(expected.size(), 25U);

  std::set<std::string> in_truth, observed;
  for (const std::string& line : split(run.text("satellites.csv"), '\n')) {
    if (!line.starts_with("t_s")) in_truth.insert(split(line, ',').at(2));
  }
  const std::vector<RinexEpoch> epochs = rinex_epochs(run.text("antenna.obs"));
  for (const auto& [name, values] : epochs.at(0).satellites) observed.insert(name);
  EXPECT_EQ(in_truth, expected);
  EXPECT_EQ(observed, expected);
  EXPECT_EQ(run.table("gps.csv").at(0).at("satellites"), expected.size());
}

TEST(Orbit, ASatelliteBehindTheEarthLeavesNoSamples) {
  const auto samples = [](std::string_view satellites, double height_m) {
    return GpsRun(
               fmt::format(
                   R"("duration_s": 0.01, "origin": {{"lat_deg": 39.96, "lon_deg": 116.31, "height_m": {}}},
        "sky": {{"elevation_mask_deg": -90, "satellites": [{}]}}, "channels": [{{"noise": false, "format": "ci16"}}])",
                   height_m, satellites))
        .text("ch0.sigmf-data");
  };
  const auto is_silent = [](const std::string& bytes) { return bytes.find_first_not_of('\0') == bytes.npos; };
  EXPECT_TRUE(is_silent(samples(R"("G09")", 50)));  // 14 degrees below the horizontal
  EXPECT_FALSE(is_silent(samples(R"("G09")", 550e3)));
}

}  // namespace
}  // namespace navforge::testing
