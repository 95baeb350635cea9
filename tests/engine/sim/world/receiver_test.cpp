#include <Eigen/LU>

#include "street.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace runtime;
using namespace sim;

double sin_deg(double angle_deg) { return std::sin(angle_deg * kRadPerDeg); }

struct Errors {
  double code_m;
  double carrier_cycles;
  double doppler_hz;
  double cn0_db;
};

Errors errors_at(const Scenario& scenario, int64_t index) {
  const Observation seen = observed_at(scenario, index);
  const SignalTruth truth = truth_at(scenario, index);
  EXPECT_TRUE(seen.tracked);
  return {seen.pseudorange_m - truth.pseudorange_m, seen.carrier_cycles - truth.carrier_cycles,
          seen.doppler_hz - truth.doppler_hz, seen.cn0_dbhz - truth.cn0_dbhz};
}

// With no delay the prompt is 1 + 0.5 exp(-j phase).
TEST(Observables, AddAnEchoAsAPhasor) {
  EXPECT_NEAR(errors_at(lone_satellite(half_amplitude_echo(0, 0)), 0).cn0_db, 3.522, 1e-3);
  EXPECT_NEAR(errors_at(lone_satellite(half_amplitude_echo(0, 180)), 0).cn0_db, -6.021, 1e-3);
  EXPECT_NEAR(errors_at(lone_satellite(half_amplitude_echo(0, 120)), 0).carrier_cycles, 30.0 / 360,
              1e-5);  // asin 0.5
  EXPECT_NEAR(errors_at(lone_satellite(half_amplitude_echo(1.2, 90)), 0).carrier_cycles, 0, 1e-5);
}

TEST(Observables, FollowASlowFadeAndAverageAFastOne) {
  const Scenario slow = lone_satellite(half_amplitude_echo(0.3, 0, R"(, "doppler_hz": 0.05)"));
  EXPECT_NEAR(errors_at(slow, 0).code_m, 0.025 * kCaChipM, 0.05);
  EXPECT_NEAR(errors_at(slow, 100).code_m, -0.025 * kCaChipM, 0.1);
  const double carrier_rate_hz =
      (errors_at(slow, 11).carrier_cycles - errors_at(slow, 9).carrier_cycles) / 0.2;
  EXPECT_LT(carrier_rate_hz, -0.01);
  EXPECT_NEAR(errors_at(slow, 10).doppler_hz, -carrier_rate_hz, 1e-3);

  const Scenario fast = lone_satellite(half_amplitude_echo(0.3, 0, R"(, "doppler_hz": 61)"));
  for (int index = 0; index < 10; ++index) EXPECT_LT(std::abs(errors_at(fast, index).code_m), 0.1);
}

TEST(Observables, WithNoDirectPathMeasureTheReflection) {
  const Scenario scenario = leaving_a_wall();
  for (const int index : {0, 4, 7}) {
    const SignalTruth truth = truth_at(scenario, index);
    const double detour_m = wall_detour_m(index / 10.0, truth.elevation_deg);
    const Errors errors = errors_at(scenario, index);
    EXPECT_NEAR(errors.code_m, detour_m, 1e-3);
    EXPECT_NEAR(errors.carrier_cycles, detour_m / kL1WavelengthM + 0.5, 3e-3);
    EXPECT_NEAR(errors.doppler_hz, -2 * 10 * sin_deg(90 - truth.elevation_deg) / kL1WavelengthM, 0.03);
    EXPECT_NEAR(errors.cn0_db, -10, 1e-3);
    EXPECT_FALSE(observed_at(scenario, index).lost_lock);
    EXPECT_FALSE(truth.rays.direct);
    EXPECT_EQ(truth.rays.echoes, 2);
    EXPECT_EQ(truth.pseudorange_m, truth_at(leaving_a_wall(false), index).pseudorange_m);
  }
}

TEST(Ground, ReflectsWithTwiceTheHeightTimesTheSineOfElevation) {
  const std::string keys = R"("antennas": [{"position_m": [1, 0, 1.68]}], "surroundings": {"ground": {}})";
  const SignalTruth truth = truth_at(lone_satellite(keys), 3);
  const double sine = sin_deg(truth.elevation_deg);
  EXPECT_NEAR(truth.rays.echo_delay_m, 2 * 2 * sine, 1e-5);
  EXPECT_NEAR(truth.rays.echo_lag_cycles, 2 * 2 * sine / kL1WavelengthM + 0.5, 1e-4);
  // The patch's 10 (1 + sine)^2 dB from below, less its 10 (1 - sine)^2 dB from above.
  EXPECT_NEAR(truth.cn0_dbhz - truth.rays.echo_cn0_dbhz, 10 + 40 * sine, 0.01);

  const SignalTruth uphill =
      truth_at(lone_satellite(keys, {"/origin/pitch_deg=10", "/antennas/0/pattern=isotropic"}), 0);
  EXPECT_NEAR(uphill.rays.echo_delay_m, 2 * 2 * sin_deg(uphill.elevation_deg - 10), 1e-5);
  EXPECT_NEAR(uphill.cn0_dbhz - uphill.rays.echo_cn0_dbhz, 10, 1e-9);
}

// The vehicle starts facing the satellite, and after a right turn has it on the left.
const std::string kRightTurn = R"("sky": {"cn0_dbhz": 45},
    "trajectory": {"speed_mps": 5, "segments": [{"duration_s": 5, "turn_deg": 90}, {"duration_s": 2}]})";

TEST(Pattern, TurnsWithTheVehicleAndTheMount) {
  const std::string table =
      R"(/antennas/0/pattern={"azimuth_deg": [0, 90, 180, 270], "elevation_deg": [0], "gain_db": [[0], [-3], [-6], [-12]]})";
  const Scenario scenario = lone_satellite(kRightTurn, {table});
  EXPECT_NEAR(observed_at(scenario, 0).cn0_dbhz, 45, 0.02);
  EXPECT_NEAR(observed_at(scenario, 60).cn0_dbhz, 33, 0.02);
  EXPECT_NEAR(truth_at(scenario, 60).cn0_dbhz, 33, 0.02);
  EXPECT_NEAR(observed_at(lone_satellite(kRightTurn, {table, "/antennas/0/rpy_deg=[0, 0, 90]"}), 0).cn0_dbhz,
              42, 0.02);
}

TEST(Pattern, OfALevelPatchIsTheSkysOwn) {
  const std::string patch = R"("antennas": [{"pattern": "patch"}])";
  EXPECT_NEAR(observed_at(lone_satellite(patch), 0).cn0_dbhz, chosen_satellite().cn0_dbhz, 0.01);
  const Scenario leaning = lone_satellite(patch, {"/origin/pitch_deg=15", "/sky/cn0_dbhz=45"});
  EXPECT_NEAR(observed_at(leaning, 0).cn0_dbhz,
              45 - 10 * std::pow(1 - sin_deg(chosen_satellite().elevation_deg - 15), 2), 0.01);
}

TEST(Masks, StayOnTheMapOrTurnWithTheVehicle) {
  const std::string on_left = R"(/surroundings/masks=[{"frame": "vehicle", "loss_db": 7,
      "skyline_deg": [[260, 0], [260, 80], [280, 80], [280, 0]]}])";
  EXPECT_EQ(observed_at(lone_satellite(kRightTurn, {on_left}), 0).cn0_dbhz, 45);
  EXPECT_EQ(observed_at(lone_satellite(kRightTurn, {on_left}), 60).cn0_dbhz, 38);

  const SignalTruth& chosen = chosen_satellite();
  for (const double above_deg : {-0.1, 0.1}) {
    const std::string peak = fmt::format(R"(/surroundings/masks=[{{"skyline_deg": [[0, 0], [{}, {}]]}}])",
                                         chosen.azimuth_deg, chosen.elevation_deg + above_deg);
    EXPECT_EQ(observed_at(lone_satellite(kRightTurn, {peak, "/origin/heading_deg=7"}), 0).tracked,
              above_deg < 0);
  }
}

TEST(Lock, IsLostWhenWeakAndComesBackFlaggedWithANewAmbiguity) {
  const Scenario scenario = lone_satellite(
      R"("surroundings": {"masks": [{"skyline_deg": [[0, 90]], "loss_db": 21, "from_s": 2, "to_s": 3}]})",
      {"/sky/cn0_dbhz=45", "/observables/ambiguities=true"});
  for (int index = 0; index < 60; ++index) {
    const Observation seen = observed_at(scenario, index);
    EXPECT_EQ(seen.tracked, index < 20 || index >= 40) << index;
    EXPECT_EQ(seen.lost_lock, index == 40) << index;
  }
  const double before = errors_at(scenario, 19).carrier_cycles;
  const double after = errors_at(scenario, 40).carrier_cycles;
  EXPECT_NEAR(before, errors_at(scenario, 0).carrier_cycles, 1e-5);
  EXPECT_NEAR(after, errors_at(scenario, 500).carrier_cycles, 1e-5);
  EXPECT_NEAR(after, std::round(after), 1e-5);
  EXPECT_GT(std::abs(after - before), 0.5);
}

TEST(Lock, IsFlaggedForABreakBetweenEpochsAndForAChangeOfRay) {
  const Scenario brief = lone_satellite(R"("surroundings": {"tunnels": [{"from_s": 12, "to_s": 13}]})",
                                        {"/observables/rate_hz=0.1"});
  const Scenario swapped =
      lone_satellite(half_amplitude_echo(0.2, 0, R"(, "blocks_direct": true, "from_s": 0.2)"));
  for (int index = 0; index < 5; ++index) {
    EXPECT_EQ(observed_at(brief, index).lost_lock, index == 2);
    EXPECT_EQ(observed_at(swapped, index).lost_lock, index == 3);  // after the knot at 0.25 s
  }
  EXPECT_NEAR(errors_at(swapped, 3).code_m, 0.2 * kCaChipM, 1e-6);
}

TEST(Fixes, PassAnEchoThroughLeastSquares) {
  const std::vector<SignalTruth> sky = default_sky();
  Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
  Eigen::Vector4d pulled;
  for (const SignalTruth& truth : sky) {
    const double level = sin_deg(90 - truth.elevation_deg);
    const Eigen::Vector4d row(-level * sin_deg(truth.azimuth_deg), -level * sin_deg(90 - truth.azimuth_deg),
                              -sin_deg(truth.elevation_deg), 1);
    normal += row * row.transpose();
    if (truth.satellite == sky[0].satellite) pulled = 30 * row;
  }
  const Scenario scenario = street(fmt::format(R"("gps": {{"noise": false}},
      "surroundings": {{"echoes": [{{"satellites": "{}", "delay_m": 30, "blocks_direct": true}}]}})",
                                               to_string(sky[0].satellite)));
  const Geodetic& place = scenario.stage.origin.place;
  const Eigen::Vector3d error_m =
      ecef_R_enu(place).transpose() * (fix_at(scenario, 0).position_ecef_m - ecef_from_geodetic(place));
  EXPECT_GT(error_m.norm(), 3);
  EXPECT_LT((error_m - (normal.inverse() * pulled).head<3>()).norm(), 1e-4);
}

// Eastwards at 10 m/s, climbing 35 m in the tunnel. The base station is outside.
TEST(Fixes, StopInATunnelThatClimbs) {
  const Scenario scenario = street(R"("gps": {}, "observables": {"base": {"offset_enu_m": [300, 0, 0]}},
      "origin": {"pitch_deg": 5}, "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 70}]},
      "surroundings": {"tunnels": [{"path_m": [[100, 0], [250, 1], [500, 0]]}]})");
  EXPECT_TRUE(fix_at(scenario, 95).valid());
  for (int index = 103; index < 510; index += 7) EXPECT_FALSE(fix_at(scenario, index).valid()) << index;
  EXPECT_TRUE(fix_at(scenario, 525).valid());
  const GpsFix inside = fix_at(scenario, 300);
  EXPECT_GT(inside.view.count, 6);
  EXPECT_TRUE(std::ranges::none_of(inside.view.satellites(), &SatelliteInView::tracked));
  EXPECT_GT(std::ranges::count_if(record_of<Observation>(scenario, "base.obs", 30), &Observation::tracked),
            6);
}

TEST(Receivers, InTheExampleGiveTheSameRecordsFromAnyStart) {
  const Scenario scenario =
      load_scenario(source_path("examples/street.json"), std::vector<std::string>{"/channels=null"});
  const std::vector<std::vector<std::byte>> streams = collect_streams(scenario);
  const auto* fixes = reinterpret_cast<const GpsFix*>(streams.at(1).data());
  const auto* observation = reinterpret_cast<const Observation*>(streams.at(2).data());
  int flags = 0;
  for (int second = 0; second < 50; ++second) {
    EXPECT_EQ(fix_at(scenario, 10 * second).position_ecef_m, fixes[10 * second].position_ecef_m);
    for (const Observation& alone : record_of<Observation>(scenario, "roof.obs", second)) {
      EXPECT_EQ(alone.carrier_cycles, observation->carrier_cycles);
      EXPECT_EQ(alone.pseudorange_m, observation->pseudorange_m);
      EXPECT_EQ(alone.lost_lock, observation++->lost_lock);
      flags += alone.lost_lock;
    }
  }
  EXPECT_GT(flags, 10);
}

}  // namespace
}  // namespace navforge::testing
