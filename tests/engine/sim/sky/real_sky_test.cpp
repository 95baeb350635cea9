#include <map>
#include <numeric>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "sky_fixtures.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

using ::testing::HasSubstr;

constexpr std::string_view kEsbcNav = "sky_2020-177_ESBC/ESBC00DNK_R_20201770000_01D_MN.rnx.gz";
constexpr std::string_view kMergedNav = "rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz";

double number_at(std::string_view line, size_t first, size_t width) {
  return parse_number(line.substr(first, width)).value();
}

GpsTime epoch_at(std::string_view line, size_t first) {
  const auto field = [&](size_t offset, size_t width) {
    return static_cast<int>(number_at(line, first + offset, width));
  };
  return gps_time_from_gps_calendar(
      {field(0, 4), field(5, 2), field(8, 2), field(11, 2), field(14, 2), field(17, 2) * kNsPerSecond});
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / values.size();
}

double rms_of(const std::vector<double>& values) {
  if (values.empty()) return 0;
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / values.size());
}

struct OrbitErrors {
  std::vector<double> distances_m;
  std::vector<double> radial_m;
  std::vector<double> unhealthy_distances_m;
};

// Against each precise position for which the satellite is on the air.
OrbitErrors orbit_errors(const Sky& sky, const std::filesystem::path& sp3) {
  TextFile file(sp3);
  GpsTime time;
  OrbitErrors errors;
  while (const auto line = file.next_line()) {
    if (line->starts_with("* ")) time = epoch_at(*line, 3);
    if (!line->starts_with('P')) continue;
    const SatelliteId satellite = parse_satellite(line->substr(1, 3)).value();
    if (satellite.system != sky.satellites()[0].system) continue;
    const Flight flight = sky.flight(satellite, time);
    if (!flight.broadcast.on_air.contains(time)) continue;
    const Eigen::Vector3d precise_km(number_at(*line, 4, 14), number_at(*line, 18, 14),
                                     number_at(*line, 32, 14));
    const Eigen::Vector3d error_m = flight.state_at(time).ecef_m - 1e3 * precise_km;
    errors.distances_m.push_back(error_m.norm());
    errors.radial_m.push_back(error_m.dot(precise_km.normalized()));
    if (flight.broadcast.ephemeris.health != 0) errors.unhealthy_distances_m.push_back(error_m.norm());
  }
  return errors;
}

// The precise orbits are of the centre of mass, and the broadcast ones of the antenna: the radial mean.
TEST(RealSky, OrbitsMatchThePreciseOnes) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  for (const auto& [system, most_m] :
       {std::pair{System::kGps, 2.0}, {System::kGalileo, 2.0}, {System::kGlonass, 5.0}}) {
    const OrbitErrors errors =
        orbit_errors(*load_public_sky(system, kEsbcNav).sky,
                     data_path("nav/sky_2020-177_ESBC/GRG0MGXFIN_20201770000_01D_15M_ORB.SP3.gz"));
    fmt::print("{}: {} positions, {:.2f} m RMS, radial mean {:.2f} m; {} unhealthy, {:.2f} m RMS\n",
               facts_of(system).name, errors.distances_m.size(), rms_of(errors.distances_m),
               mean_of(errors.radial_m), errors.unhealthy_distances_m.size(),
               rms_of(errors.unhealthy_distances_m));
    EXPECT_GT(errors.distances_m.size(), system == System::kGps ? 1500U : 900U);
    EXPECT_LT(rms_of(errors.distances_m), most_m);
  }
}

TEST(RealSky, ARecordWithAnotherSatellitesOrbitIsSkipped) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  LoadedSky loaded;
  const std::string warnings = warnings_of([&] { loaded = load_public_sky("orbit_2010-182/brdc1820.10n"); });
  EXPECT_THAT(warnings, HasSubstr("line 937: skipped the record of G01 for 2010-07-01T06:00:00"));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 1);
  EXPECT_LT(
      std::ranges::max(orbit_errors(*loaded.sky, data_path("nav/orbit_2010-182/igs15904.sp3")).distances_m),
      100);
  const Broadcast unhealthy =
      loaded.sky->constellation().broadcast({System::kGps, 1}, gps_time("2010-07-01T06:00:00"));
  EXPECT_EQ(unhealthy.ephemeris.health, 63);
  EXPECT_TRUE(unhealthy.on_air.contains(gps_time("2010-07-01T06:00:00")));
}

using StationRanges = std::map<GpsTime, std::map<SatelliteId, double>>;

// A file's code for the signal's system: the first of its header's types that starts with `type`.
StationRanges station_ranges_m(std::string_view name, const Signal& signal, const std::string& type) {
  TextFile file(data_path(name));
  std::string types;
  char system = ' ';
  StationRanges observed_m;
  std::optional<GpsTime> epoch;
  while (const auto line = file.next_line()) {
    if (line->starts_with('>')) epoch = epoch_at(*line, 2);
    if (!line->starts_with(' '))
      system = line->empty() ? ' ' : line->front() == 'Q' ? 'J' : line->front();  // Spirent's letter for QZSS
    if (system != static_cast<char>(signal.system)) continue;
    if (line->find("OBS TYPES") != std::string_view::npos) types += line->substr(7, 52);
    const size_t column = 3 + 16 * (types.find(type) / 4);
    if (!epoch || line->size() < column + 14 || !parse_number(line->substr(column, 14))) continue;
    observed_m[*epoch][parse_satellite(system + std::string(line->substr(1, 2))).value()] =
        number_at(*line, column, 14);
  }
  return observed_m;
}

// Less one clock for each epoch.
std::vector<double> station_residuals_m(const Sky& sky, const Signal& signal, double mask_deg) {
  Geodetic place = geodetic_from_ecef({3582105.2910, 532589.7313, 5232754.8054});  // from the file's header
  place.height_m += 0.216;
  const Eigen::Vector3d antenna_m = ecef_from_geodetic(place);
  std::vector<double> all_m;
  for (const auto& [stamp, ranges_m] :
       station_ranges_m("nav/sky_2020-177_ESBC/ESBC00DNK_R_20201770200_01H_30S_MO.rnx", signal,
                        fmt::format("C{}", signal.rinex_code[0]))) {
    // The receiver's clock is in the time stamp as well as in the ranges, so solve for it twice.
    double clock_m = 0;
    std::vector<double> residuals_m;
    for (int round = 0; round < 2; ++round) {
      residuals_m.clear();
      for (const auto& [satellite, range_m] : ranges_m) {
        const GpsTime arrival = stamp - ns_from_seconds(clock_m / kSpeedOfLightMps);
        const Reception ours = receive(sky, signal, satellite, arrival, antenna_m);
        if (ours.elevation_deg > mask_deg) residuals_m.push_back(range_m - ours.pseudorange_m(antenna_m));
      }
      if (residuals_m.size() < 2) break;
      clock_m = mean_of(residuals_m);
    }
    if (residuals_m.size() < 2) continue;  // the clock would take all of one range
    for (const double residual_m : residuals_m) all_m.push_back(residual_m - clock_m);
  }
  return all_m;
}

TEST(RealSky, PseudorangesMatchARealStation) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  // The station observes these. There are never two of QZSS above Denmark.
  std::vector<Signal> observed;
  for (const char* name :
       {"gps_l1ca", "gps_l2c", "gps_l5", "galileo_e1", "galileo_e5a", "galileo_e5b", "galileo_e5",
        "beidou_b1i", "beidou_b2i", "beidou_b3i", "glonass_g1", "glonass_g2"})
    observed.push_back(signal_named(name));
  const auto sky =
      load_sky_for(observed, fmt::format(R"("ephemeris": "{}")", kEsbcNav), data_path("nav")).sky;
  const std::map<System, double> most_m = {
      {System::kGps, 1.5}, {System::kGalileo, 2}, {System::kBeidou, 3}, {System::kGlonass, 5}};
  for (const Signal& signal : observed) {
    const double mask_deg = signal.name == "beidou_b2i" ? 5 : 15;  // no two of its senders are higher
    const std::vector<double> residuals_m = station_residuals_m(*sky, signal, mask_deg);
    fmt::print("{}: {} pseudoranges, {:.2f} m RMS\n", signal.name, residuals_m.size(), rms_of(residuals_m));
    EXPECT_GT(residuals_m.size(), signal.name == "gps_l1ca" ? 600U : 200U) << signal.name;
    EXPECT_LT(rms_of(residuals_m), most_m.at(signal.system)) << signal.name;
  }
}

// The sizes of our pseudoranges' differences from those of Spirent's SimGEN, sorted. No clock is removed.
std::vector<double> spirent_differences_m(std::string_view name, const std::string& type, bool atmosphere) {
  const Signal& signal = signal_named(name);
  const std::map<System, const char*> files = {{System::kGps, "GN.23N"},
                                               {System::kGalileo, "EN.23L"},
                                               {System::kBeidou, "CN.23C"},
                                               {System::kQzss, "JN.23J"}};
  const auto sky =
      load_sky_for(
          {&signal, 1},
          fmt::format(R"("ephemeris": "Spirent_RINEX_{0}.gz", "ionosphere": {1}, "troposphere": {1})",
                      files.at(signal.system), atmosphere),
          data_path("spirent"), gps_time("2023-01-08T10:00:00"), 4 * 3600)
          .sky;
  const Eigen::Vector3d antenna_m = ecef_from_geodetic({30, 95, 0});
  std::vector<double> differences_m;
  for (const auto& [time, ranges_m] :
       station_ranges_m(atmosphere ? "spirent/air.obs.gz" : "spirent/vacuum.obs.gz", signal, type)) {
    for (const auto& [satellite, range_m] : ranges_m) {
      if (is_beidou_geo(satellite)) continue;  // its ranges of those do not follow from its own files
      differences_m.push_back(
          std::abs(range_m - receive(*sky, signal, satellite, time, antenna_m).pseudorange_m(antenna_m)));
    }
  }
  std::ranges::sort(differences_m);
  fmt::print("{}: {} pseudoranges, {:.4f} m at 95%, at worst {:.4f} m\n", name, differences_m.size(),
             differences_m.at(differences_m.size() * 95 / 100), differences_m.back());
  EXPECT_GT(differences_m.size(), signal.system == System::kQzss ? 150U : 300U);
  return differences_m;
}

// What is left is our rounding of the clock terms to the messages' bits. RINEX holds whole millimetres.
TEST(RealSky, PseudorangesMatchSpirentsInAVacuum) {
  SKIP_WITHOUT_FILE(data_path("spirent"));
  for (const auto& [name, type] : {std::pair{"gps_l1ca", "C1C"},
                                   {"galileo_e1", "C1C"},
                                   {"galileo_e5a", "C5Q"},
                                   {"galileo_e5b", "C7Q"},
                                   {"galileo_e5", "C8Q"},
                                   {"gps_l2c", "C2X"},
                                   {"qzss_l1ca", "C1C"},
                                   {"qzss_l1c", "C1X"},
                                   {"qzss_l2c", "C2X"},
                                   {"qzss_l5", "C5I"},
                                   {"beidou_b1i", "C2I"},
                                   {"beidou_b3i", "C6I"},
                                   {"beidou_b1c", "C1X"},
                                   {"beidou_b2a", "C5X"},
                                   {"beidou_b2b", "C7D"}})
    EXPECT_LE(std::lround(1000 * spirent_differences_m(name, type, false).back()), 80) << name;
}

// SimGEN gives Galileo an ionosphere other than Klobuchar's, so only GPS can be compared.
TEST(RealSky, PseudorangesMatchSpirentsThroughTheAtmosphere) {
  SKIP_WITHOUT_FILE(data_path("spirent"));
  EXPECT_LT(spirent_differences_m("gps_l1ca", "C1C", true).back(), 0.5);
}

TEST(RealSky, EveryFileWithGpsRecordsLoadsQuietly) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  const std::map<std::string_view, std::pair<size_t, std::string_view>> expected = {
      {"rinex2/14601736.18n", {7, "2018-06-22T08:00:24"}},
      {"rinex2/brdc0010.22n", {32, "2022-01-01T00:00:24"}},
      {"rinex2/cbw10010.21n.gz", {32, "2021-01-01T06:00:24"}},  // 8 records before then
      {"rinex3/2024_09_20_10_17_06.nav.gz", {17, "2024-09-20T10:00:24"}},
      {"rinex3/BRDM00DLR_S_20230730000_01D_MN.rnx", {2, "2023-03-14T00:00:24"}},
      {"rinex3/CORD00ARG_R_20240920000_01D_MN.rnx.gz", {32, "2024-04-01T00:00:24"}},
      {"rinex3/JFNG00CHN_R_20200950000_01D_GN.rnx", {31, "2020-04-04T00:00:24"}},
      {"rinex3/ublox_rover.nav", {13, "2020-12-24T22:00:24"}},
      {"rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz", {32, "2023-03-12T00:00:24"}},
      {kEsbcNav, {31, "2020-06-24T22:00:24"}}};
  for (const auto& file : expected) {
    LoadedSky loaded;
    EXPECT_EQ(warnings_of([&] { loaded = load_public_sky(file.first); }), "");
    ASSERT_TRUE(loaded.sky) << file.first;
    EXPECT_EQ(loaded.sky->satellites().size(), file.second.first) << file.first;
    EXPECT_EQ(to_string(loaded.start), file.second.second) << file.first;
  }
  EXPECT_THAT(input_error_of([] { load_public_sky("rinex2/amel0010.21g"); }),
              HasSubstr("holds no GPS ephemerides"));
}

TEST(RealSky, EveryFileWithOtherSystemsLoads) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  using Counts = std::array<size_t, 4>;  // Galileo, BeiDou, GLONASS and QZSS
  const std::map<std::string_view, Counts> expected = {
      {"rinex2/amel0010.21g", {0, 0, 6, 0}},
      {"rinex3/2024_09_20_10_17_06.nav.gz", {16, 19, 15, 1}},
      {"rinex3/BRDM00DLR_S_20230730000_01D_MN.rnx", {2, 2, 2, 2}},
      {"rinex3/CORD00ARG_R_20240920000_01D_MN.rnx.gz", {25, 29, 24, 0}},
      {"rinex3/ublox_rover.nav", {10, 0, 11, 0}},
      {kMergedNav, {26, 44, 24, 4}},
      {kEsbcNav, {24, 29, 23, 3}}};
  std::string warnings;
  for (const auto& file : expected) {
    for (size_t i = 0; i < 4; ++i) {
      const SystemFacts& facts = kSystems[i + 1];
      const auto load = [&] {
        EXPECT_EQ(load_public_sky(facts.system, file.first).sky->satellites().size(), file.second[i]);
      };
      if (file.second[i] > 0) {
        warnings += warnings_of(load);
      } else {
        EXPECT_THAT(input_error_of(load), HasSubstr(fmt::format("holds no {} ephemerides", facts.name)));
      }
    }
  }
  // Two files have R25 and R26, which were on test, and one has two records from before a reset of C14's
  // clock.
  EXPECT_THAT(warnings, HasSubstr("skipped the records of R25"));
  EXPECT_THAT(warnings, HasSubstr("line 116404: skipped the record of C14"));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 6) << warnings;
}

// Each record was fitted by the control segment in the tilted frame of its own toe.
TEST(RealSky, ABeidouGeoMovedToTheNextToeHasTheNextRecordsElements) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  const auto sky = load_public_sky(System::kBeidou, kEsbcNav).sky;
  const Broadcast old = sky->constellation().broadcast({System::kBeidou, 5}, gps_time("2020-06-25T02:00:00"));
  const Ephemeris next =
      sky->constellation().broadcast({System::kBeidou, 5}, old.next_cutover.value()).ephemeris;
  const Ephemeris moved = referred_to(old.ephemeris, next.toe, next.toc);
  EXPECT_GT(std::abs(old.ephemeris.i0_rad - next.i0_rad), 1e-3);
  EXPECT_NEAR(moved.i0_rad, next.i0_rad, 1e-5);
  EXPECT_NEAR(moved.omega0_rad, next.omega0_rad, 1e-4);
  EXPECT_LT((state_at(moved, next.toe).ecef_m - state_at(next, next.toe).ecef_m).norm(), 10);
}

TEST(RealSky, FilesCoverTheirDayOrTheirDrive) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  EXPECT_EQ(warnings_of([] {
              load_public_sky("rinex2/brdc0010.22n", gps_time("2022-01-01T00:00:00"), kSecondsPerDay);
              load_public_sky("rinex3/ublox_rover.nav", gps_time("2020-12-24T21:28:42"), 4520);
              load_public_sky("rinex3/JFNG00CHN_R_20200950000_01D_GN.rnx", gps_time("2020-04-04T23:59:00"),
                              120);
            }),
            "");
}

// The fourth difference of a range that is sampled each second shows a step in it, or in its first three
// derivatives, at full size; the orbit itself adds a few nanometres.
double fourth_difference_m(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime cutover) {
  const Eigen::Vector3d above = sky.flight(satellite, cutover).state_at(cutover).ecef_m.normalized();
  const Eigen::Vector3d antenna_m = 6.37e6 * (above + Eigen::Vector3d(0.3, 0.3, 0.3)).normalized();
  std::vector<double> ranges_m;
  for (int second = -5; second <= 65; ++second) {
    ranges_m.push_back(
        receive(sky, signal, satellite, cutover + second * kNsPerSecond, antenna_m).pseudorange_m(antenna_m));
  }
  for (int order = 0; order < 4; ++order)
    std::adjacent_difference(ranges_m.begin(), ranges_m.end(), ranges_m.begin());
  double worst_m = 0;
  for (const double step_m : std::span(ranges_m).subspan(4)) worst_m = std::max(worst_m, std::abs(step_m));
  return worst_m;
}

int issue_of(const Ephemeris& p) {
  return p.satellite.system == System::kGalileo ? p.as<GalileoTerms>().iod_nav : p.as<GpsTerms>().iode();
}

void expect_smooth_handovers(System system, std::string_view file, int64_t frame_lag_s) {
  const LoadedSky loaded = load_public_sky(system, file);
  const Sky& sky = *loaded.sky;
  int handovers = 0;
  double worst_m = 0, widest_m = 0;
  for (const SatelliteId satellite : sky.satellites()) {
    Broadcast old = sky.constellation().broadcast(satellite, loaded.start);
    while (old.next_cutover) {
      const GpsTime cutover = *old.next_cutover;
      const Broadcast fresh = sky.constellation().broadcast(satellite, cutover);
      EXPECT_EQ(cutover.ns % (30 * kNsPerSecond), frame_lag_s * kNsPerSecond);
      EXPECT_TRUE(frame_lag_s != 0 || issue_of(fresh.ephemeris) != issue_of(old.ephemeris));
      if (fresh.on_air.contains(cutover)) {
        ++handovers;
        const SatelliteState before = state_at(old.ephemeris, cutover);
        const SatelliteState after = state_at(fresh.ephemeris, cutover);
        widest_m = std::max(widest_m, (after.ecef_m - before.ecef_m).norm() +
                                          kSpeedOfLightMps * std::abs(after.clock_s - before.clock_s));
        worst_m = std::max(worst_m, fourth_difference_m(sky, first_signal_of(system), satellite, cutover));
      }
      old = fresh;
    }
  }
  fmt::print("{}: {} handovers, orbit and clock up to {:.2f} m apart, fourth difference {:.2g} m\n",
             facts_of(system).name, handovers, widest_m, worst_m);
  EXPECT_GT(handovers, system == System::kQzss ? 80 : 300);
  EXPECT_GT(widest_m, 1);
  // The slide's own jerk gives 0.3 mm for each metre, and BeiDou's records are the farthest apart.
  EXPECT_LT(worst_m, system == System::kBeidou ? 3e-3 : 1e-3);
}

TEST(RealSky, HandoversLeaveNoJumpInRangeRateOrAcceleration) {
  SKIP_WITHOUT_FILE(data_path("nav"));
  expect_smooth_handovers(System::kGps, "rinex2/brdc0010.22n", 0);
  expect_smooth_handovers(System::kGalileo, kEsbcNav, 0);
  expect_smooth_handovers(System::kBeidou, kMergedNav, 14);
  expect_smooth_handovers(System::kGlonass, kEsbcNav, 18);
  expect_smooth_handovers(System::kQzss, kMergedNav, 0);
}

}  // namespace
}  // namespace navforge::testing
