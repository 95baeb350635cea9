#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/io/map/footprints.hpp"
#include "navforge/engine/runtime/folder/run_folder.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"
#include "street.hpp"

namespace navforge::testing {
namespace {

using namespace io;
using namespace runtime;
using namespace sim;

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

// At the equator 0.0001 degrees is 11.132 m east and 11.057 m north.
const std::string kSquare =
    "[[0.0001, -0.0001], [0.0002, -0.0001], [0.0002, 0.0001], [0.0001, 0.0001], [0.0001, -0.0001]]";

std::string feature(const std::string& properties, const std::string& ring = kSquare) {
  return fmt::format(
      R"({{"type": "Feature", "properties": {}, "geometry": {{"type": "Polygon", "coordinates": [{}]}}}})",
      properties, ring);
}

class GeoJsonFile : public ::testing::Test {
 protected:
  std::filesystem::path saved(const std::string& text) const {
    write_file(folder_.path() / "town.geojson", text);
    return folder_.path() / "town.geojson";
  }
  Scenario scenario_with(const std::string& text, double lon_deg = 0) const {
    return street(fmt::format(R"("origin": {{"lat_deg": 0, "lon_deg": {}, "height_m": 0}},
        "surroundings": {{"buildings": [{{"file": "{}"}}]}})",
                              lon_deg, saved(text).string()));
  }

 private:
  TempFolder folder_;
};

TEST_F(GeoJsonFile, StandsOnTheRoadWhereItsDegreesSay) {
  const Scenario scenario =
      scenario_with(fmt::format(R"({{"type": "FeatureCollection", "features": [{}, {{"geometry": null}}]}})",
                                feature(R"({"height": 20})")));
  const Town& town = scenario.stage.surroundings->town;
  EXPECT_TRUE(town.contains({11.14, 11.05, 19.67}));
  EXPECT_FALSE(town.contains({11.12, 11.05, 19.67}));
  EXPECT_FALSE(town.contains({11.14, 11.07, 19.67}));
  EXPECT_FALSE(town.contains({11.14, 11.05, 19.69}));  // the road is a wheel's radius below the origin
}

TEST_F(GeoJsonFile, GivesHeightsAsMapsWriteThem) {
  const std::pair<const char*, double> cases[] = {{R"({"height": "12.5"})", 12.5},
                                                  {R"({"height": "12 m"})", 12},
                                                  {R"({"height": "50'"})", 15.24},
                                                  {R"({"height": "50 ft"})", 15.24},
                                                  {R"({"building:levels": "4"})", 12},
                                                  {R"({"height": -1})", 7},
                                                  {"null", 7}};
  for (const auto& [properties, height_m] : cases)
    EXPECT_DOUBLE_EQ(read_footprints(saved(feature(properties)), {.default_m = 7}).at(0).height_m, height_m)
        << properties;

  const std::string parts = fmt::format(
      R"({{"properties": {{"H": 9}}, "geometry": {{"type": "MultiPolygon", "coordinates": [[{0}, {0}], [{0}]]}}}})",
      kSquare);
  const std::vector<Footprint> footprints = read_footprints(saved(parts), {.property = "H"});
  ASSERT_EQ(footprints.size(), 2);
  EXPECT_EQ(footprints[0].rings.size(), 2);
  EXPECT_EQ(footprints[1].height_m, 9);
}

TEST_F(GeoJsonFile, RaisesWhatMapsRaise) {
  const std::tuple<const char*, double, double> cases[] = {
      {R"({"height": "24", "min_height": "20"})", 20, 24},
      {R"({"height": 24, "min_height": 0, "building:min_level": 2})", 0, 24},
      {R"({"building:levels": "5", "building:min_level": "4"})", 12, 15},
      {R"({"height": 24, "num_floors": 6, "min_floor": 5})", 20, 24},
      {R"({"tags": {"height": "3", "min_height": "20 ft"}})", 6.096, 9.096},
      {R"({"building": "roof", "height": 5, "min_height": null})", 4.5, 5}};
  for (const auto& [properties, min_height_m, height_m] : cases) {
    const Footprint footprint = read_footprints(saved(feature(properties)), {}).at(0);
    EXPECT_DOUBLE_EQ(footprint.min_height_m, min_height_m) << properties;
    EXPECT_DOUBLE_EQ(footprint.height_m, height_m) << properties;
  }
  const Scenario scenario = scenario_with(feature(std::get<0>(cases[0])));
  EXPECT_FALSE(scenario.stage.surroundings->town.contains({15, 0, 19.67}));
  EXPECT_TRUE(scenario.stage.surroundings->town.contains({15, 0, 19.69}));
}

TEST_F(GeoJsonFile, IsReadWithAFewFeaturesDamagedOrWithoutHeights) {
  const std::vector<Footprint> footprints =
      read_footprints(saved(fmt::format(R"({{"features": [{}, {}, {}, {}, {}]}})", feature("{}"),
                                        feature(R"({"height": 90})"), feature(R"({"height": 8})"),
                                        feature(R"({"height": 11})"), feature("{}", "[[0, 0], [1, 1]]"))),
                      {});
  ASSERT_EQ(footprints.size(), 4);
  EXPECT_EQ(footprints[0].height_m, 11);
}

TEST_F(GeoJsonFile, IsRefusedWithTheCause) {
  const std::string tall = R"({"height": 9})";
  const std::pair<std::string, const char*> cases[] = {
      {feature(R"({"height": "12,5"})"), R"(feature 1: its property "height" is "12,5")"},
      {feature(tall, "[[451000, 5400000], [451010, 5400000], [451010, 5400010]]"), "EPSG:4326"},
      {feature(tall, "[[0, 0], [1, 1], [0, 0]]"), "three corners"},
      {feature(tall, "[0, 0]"), "a list of rings"},
      {R"({"type": "Point", "coordinates": [0, 0]})", "no GeoJSON feature that is a Polygon"},
      {"{\n\"type\": }", "line 2"}};
  for (const auto& wrong : cases)
    EXPECT_THAT(input_error_of([&] { scenario_with(wrong.first); }), HasSubstr(wrong.second));
  EXPECT_THAT(input_error_of([&] { scenario_with(feature(tall), 180); }), HasSubstr("within 100 km"));
}

TEST(Keys, AreRefusedWithWhatIsAllowed) {
  const std::pair<const char*, const char*> cases[] = {
      {R"(/antennas/0/pattern={"elevation_deg": [0, 90], "gain_db": [-5, 3]})", "at most 0"},
      {R"(/antennas/0/pattern={"elevation_deg": [90, 0], "gain_db": [0, -5]})",
       "greater than the one before"},
      {R"(/antennas/0/pattern={"elevation_deg": [0, 90], "gain_db": [0]})", "each of the 2 elevations"},
      {"/antennas/0/pattern=pach", R"(did you mean "patch")"},
      {R"(/surroundings/masks/0/skyline_deg=[[90, 5], [10, 5]])", "azimuths in order"},
      {R"(/surroundings/echoes/0={"delay_m": 5, "satellites": ["G32"]})", "satellites of the sky"},
      {R"(/surroundings/echoes/0={"delay_m": 5, "from_s": 2, "to_s": 1})", "later than from_s"},
      {R"(/surroundings/echoes=[{"delay_m": 1}, {"delay_m": 2}, {"delay_m": 3}, {"delay_m": 4}, {"delay_m": 5}])",
       "more than 4 at once"},
      {"/surroundings/tunnels=[{}]", "or else from_s and to_s"},
      {"/surroundings/tunnels/0/path_m=[[0, 0], [0, 0]]", "unlike the one before"},
      {"/surroundings/buildings/0/position_m=[1, 2, 3]", "[east, north]"},
      {R"(/surroundings/buildings/0={"position_m": [9, 9], "size_m": [5, 5, 5], "min_height_m": 5})",
       "less than the height"},
      {"/gps/tracking/correlator_spacing_chips=2", "from 0.01 to 1"}};
  for (const auto& wrong : cases)
    EXPECT_THAT(input_error_of([&] { street(R"("seed": 0)", {wrong.first}); }), HasSubstr(wrong.second));
}

TEST(SatellitesCsv, GainsColumnsForTheRays) {
  const Scenario scenario = lone_satellite(
      half_amplitude_echo(1, 90, R"(, "blocks_direct": true, "doppler_hz": 2)"), {"/sky/cn0_dbhz=45"});
  const TempFolder folder;
  Simulation simulation(scenario, {.to_ns = 1'000'000});
  run_into_folder(simulation, *claim_run_folder(scenario, folder.path(), false));
  EXPECT_THAT(
      read_bytes(folder.path() / "satellites.csv"),
      ContainsRegex(
          ",cn0_dbhz,direct_cn0_dbhz,echoes,echo_delay_m,echo_lag_cycles,echo_doppler_hz,echo_cn0_dbhz,"
          "diffracted_cn0_dbhz\n"
          ".*,45.00,,1,293.0523,1540.25000,2.0000,38.98,\n"));
}

}  // namespace
}  // namespace navforge::testing
