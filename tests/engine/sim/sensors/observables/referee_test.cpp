#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "../gps/gps_run.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/core/time/calendar.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

struct RtklibFix {
  double t_s;
  bool ambiguities_fixed;
  double error_m;
  double error_mps;
};

constexpr std::string_view kOneFrequency = "pos1-ionoopt=brdc pos1-frequency=1";
constexpr std::string_view kTwoFrequencies = "pos1-ionoopt=dual-freq pos1-frequency=2";

// RTKLIB's solutions for the front antenna, against the truth. Its single-point troposphere maps by
// 1 / sin(elevation), which is 0.5 m too long at the mask, so the runs for single points have none.
std::vector<RtklibFix> rtklib_fixes(const GpsRun& run, const std::string& arguments,
                                    std::string_view settings = kOneFrequency) {
  const std::string command =
      fmt::format(R"(printf '%s\n' pos1-tropopt={} pos1-elmask=10 ant2-postype=rinexhead out-timeform=tow \
          out-outvel=on {} >rtk.conf && rnx2rtkp -k rtk.conf -e )",
                  run.stage().sky->has_troposphere() ? "saas" : "off", settings);
  std::vector<RtklibFix> fixes;
  for (const std::string& line : split(run.output_of(command + arguments), '\n')) {
    if (line.starts_with('%')) continue;
    std::istringstream stream(line);
    const std::vector<double> values(std::istream_iterator<double>(stream), {});
    const GpsTime time = GpsTime::from_week(std::llround(values.at(0)), ns_from_seconds(values.at(1)));
    const double t_s = seconds_from_ns(time - run.stage().start);
    const Eigen::Vector3d truth_mps =
        (run.antenna_ecef_m(0, t_s + 1e-3) - run.antenna_ecef_m(0, t_s - 1e-3)) / 2e-3;
    fixes.push_back({t_s, values.at(5) == 1,
                     (Eigen::Vector3d(&values[2]) - run.antenna_ecef_m(0, t_s)).norm(),
                     (Eigen::Vector3d(values.at(15), values.at(16), values.at(17)) - truth_mps).norm()});
  }
  return fixes;
}

TEST(Rtklib, SinglePointReturnsThePositionAndVelocity) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  const GpsRun run(kTownDrive + R"("sky": {"troposphere": false}, "observables": {"noise": false})");
  const std::vector<RtklibFix> fixes = rtklib_fixes(run, "-p 0 front.obs sky.nav");
  ASSERT_EQ(fixes.size(), 120U);
  const double worst_m = std::ranges::max(fixes, {}, &RtklibFix::error_m).error_m;
  const double worst_mps = std::ranges::max(fixes, {}, &RtklibFix::error_mps).error_mps;
  fmt::print("at worst {:.4f} m and {:.4f} m/s\n", worst_m, worst_mps);
  EXPECT_LT(worst_m, 0.01);
  EXPECT_LT(worst_mps, 0.02);
}

// From where BeiDou's GEOs and QZSS are in view. QZSS's four give a fix only at some times of day.
std::string drive_in_asia(std::string_view signals, std::string_view sky) {
  return fmt::format(R"("origin": {{"lat_deg": 25, "lon_deg": 121.5, "height_m": 30}},
      "trajectory": {{"speed_mps": 15, "segments": [{{"duration_s": 60, "turn_deg": 90}}]}},
      "antennas": [{{"name": "front"}}], "sky": {{"troposphere": false, {}}},
      "observables": {{"noise": false, "signals": [{}]}})",
                     sky, signals);
}

void expect_single_point(std::string_view signals, std::string_view letters, std::string_view sky,
                         std::string_view settings = kOneFrequency, double most_m = 0.01) {
  const GpsRun run(R"("start_gps_time": "2023-03-12T00:47:00",)" + drive_in_asia(signals, sky));
  const std::vector<RtklibFix> fixes =
      rtklib_fixes(run, fmt::format("-p 0 -sys {} front.obs sky.nav", letters), settings);
  ASSERT_EQ(fixes.size(), 60U) << signals;
  const double worst_m = std::ranges::max(fixes, {}, &RtklibFix::error_m).error_m;
  const double worst_mps = std::ranges::max(fixes, {}, &RtklibFix::error_mps).error_mps;
  fmt::print("{} as {}: at worst {:.4f} m and {:.4f} m/s\n", signals, letters, worst_m, worst_mps);
  EXPECT_LT(worst_m, most_m) << signals;
  EXPECT_LT(worst_mps, 0.02) << signals;
}

void expect_each_system_alone(const std::string& sky) {
  expect_single_point(R"("galileo_e1")", "E", sky);
  expect_single_point(R"("beidou_b1i", "beidou_b2i", "beidou_b3i")", "C", sky);
  expect_single_point(R"("glonass_g1", "glonass_g2")", "R", sky);
  expect_single_point(R"("qzss_l1ca")", "J", sky);
  // BeiDou's GEOs alone leave the latitude open, so two inclined satellites help.
  expect_single_point(R"("beidou_b1i")", "C",
                      sky + R"(, "satellites": ["C02", "C03", "C04", "C08", "C09", "C59", "C60"])");
}

TEST(Rtklib, SinglePointOnEachNominalSystemAlone) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  expect_each_system_alone(R"("elevation_mask_deg": 5)");
}

// The key for a copy of a RINEX 4 file without its modern records, whose inter-signal corrections RTKLIB
// cannot apply.
std::string legacy_sky(const std::filesystem::path& nav, const TempFolder& folder) {
  const std::filesystem::path copy = folder.path() / "legacy.rnx";
  TextFile file(nav);
  std::ofstream out(copy);
  bool is_modern = false;
  while (const std::optional<std::string_view> line = file.next_line()) {
    if (line->starts_with('>'))
      is_modern = line->starts_with("> EPH") && line->find(" CN") != std::string::npos;
    if (!is_modern) out << *line << '\n';
  }
  return fmt::format(R"("ephemeris": "{}")", copy.string());
}

TEST(Rtklib, SinglePointOnEachRealSystemAlone) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  const auto nav = data_path("nav/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz");
  SKIP_WITHOUT_FILE(nav);
  expect_each_system_alone(legacy_sky(nav, TempFolder()));
}

TEST(Rtklib, SinglePointOnAllSystemsTogether) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  expect_single_point(kEverySignal, "G,R,E,J,C",
                      R"("time_offsets_ns": {"galileo": 20, "beidou": -50, "glonass": 300})");
}

// The ionosphere-free combination needs no model, so it checks each band's ionosphere and group delay.
void expect_two_frequencies(const std::string& sky) {
  // L2C's delay is rounded to CNAV's steps of 9 mm, which RINEX 3 does not tell of.
  expect_single_point(R"("gps_l1ca", "gps_l2c")", "G", sky, kTwoFrequencies, 0.03);
  expect_single_point(R"("galileo_e1", "galileo_e5b")", "E", sky, kTwoFrequencies);
  expect_single_point(R"("beidou_b1i", "beidou_b2i")", "C", sky, kTwoFrequencies);
  // This RTKLIB leaves GLONASS's delay between the bands out of the combination.
  expect_single_point(R"("glonass_g1", "glonass_g2")", "R", sky + R"(, "group_delays": false)",
                      kTwoFrequencies);
}

TEST(Rtklib, TwoFrequenciesRemoveTheIonosphereAndGroupDelays) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  expect_two_frequencies(R"("ionosphere": true)");
}

TEST(Rtklib, TwoFrequenciesUnderARealSky) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  const auto nav = data_path("nav/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz");
  SKIP_WITHOUT_FILE(nav);
  expect_two_frequencies(legacy_sky(nav, TempFolder()));
}

void expect_rtk_fix(const std::string& keys) {
  const std::vector<RtklibFix> fixes =
      rtklib_fixes(GpsRun(kTownDrive + keys), "-p 2 front.obs base.obs sky.nav");
  ASSERT_EQ(fixes.size(), 120U);
  std::vector<double> errors_m;
  for (const RtklibFix& fix : fixes) {
    if (fix.ambiguities_fixed) errors_m.push_back(fix.error_m);
  }
  ASSERT_GE(errors_m.size(), 108U);
  fmt::print("{} of 120 fixed, {:.4f} m RMS, at worst {:.4f} m\n", errors_m.size(),
             root_mean_square(errors_m), std::ranges::max(errors_m));
  EXPECT_LT(std::ranges::max(errors_m), 0.02);
}

TEST(Rtklib, FixesAmbiguitiesBetweenBaseAndMovingRover) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  expect_rtk_fix(R"("observables": {"base": {"offset_enu_m": [-400, 300, 10]}})");
}

TEST(Rtklib, FixesThroughFlaggedSlips) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  expect_rtk_fix(R"("observables": {"base": {}, "cycle_slips": {"per_hour": 30}})");
}

TEST(Rtklib, FixesUnderARealSkyThroughAnEphemerisChange) {
  SKIP_WITHOUT_PROGRAM("rnx2rtkp", "rtklib");
  const auto nav = data_path("nav/rinex2/brdc0010.22n");
  SKIP_WITHOUT_FILE(nav);
  expect_rtk_fix(fmt::format(R"("start_gps_time": "2022-01-01T02:59:20", "sky": {{"ephemeris": "{}"}},
      "observables": {{"base": {{}}}})",
                             nav.string()));
}

// gpsdecode reports an epoch when it ends, and cannot tell where the first one does.
void expect_gpsdecode_agrees(const GpsRun& run) {
  std::map<GpsTime, nlohmann::json> reports;
  nlohmann::json sky;
  for (const std::string& line : split(run.output_of("gpsdecode <gps.nmea"), '\n')) {
    const nlohmann::json report = nlohmann::json::parse(line);
    if (report["class"] == "SKY") sky = report;
    if (report["class"] != "TPV" || !report.contains("time") || report["mode"] < 2) continue;
    reports[LeapTable().gps_time(parse_calendar(report["time"].get<std::string>()).value())] = report;
  }
  const auto rows = run.table("gps.csv");
  ASSERT_EQ(rows.size(), 40U);
  EXPECT_LE(reports.size(), rows.size());
  for (const auto& row : std::span(rows).subspan(1)) {
    const nlohmann::json& report = reports[run.stage().start + ns_from_seconds(row.at("t_s"))];
    ASSERT_TRUE(report.contains("track")) << row.at("t_s") << " s: " << report;
    EXPECT_EQ(report["mode"], 3);
    EXPECT_NEAR(report["lat"], row.at("lat_deg"), 1e-8);
    EXPECT_NEAR(report["lon"], row.at("lon_deg"), 1e-8);
    EXPECT_NEAR(report["altHAE"], row.at("height_m"), 1e-3);
    EXPECT_NEAR(report["altMSL"], row.at("height_m") + 21.32, 1e-3);
    const double track_rad = report["track"].get<double>() * kRadPerDeg;
    EXPECT_NEAR(report["speed"].get<double>() * std::sin(track_rad), row.at("v_east_mps"), 3e-3);
    EXPECT_NEAR(report["speed"].get<double>() * std::cos(track_rad), row.at("v_north_mps"), 3e-3);
  }
  EXPECT_EQ(sky["uSat"], std::min(12.0, rows.back().at("satellites")));
  EXPECT_NEAR(sky["hdop"], rows.back().at("hdop"), 0.051);
}

TEST(Gpsdecode, ReturnsOurPositionsAndTimesInEveryHemisphere) {
  SKIP_WITHOUT_PROGRAM("gpsdecode", "gpsd-clients");
  for (const auto& [lat_deg, lon_deg] :
       {std::pair(48.98, 8.39), {-33.45, -70.66}, {-0.0003, -0.0003}, {64.0, 179.9995}}) {
    expect_gpsdecode_agrees(GpsRun(fmt::format(R"("start_utc": "2022-12-31T23:59:55",
        "origin": {{"lat_deg": {}, "lon_deg": {}, "height_m": 50, "heading_deg": 20}},
        "trajectory": {{"speed_mps": 15, "segments": [{{"duration_s": 10, "turn_deg": 60}}]}},
        "gps": {{"rate_hz": 5, "geoid_separation_m": -21.32, "outages": [{{"from_s": 6, "to_s": 8}}]}})",
                                               lat_deg, lon_deg)));
  }
}

TEST(Gpsdecode, ReadsAFixFromEverySystem) {
  SKIP_WITHOUT_PROGRAM("gpsdecode", "gpsd-clients");
  const std::string keys = fmt::format(R"("duration_s": 5, "gps": {{"rate_hz": 1, "signals": [{}]}},
      "origin": {{"lat_deg": 25, "lon_deg": 121.5}}, "sky": {{"elevation_mask_deg": 35}})",
                                       kEverySignal);
  const GpsRun run(keys);
  nlohmann::json sky, fix;
  for (const std::string& line : split(run.output_of("gpsdecode <gps.nmea"), '\n')) {
    const nlohmann::json report = nlohmann::json::parse(line);
    if (report["class"] == "SKY") sky = report;
    if (report["class"] == "TPV") fix = report;
  }
  EXPECT_EQ(fix["mode"], 3);
  EXPECT_NEAR(fix["lat"], run.table("gps.csv").back().at("lat_deg"), 1e-8);
  std::vector<std::string> decoded, sent;
  for (const nlohmann::json& seen : sky["satellites"]) {
    constexpr std::string_view kLetters = "GSECIJR";  // by gpsd's gnssid
    decoded.push_back(fmt::format("{}{:02}", kLetters.at(seen["gnssid"]), seen["svid"].get<int>()));
  }
  const GpsFix last = fixes_of(scenario_of(keys), 1, 4)[0];
  for (const SatelliteInView& seen : last.view.satellites()) {
    // gpsd 3.22 passes over $GQGSV, and takes numbers from 33 up for SBAS whatever the talker.
    if (seen.satellite.system != System::kQzss && seen.satellite.prn <= 32)
      sent.push_back(to_string(seen.satellite));
  }
  EXPECT_GT(sent.size(), 20U);
  EXPECT_THAT(decoded, ::testing::IsSupersetOf(sent));
}

TEST(RealStation, WrittenPseudorangesMatchItsOwn) {
  const auto folder = data_path("nav/sky_2020-177_ESBC");
  SKIP_WITHOUT_FILE(folder);
  const Geodetic marker = geodetic_from_ecef({3582105.2910, 532589.7313, 5232754.8054});  // from its header
  const std::vector<RinexEpoch> real =
      rinex_epochs(read_bytes(folder / "ESBC00DNK_R_20201770200_01H_30S_MO.rnx"));
  for (const bool noise : {false, true}) {
    const GpsRun run(
        fmt::format(R"("start_gps_time": "2020-06-25T02:00:00", "duration_s": 3600, "truth": {{"rate_hz": 1}},
        "origin": {{"lat_deg": {}, "lon_deg": {}, "height_m": {}}}, "antennas": [{{"position_m": [0, 0, 0.216]}}],
        "sky": {{"ephemeris": "{}", "elevation_mask_deg": 15}}, "observables": {{"rate_hz": 0.1, "noise": {}}})",
                    marker.lat_deg, marker.lon_deg, marker.height_m,
                    (folder / "ESBC00DNK_R_20201770000_01D_MN.rnx.gz").string(), noise));
    const std::vector<RinexEpoch> ours = rinex_epochs(run.text("antenna.obs"));
    std::vector<double> all_m;
    for (size_t i = 0; i < real.size(); ++i) {
      const RinexEpoch& epoch = ours.at(3 * i);
      ASSERT_EQ(epoch.time, real[i].time);
      std::vector<double> residuals_m;
      residuals_m.reserve(epoch.satellites.size());
      for (const auto& [name, values] : epoch.satellites) {
        residuals_m.push_back(real[i].satellites.at(name).code_m - values.code_m);
      }
      const double clock_m =
          std::reduce(residuals_m.begin(), residuals_m.end()) / static_cast<double>(residuals_m.size());
      for (const double residual_m : residuals_m) all_m.push_back(residual_m - clock_m);
    }
    fmt::print("noise {}: {} pseudoranges, {:.2f} m RMS\n", noise, all_m.size(), root_mean_square(all_m));
    EXPECT_GT(all_m.size(), 600U);
    EXPECT_LT(root_mean_square(all_m), 1.5);
  }
}

}  // namespace
}  // namespace navforge::testing
