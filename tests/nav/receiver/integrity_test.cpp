// Whether a fix's sigmas and protection levels hold, and whether the search keeps looking.

#include <random>

#include "heard.hpp"

namespace navforge::testing {
namespace {

// Buildings of 9 to 40 m line both sides of the road, from where the first fix has been made.
std::string town_drive(unsigned seed, const char* start, double loss_db) {
  std::mt19937 random(seed);
  const auto between = [&](double least, double most) {
    return least + (most - least) * static_cast<double>(random()) / static_cast<double>(std::mt19937::max());
  };
  std::string buildings;
  for (const int side : {-1, 1}) {
    for (int east_m = 300; east_m < 700; east_m += 55) {
      const std::array drawn = {between(20, 26), between(40, 55), between(9, 40)};
      buildings +=
          fmt::format(R"({}{{"position_m": [{}, {}], "size_m": [{}, 20, {}], "reflection_loss_db": {}}})",
                      buildings.empty() ? "" : ",", east_m, side * drawn[0], drawn[1], drawn[2], loss_db);
    }
  }
  return fmt::format(R"("seed": {}, "start_gps_time": "{}", "sky": {{"errors": "typical"}},
      "origin": {{"lat_deg": {}, "lon_deg": 11, "heading_deg": 90}}, "antennas": [{{"pattern": "patch"}}],
      "trajectory": {{"speed_mps": 10, "segments": [{{"duration_s": 70}}]}},
      "surroundings": {{"buildings": [{}]}}, "channels": [{{"sample_rate_hz": 2600000}}])",
                     seed, start, between(-50, 60), buildings);
}

TEST(Integrity, SigmasHoldInATown) {
  for (const std::string& keys :
       {town_drive(1, "2024-05-03T07:00:24", 10), town_drive(2, "2031-11-20T15:30:24", 6)}) {
    const Heard heard(keys);
    ASSERT_GT(heard.fixes.size(), 350U);
    Errors code_m;
    for (const receiver::Epoch& epoch : heard.epochs) {
      for (const receiver::Measurement& one : epoch.measurements) {
        const Reception truth = heard.reception(*one.signal, one.satellite, epoch.t_ns);
        code_m.add(one.pseudorange_m - truth.pseudorange_m(heard.antenna_ecef_m(epoch.t_ns)));
      }
    }
    EXPECT_GT(code_m.worst, 15) << "reflections should be tracked";
    EXPECT_GE(heard.share_within_three_sigmas(), 0.95);
    EXPECT_THAT(heard.alerts, ::testing::IsEmpty()) << "walls are no spoofer";
  }
}

// The echoes are steady, and some are in phase, so only the satellites that have gone show the wall.
TEST(Integrity, SigmasHoldWhenParkedBesideATower) {
  const Heard heard(R"("seed": 3, "origin": {"heading_deg": 0}, "channels": [{"sample_rate_hz": 5000000}],
      "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 40}, {"duration_s": 5, "to_speed_mps": 0}, {"duration_s": 25}]},
      "surroundings": {"buildings": [{"position_m": [45, 450], "size_m": [30, 120, 150], "reflection_loss_db": 6}]})");
  EXPECT_GT(heard.position_errors_m(50).rms(), 5);
  EXPECT_GE(heard.share_within_three_sigmas(), 0.95);
}

// The wall's echo is 0.27 chip late and a third as strong. Van Dierendonck's envelope gives 0.1 chip between
// early and late an error of 5 m at most, and half a chip one of up to 24 m.
TEST(Integrity, ANarrowCorrelatorCutsTheErrorOfAnEcho) {
  const auto worst_m = [](double sample_rate_hz) {
    const Heard heard(kBeijing + fmt::format(R"("duration_s": 20, "channels": [{{"sample_rate_hz": {}}}],
        "sky": {{"cn0_dbhz": 55, "satellites": ["G18"]}},
        "surroundings": {{"echoes": [{{"delay_m": 80, "loss_db": 10}}]}})",
                                             sample_rate_hz),
                      {.satellites = {{System::kGps, 18}}});
    Errors code_m;
    for (const receiver::Epoch& epoch : heard.epochs) {
      for (const receiver::Measurement& one : epoch.measurements)
        code_m.add(one.pseudorange_m - heard.reception(*one.signal, one.satellite, epoch.t_ns)
                                           .pseudorange_m(heard.antenna_ecef_m(epoch.t_ns)));
    }
    EXPECT_GT(code_m.count, 50);
    return code_m.worst;
  };
  EXPECT_LT(worst_m(25e6), 6);
  EXPECT_GT(worst_m(2.6e6), 12);
}

// A sweep that repeats is a comb of tones, onto which the channels can lock as they come out of the tunnel.
TEST(Integrity, SigmasHoldWhileAChirpJammerComesNearer) {
  const Heard heard(R"("origin": {"heading_deg": 90}, "channels": [{"sample_rate_hz": 2000000}],
      "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 50}]},
      "surroundings": {"tunnels": [{"from_s": 26, "to_s": 30}], "interference": [
          {"kind": "chirp", "js_db": 55, "sweep_hz": 4000000, "period_s": 0.00002, "from_s": 27,
           "position_m": [530, 15, 1], "reference_m": 15}]})");
  EXPECT_GE(heard.share_within_three_sigmas(), 0.95);
}

// So slow a fault moves the fix for a long time before it can be detected.
TEST(Integrity, ProtectionLevelsBoundTheErrorOfACreepingClock) {
  const Heard heard(kBeijing + R"("duration_s": 60, "channels": [{"sample_rate_hz": 2600000}],
      "sky": {"events": [{"satellite": "G04", "from_s": 25, "clock_ramp_mps": 0.5}]})");
  ASSERT_GT(heard.fixes.size(), 300U);
  EXPECT_THAT(heard.fixes.back().excluded, ::testing::ElementsAre(SatelliteId{System::kGps, 4}));
  for (const receiver::Fix& fix : heard.fixes) {
    const receiver::Protection protection = fix.protection.value_or(receiver::Protection());
    ASSERT_LT(heard.error_enu_m(fix).head<2>().norm(), protection.horizontal_m);
    ASSERT_LT(std::abs(heard.error_enu_m(fix).z()), protection.vertical_m);
    ASSERT_LT(protection.horizontal_m, 20);
  }
}

TEST(Integrity, AStrongSatelliteIsFoundWithinFiveSecondsOfAppearing) {
  const std::map<int, double> appears_s = {{18, 4.6}, {19, 11}, {22, 13.6}, {30, 17.9}};
  std::string events;
  for (const auto& [prn, t_s] : appears_s)
    events += fmt::format(R"({}{{"satellite": "G{}", "to_s": {}, "outage": true}})",
                          events.empty() ? "" : ",", prn, t_s);
  const Heard heard(kBeijing + R"("duration_s": 24, "channels": [{"sample_rate_hz": 2600000}],
      "sky": {"cn0_dbhz": 45, "events": [)" +
                    events + "]}");
  for (const auto& [prn, t_s] : appears_s) {
    const auto found = std::ranges::find(heard.acquisitions, SatelliteId{System::kGps, prn},
                                         &receiver::Acquisition::satellite);
    ASSERT_NE(found, heard.acquisitions.end()) << prn;
    EXPECT_NEAR(seconds_from_ns(found->t_ns), t_s + 2.5, 2.5) << prn;
  }
}

}  // namespace
}  // namespace navforge::testing
