#include <gmock/gmock.h>

#include "drive_fixtures.hpp"

namespace navforge::testing {
namespace {

DriveLog drive_the_example(const std::vector<std::string>& settings = {}) {
  Scenario scenario = load_scenario(source_path("examples/missions/receiver_in_the_loop.json"), settings);
  return drive_to_the_end(scenario);
}

TEST(ReceiverInTheLoop, ReachesAGoalThatDeadReckoningMisses) {
  const DriveLog log = drive_the_example();
  const DriveLog blind = drive_the_example({"/mission/localize_with=[]"});
  ASSERT_EQ(log.jobs.size(), 1U);
  ASSERT_EQ(blind.jobs.size(), 1U);
  fmt::print("{:.2f} m from the goal, and {:.1f} m by dead reckoning\n", log.jobs[0].error_m(),
             blind.jobs[0].error_m());
  EXPECT_TRUE(log.jobs[0].outcome.reached) << log.failure;
  EXPECT_LT(log.jobs[0].error_m(), 2);
  EXPECT_GT(blind.jobs[0].error_m(), 15);
}

TEST(ReceiverInTheLoop, ASeedRepeatsTheDrive) {
  const auto last_place_m = [](const std::string& noise) {
    return drive_the_example({"/duration_s=34", noise}).steps.back().truth.position_m();
  };
  const Eigen::Vector2d place_m = last_place_m("/sky={\"cn0_dbhz\": 46}");
  EXPECT_EQ(last_place_m("/sky={\"cn0_dbhz\": 46}"), place_m);
  EXPECT_NE(last_place_m("/sky={\"cn0_dbhz\": 45}"), place_m)
      << "only the samples differ, and they steer the car";
}

}  // namespace
}  // namespace navforge::testing
