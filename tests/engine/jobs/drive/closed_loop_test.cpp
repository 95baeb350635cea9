#include <gmock/gmock.h>

#include "drive_fixtures.hpp"
#include "navforge/engine/runtime/collect.hpp"
#include "navforge/engine/sim/sensors/imu/imu_record.hpp"

namespace navforge {
namespace {

using namespace drive;
using namespace io;
using namespace runtime;
using namespace sim;
using namespace stack;

using testing::drive_in_office;
using testing::goals_met;
using ::testing::HasSubstr;

// A fast slalom and a reversing turn by hand, on open ground.
constexpr const char* kSlalom =
    R"({"world": null, "lidar": null, "camera": null, "odometer": {"radius_error_percent": 0},
  "mission": {"goals": null, "manual": [{"from_s": 3, "duration_s": 2, "speed_mps": 5, "steering_deg": 4},
    {"duration_s": 3, "speed_mps": 4, "steering_deg": -8}, {"duration_s": 3, "speed_mps": -1, "steering_deg": 20}]}})";

void expect_stop(const DriveLog& log, std::string_view message) {
  EXPECT_THAT(log.failure, HasSubstr(std::string(message)));
  EXPECT_NEAR(log.steps.back().speed_mps, 0, 1e-3);
}

TEST(ClosedLoop, OdometryFollowsASlidingCarWithOrWithoutAGyro) {
  for (const char* imus : {"[]", R"([{"model": "ideal"}])",
                           R"([{"model": "ideal", "output": "increments", "rpy_deg": [180, 20, 70]}])"}) {
    auto patch = nlohmann::json::parse(kSlalom);
    patch["imus"] = nlohmann::json::parse(imus);
    const DriveLog log = drive_in_office(patch.dump());
    EXPECT_LT(log.localization_rms_m().value_or(NAN), 0.1) << imus;  // of 25 m
    fmt::print("Odometry with imus {}: {:.3f} m RMS\n", imus, log.localization_rms_m().value_or(NAN));
  }
}

TEST(ClosedLoop, TheFilesHoldWhatTheStackSawAndTheIfFollowsTheDrive) {
  auto patch = nlohmann::json::parse(kSlalom);
  patch.merge_patch(nlohmann::json::parse(
      R"({"gps": {}, "channels": [{"sample_rate_hz": 2600000}], "sky": {"satellites": ["G18"]}})"));
  Scenario scenario = testing::office_scenario(patch.dump());
  Simulation lockstep(scenario, {.pace = Pace::kLockstep, .all_streams = false});
  streams::RecordReader<ImuRecord> tap(lockstep.sensor("imu"));
  std::vector<ImuRecord> live;
  DriveLog log;
  ClosedLoop loop(scenario, log);
  for (; !loop.is_over(); loop.step()) {
    lockstep.advance_to(loop.time_ns());
    while (tap.next_ns() <= loop.time_ns()) live.push_back(tap.take()[0]);
  }
  loop.finish();

  const auto streams = collect_streams(scenario);
  EXPECT_EQ(streams[0].size(), 2 * 2'600'000 * scenario.stage.duration_ns / kNsPerSecond);
  const auto imu = std::ranges::find(scenario.sensors, "imu", &Sensor::name) - scenario.sensors.begin();
  const auto* written = reinterpret_cast<const ImuRecord*>(streams.at(1 + imu).data());
  ASSERT_GT(live.size(), 2000);
  for (size_t i = 0; i < live.size(); ++i) {
    ASSERT_LT(
        (live[i].accelerometer - written[i].accelerometer).norm() + (live[i].gyro - written[i].gyro).norm(),
        1e-7)
        << i;
  }
}

TEST(ClosedLoop, ReachesGoalsPastObstaclesTheSameWayEachTime) {
  const auto drive = [] {
    Scenario scenario = load_scenario(testing::source_path("examples/office/goals.json"));
    return testing::drive_to_the_end(scenario);
  };
  const DriveLog log = drive();
  EXPECT_EQ(log.failure, "");
  EXPECT_EQ(goals_met(log), 3);
  EXPECT_LT(log.localization_rms_m().value_or(NAN), 0.04);
  EXPECT_EQ(drive().steps.back().truth, log.steps.back().truth);
}

TEST(ClosedLoop, LocalisesWithTheCameraAlone) {
  EXPECT_EQ(goals_met(drive_in_office(
                R"({"lidar": null, "mission": {"goals": [[21, 11, 180]], "localize_with": ["camera"]}})")),
            1);
}

TEST(ClosedLoop, FindsItselfWhenItIsNotToldWhereItStarts) {
  const DriveLog log =
      drive_in_office(R"({"camera": null, "mission": {"initial_pose": "unknown", "goals": [[10, 2, 0]]}})");
  EXPECT_FALSE(log.steps[0].estimate);
  EXPECT_EQ(goals_met(log), 1) << log.failure;
}

TEST(ClosedLoop, DrivesAFullSizeCarOutdoorsOnGnss) {
  const DriveLog log =
      drive_in_office(R"({"world": null, "lidar": null, "camera": null, "vehicle": {"preset": "car"},
    "imus": [{"model": "automotive"}], "odometer": {"radius_error_percent": 3}, "gps": {"latency_s": 0.1},
    "mission": {"goals": [[300, 100, 90], [0, 300, 180]], "max_speed_mps": 12}})");
  ASSERT_EQ(log.failure, "");
  // Dead reckoning alone would be 9 m off.
  for (const DriveLog::Job& job : log.jobs) EXPECT_LT(job.error_m(), 3);
}

TEST(ClosedLoop, AScriptOverridesAutonomyWhichThenGoesOn) {
  const DriveLog log = drive_in_office(
      R"({"mission": {"goals": [[15, 2.5, 0]], "manual": [{"from_s": 2, "duration_s": 2, "speed_mps": -0.5}]}})");
  EXPECT_EQ(log.steps[190].activity, Activity::kManual);
  EXPECT_NEAR(log.steps[190].speed_mps, -0.5, 0.01);
  EXPECT_EQ(goals_met(log), 1);
}

TEST(ClosedLoop, AMissionBringsTheSensorsThatItNeeds) {
  const DriveLog log = drive_in_office(
      R"({"lidar": null, "camera": null, "odometer": null, "imus": null, "mission": {"goals": [[21, 11, 180]], "initial_pose": [3.2, 2.4, 2]}})");
  EXPECT_EQ(goals_met(log), 1) << log.failure;
}

TEST(ClosedLoop, ParksAndLeavesWithoutForgettingTheCarBehind) {
  const DriveLog log = drive_in_office(
      R"({"vehicle": {"preset": "car"}, "camera": null, "odometer": {"radius_error_percent": 0},
    "world": {"map": null, "obstacles": [{"position_m": [5.5, 0], "size_m": [4.5, 1.8]}, {"position_m": [17.2, 0], "size_m": [4.5, 1.8]}]},
    "mission": {"start": [0, 3, 0], "goals": [[10, 0, 0], [30, 3, 0]], "max_speed_mps": 3}})");
  EXPECT_EQ(log.failure, "");
}

TEST(ClosedLoop, DoesNotOutrunItsLidar) {
  const DriveLog log = drive_in_office(
      R"({"vehicle": {"preset": "car"}, "camera": null, "odometer": {"radius_error_percent": 0},
    "world": {"map": null, "obstacles": [{"position_m": [150, 2.5], "radius_m": 1}]}, "mission": {"goals": [[250, 2.5, 0]], "max_speed_mps": 30}})");
  EXPECT_EQ(log.failure, "");
}

TEST(ClosedLoop, DoesNotMoveOnAnInitialPoseThatIsWrong) {
  const DriveLog log = drive_in_office(
      R"({"camera": null, "mission": {"initial_pose": [21, 11, 180], "goals": [[10, 2, 0]]}})");
  for (const DriveLog::Step& step : log.steps) {
    if (step.speed_mps > 0.01) {
      ASSERT_LT((step.estimate.value_or(Pose2()).position_m() - step.truth.position_m()).norm(), 0.1);
    }
  }
  EXPECT_EQ(goals_met(log), 1);
}

TEST(ClosedLoop, EachFailureStopsTheCarAndSaysWhich) {
  expect_stop(drive_in_office(R"({"lidar": {"dropout_percent": 100}, "mission": {"patience_s": 1}})"),
              "the lidar is blind");
  expect_stop(drive_in_office(R"({"mission": {"start": [0.05, 2.5, 0]}})"), "the start is inside a wall");
  expect_stop(drive_in_office(R"({"mission": {"goals": [[23.5, 6, 0]]}})"),
              describe(control::PilotStatus::kGoalInWall));
  expect_stop(drive_in_office(R"({"vehicle": {"width_m": 1.6}, "mission": {"goals": [[12.1, 7, 90]]}})"),
              describe(control::PilotStatus::kUnreachable));
  expect_stop(
      drive_in_office(
          R"({"world": {"obstacles": [{"position_m": [11.7, 4.5], "size_m": [1.6, 0.2]}, {"position_m": [13.3, 9.5], "size_m": [1.6, 0.2]}]},
    "mission": {"goals": [[12.2, 7.5, -90]], "patience_s": 2}})"),
      describe(control::PilotStatus::kBlocked));

  // The world is a bare hall, which is not what the car's map shows.
  const TempFolder folder;
  write_ros_map(folder.path() / "hall.yaml", testing::walled_room(9, 9));
  const nlohmann::json lost = {{"camera", nullptr},
                               {"world", {{"map", (folder.path() / "hall.yaml").string()}}},
                               {"mission", {{"map", "office.yaml"}, {"patience_s", 2}}}};
  expect_stop(drive_in_office(lost.dump()), "localisation is lost");
}

TEST(ClosedLoop, ACollisionOrTheTimeLimitEndsTheDrive) {
  const DriveLog crash = drive_in_office(
      R"({"mission": {"goals": null, "manual": [{"duration_s": 60, "speed_mps": 5, "guard": false}]}})");
  EXPECT_THAT(crash.failure, HasSubstr("collision with a wall"));
  EXPECT_NEAR(crash.steps.back().truth.x_m + kTenthScaleVehicle.front_m(), 24 - 0.15, 0.1);
  EXPECT_THAT(drive_in_office(R"({"duration_s": 1})").failure, HasSubstr("goal 1: duration_s ran out"));
}

TEST(Mission, MistakesAreNamed) {
  for (const auto& [patch, message] :
       {std::pair(R"({"trajectory": {"speed_mps": 1}})", "left out where a mission"),
        {R"({"mission": {"goals": [[1, 2]]}})", "[x_m, y_m, yaw_deg]"},
        {R"({"mission": {"localize_with": ["gnss"]}})", R"("gnss" needs)"},
        {R"({"mission": {"localize_with": ["receiver"]}})", R"("receiver" needs)"},
        {R"({"mission": {"route": [[1, 1], [1, 1]]}})", "two different points"},
        {R"({"mission": {"manual": [{"duration_s": 2}, {"from_s": 1, "duration_s": 1}]}})", "from_s"},
        {R"({"world": null})", "for the lidar"}}) {
    EXPECT_THAT(testing::input_error_of([text = patch] { testing::office_scenario(text); }),
                HasSubstr(message));
  }
  EXPECT_THAT(testing::input_error_of([] { collect_streams(testing::office_scenario("{}")); }),
              HasSubstr("navforge drive"));
}

}  // namespace
}  // namespace navforge
