#include <gmock/gmock.h>

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "sky_fixtures.hpp"

namespace navforge::testing::modern_sky {
namespace {

using ::testing::HasSubstr;

constexpr const char* kMergedFile = "rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz";

std::string senders(const Sky& sky, std::string_view name) {
  std::vector<SatelliteId> found;
  std::ranges::copy_if(sky.satellites(), std::back_inserter(found),
                       [&](SatelliteId satellite) { return sky.sends(signal_named(name), satellite); });
  return describe_satellites(found, signal_named(name).system);
}

// The numbers are those of the file's first records of these satellites.
TEST(ModernSky, ARinex4FileGivesGroupDelaysAndSenders) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  const GpsTime time = gps_time("2023-03-12T00:20:00");
  const auto sky =
      load_sky_for(signal_table(), fmt::format(R"("ephemeris": "{}")", kMergedFile), data_path("nav"), time)
          .sky;
  const auto delay_ns = [&](std::string_view name, int prn) {
    return 1e9 * sky->flight({signal_named(name).system, prn}, time).mixed(signal_named(name).group_delay_s);
  };
  EXPECT_NEAR(delay_ns("gps_l1ca", 4), -4.6566 + 0.2037, 1e-3);
  EXPECT_NEAR(delay_ns("gps_l2c", 4), -4.6566 - 3.3178, 1e-3);
  EXPECT_NEAR(delay_ns("gps_l5", 4), -4.6566 + 1.3970, 1e-3);
  EXPECT_NEAR(delay_ns("qzss_l1c", 2), 0.1746, 1e-3);
  EXPECT_NEAR(delay_ns("beidou_b1c", 20), 19.6160, 1e-3);
  EXPECT_NEAR(delay_ns("beidou_b2a", 20), -6.9267, 1e-3);
  EXPECT_NEAR(delay_ns("navic_l5", 2), -1.8626 * 4.4870, 1e-3);
  // In March 2023, block IIR sent neither, and block IIR-M only L2C.
  EXPECT_EQ(senders(*sky, "gps_l2c"), "G01, G03 to G12, G14 to G15, G17 to G18, G23 to G32");
  EXPECT_EQ(senders(*sky, "gps_l5"), "G01, G03 to G04, G06, G08 to G11, G14, G18, G23 to G28, G30, G32");
  EXPECT_EQ(senders(*sky, "navic_l5"), "I02 to I03, I06, I09");
  const Eigen::Vector3d gsat10_m = sky->flight({System::kSbas, 28}, time).state_at(time).ecef_m;
  EXPECT_NEAR(geodetic_from_ecef(gsat10_m).lon_deg, 83, 0.1);
}

// This log has no D1 record, so the rates of A and delta n must be fitted away.
TEST(ModernSky, BcnavRecordsAloneMakeASky) {
  const std::filesystem::path path = data_path("bits/233h_rnx.nav.gz");
  SKIP_WITHOUT_FILE(path);
  TextFile file(path);
  io::NavigationData data;
  io::read_rinex_nav(file, {System::kBeidou}, data);
  const std::vector<Ephemeris> fitted = screen_records(data.records).ephemerides;
  EXPECT_EQ(fitted.size(), 21U);
  double worst_m = 0;
  for (const NavigationRecord& record : data.records) {
    const Ephemeris& given = record.ephemeris;
    const auto found = std::ranges::find_if(
        fitted, [&](const Ephemeris& p) { return p.satellite == given.satellite && p.toe == given.toe; });
    ASSERT_NE(found, fitted.end());
    EXPECT_EQ(std::ranges::count(found->as<BeidouTerms>().known_delays_s, std::optional<double>()), 0);
    for (double later_s = -3600; later_s <= 3600; later_s += 450)
      worst_m = std::max(
          worst_m,
          (state_at(*found, given.toe, later_s).ecef_m - state_at(given, given.toe, later_s).ecef_m).norm());
  }
  fmt::print("At worst {:.3f} m\n", worst_m);
  EXPECT_LT(worst_m, 1.5);  // the rate of A alone moves C39 by 130 m
}

// B-CNAV and D1 describe one satellite, each with errors of its own.
TEST(ModernSky, TheRatesOfBcnavBringItsOrbitToThatOfD1) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  TextFile file(data_path("nav") / kMergedFile);
  io::NavigationData data;
  io::read_rinex_nav(file, {System::kBeidou}, data);
  std::map<std::pair<SatelliteId, GpsTime>, Ephemeris> legacy;
  for (const NavigationRecord& record : data.records) {
    if (!record.is_modern()) legacy[{record.ephemeris.satellite, record.ephemeris.toe}] = record.ephemeris;
  }
  std::vector<double> misses_m;
  for (const NavigationRecord& record : data.records) {
    const Ephemeris& p = record.ephemeris;
    if (record.is_modern() && legacy.contains({p.satellite, p.toe}))
      misses_m.push_back(
          (state_at(p, p.toe, 3000).ecef_m - state_at(legacy.at({p.satellite, p.toe}), p.toe, 3000).ecef_m)
              .norm());
  }
  ASSERT_GT(misses_m.size(), 1000U);
  std::ranges::sort(misses_m);
  EXPECT_LT(misses_m[misses_m.size() * 95 / 100], 0.5);
}

TEST(ModernSky, SignalsHaveTheirIcdsPowersUnlessAKeySetsThem) {
  const auto above_l1ca_db = [](std::string_view keys, std::string_view name) {
    const LoadedSky loaded = load_sky(keys);
    const auto cn0_dbhz = [&](std::string_view of) {
      return receive(*loaded.sky, signal_named(of), {System::kGps, 5}, loaded.start,
                     ecef_from_geodetic({40, 116, 0}))
          .cn0_dbhz;
    };
    return cn0_dbhz(name) - cn0_dbhz("gps_l1ca");
  };
  EXPECT_NEAR(above_l1ca_db("", "gps_l1c"), -157 + 158.5, 1e-9);
  EXPECT_NEAR(above_l1ca_db("", "gps_l2c"), -160 + 158.5, 1e-9);
  EXPECT_NEAR(above_l1ca_db("", "gps_l5"), -157.9 + 3 + 158.5, 1e-9);
  EXPECT_EQ(above_l1ca_db(R"("cn0_dbhz": 44)", "gps_l5"), 0);
  EXPECT_EQ(above_l1ca_db(R"("cn0_dbhz": 44, "signals": [{"signal": "gps_l5", "power_db": -3}])", "gps_l5"),
            -3);
}

TEST(ModernSky, AScenarioListsASignalsSenders) {
  const auto sky = load_sky(R"("signals": [{"signal": "gps_l1c", "satellites": ["G04", "G18"]}])").sky;
  EXPECT_EQ(senders(*sky, "gps_l1c"), "G04, G18");
  EXPECT_EQ(senders(*sky, "gps_l5"), "G01 to G31");
  const auto error_of = [](std::string_view entries) {
    return input_error_of([&] { load_sky(fmt::format(R"("signals": [{}])", entries)); });
  };
  EXPECT_THAT(error_of(R"({"signal": "gps_l5", "satellites": ["E01"]})"), HasSubstr("satellites of GPS"));
  EXPECT_THAT(error_of(R"({"signal": "gps_l5", "satellites": ["G32"]})"), HasSubstr("G01 to G31"));
  EXPECT_THAT(error_of(R"({"signal": "gps_l5"}, {"signal": "gps_l5"})"), HasSubstr("earlier entry"));
}

}  // namespace
}  // namespace navforge::testing::modern_sky
