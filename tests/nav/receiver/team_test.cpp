#include "navforge/nav/receiver/team.hpp"

#include "heard.hpp"

namespace navforge::testing {
namespace {

TEST(Team, DoesEachTaskOnceInEveryRound) {
  for (const size_t size : {1, 2, 7}) {
    receiver::Team team(size);
    for (size_t round = 0; round < 3000; ++round) {
      std::vector<int> done(round % 13);
      int own = 0;
      team.run(
          done.size(), [&](size_t index, size_t member) { done[index] += member < size ? 1 : 100; },
          [&] { ++own; });
      ASSERT_THAT(done, ::testing::Each(1));
      ASSERT_EQ(own, 1);
    }
  }
}

TEST(Team, ThrowsTheLowestTasksErrorOnceAllHaveEnded) {
  receiver::Team team(3);
  std::atomic<int> ended = 0;
  const receiver::Team::Task task = [&](size_t index, size_t /*member*/) {
    ++ended;
    if (index >= 4) throw std::runtime_error(std::to_string(index));
  };
  EXPECT_THAT([&] { team.run(9, task); }, ::testing::ThrowsMessage<std::runtime_error>("4"));
  EXPECT_EQ(ended, 9);
}

// Two bands, an array that nulls, and signals that are lost and found again.
TEST(Team, AnyNumberOfThreadsHearsTheSame) {
  const std::string keys = kBeijing + R"("duration_s": 14,
      "antennas": [{"name": "a"}, {"name": "b", "position_m": [0.095, 0, 0]}],
      "surroundings": {"tunnels": [{"from_s": 1, "to_s": 3}],
                       "interference": [{"kind": "tone", "js_db": 45, "from_s": 12.5, "azimuth_deg": 30}]},
      "channels": [{"antenna": "a", "sample_rate_hz": 2000000}, {"antenna": "b", "sample_rate_hz": 2000000},
                   {"antenna": "a", "signals": ["beidou_b1i"], "sample_rate_hz": 4000000}])";
  const auto heard_by = [&](size_t threads) {
    const Heard heard(keys, {.threads = threads,
                             .satellites = {{System::kGps, 18},
                                            {System::kGps, 19},
                                            {System::kGps, 30},
                                            {System::kBeidou, 1},
                                            {System::kBeidou, 3}}});
    EXPECT_GT(heard.summary->nulled_s, 1);
    std::vector<double> values(heard.acquisitions.size());
    std::ranges::transform(heard.acquisitions, values.begin(), &receiver::Acquisition::doppler_hz);
    for (const receiver::Epoch& epoch : heard.epochs) {
      for (const receiver::Measurement& one : epoch.measurements)
        values.insert(values.end(), {one.pseudorange_m, one.carrier_cycles, one.cn0_dbhz});
    }
    return values;
  };
  const std::vector<double> alone = heard_by(1);
  EXPECT_GT(alone.size(), 100U);
  EXPECT_EQ(heard_by(2), alone);
  EXPECT_EQ(heard_by(5), alone);
}

}  // namespace
}  // namespace navforge::testing
