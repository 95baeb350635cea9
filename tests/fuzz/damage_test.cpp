#include <gtest/gtest.h>

#include <random>

#include "navforge/tests/support/files.hpp"
#include "parsers.hpp"

namespace navforge::testing {
namespace {

using namespace sim;

std::string damaged(std::string text, std::mt19937& random) {
  constexpr std::string_view kWords[] = {"",   "\n", ",", "-", "9", "1e308", "nan", "99999999999999999999",
                                         "\"", " "};
  for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
    const size_t at = random() % text.size();
    const size_t length = random() % 4;
    text.replace(at, length, kWords[random() % std::size(kWords)]);
  }
  return text;
}

// The quick relative of tools/scripts/fuzz.sh. Any other exception fails the test.
void expect_to_read_or_refuse(std::string_view parser, const std::filesystem::path& sample,
                              size_t bytes = 6000) {
  SKIP_WITHOUT_FILE(sample);
  const std::string text(TextFile(sample).text().substr(0, bytes));
  const TempFolder folder;
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::filesystem::path path =
        folder.write("input", damaged(text.substr(0, text.rfind('\n')), random));
    EXPECT_NO_THROW(input_error_of([&] { parse_as(parser, path); })) << "trial " << trial;
  }
}

TEST(Damage, Scenario) { expect_to_read_or_refuse("scenario", source_path("examples/drive.json")); }
TEST(Damage, Rinex) { expect_to_read_or_refuse("rinex", data_path("nav/rinex3/ublox_rover.nav")); }
TEST(Damage, Almanac) { expect_to_read_or_refuse("almanac", data_path("nav/almanac/current.al3")); }
TEST(Damage, Sp3) { expect_to_read_or_refuse("sp3", data_path("nav/orbit_2010-182/igs15904.sp3")); }
TEST(Damage, Clocks) {
  expect_to_read_or_refuse(
      "clk", data_path("nav/sky_2020-177_ESBC/GRG0MGXFIN_20201770000_01D_30S_CLK.CLK.gz"), 40'000);
}
TEST(Damage, Observations) {
  expect_to_read_or_refuse("obs", data_path("town/tsim_sha_tsui/COM3_190428_124409.obs.gz"), 20'000);
}
TEST(Damage, Ionex) {
  expect_to_read_or_refuse("ionex", data_path("nav/sky_2016-158_Berlin/casg1580.16i.gz"), 200'000);
}
TEST(Damage, Antex) {
  expect_to_read_or_refuse("antex", data_path("nav/sky_2020-177_ESBC/igs20_wettzell_trim.atx.gz"), 100'000);
}
TEST(Damage, Nmea) { expect_to_read_or_refuse("nmea", data_path("trajectories/nmea/triumphv3.txt")); }
TEST(Damage, Table) { expect_to_read_or_refuse("tables", data_path("trajectories/comma2k19/pose.csv")); }
TEST(Damage, Pos) {
  expect_to_read_or_refuse("tables", data_path("trajectories/rtklib_pos/demo5_b34f_f.pos"));
}
TEST(Damage, Gpx) {
  expect_to_read_or_refuse("tables", data_path("trajectories/gpx/around-visnjan-with-car.gpx"));
}
TEST(Damage, Times) {
  expect_to_read_or_refuse("times",
                           data_path("trajectories/kitti_oxts/2011_09_26_drive_0005_oxts/timestamps.txt"));
}
TEST(Damage, KmlBuildings) {
  expect_to_read_or_refuse("kml", data_path("town/tsim_sha_tsui/buildings.kml"), 1'000'000);
}
TEST(Damage, OpenStreetMap) {
  const TempFolder folder;
  expect_to_read_or_refuse("osm", folder.write("a", R"(<osm version="0.6">
<node id="1" lat="1.001" lon="2"/><node id="2" lat="1" lon="2.001"/><node id="3" lat="1" lon="2"/>
<way id="4"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="building" v="roof"/></way>
<relation id="5"><member type="way" ref="4" role="outer"/><tag k="type" v="multipolygon"/>
<tag k="building" v="yes"/><tag k="height" v="12 m"/></relation>
</osm>
)"));
}
TEST(Damage, Mesh) {
  const TempFolder folder;
  expect_to_read_or_refuse(
      "obj",
      folder.write("a",
                   "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 1 0\nv 0 2 0.5\nf 1/1 2/2 3/3 4/4 5/5\nf -1 -2 -3 -4\n"));
}
TEST(Damage, Camchain) {
  const TempFolder folder;
  expect_to_read_or_refuse("camchain", folder.write("a", R"(cam0: {intrinsics: [400, 400, 320, 240]}
cam1:
  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: pinhole
  intrinsics: [400, 400, 320, 240]
  distortion_model: radtan
  distortion_coeffs: [-0.2, 0.05, 0, 0]
  resolution: [640, 480]
)"));
}
TEST(Damage, Carmen) { expect_to_read_or_refuse("carmen", data_path("maps/carmen/intel.log.gz")); }

}  // namespace
}  // namespace navforge::testing
