#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <future>
#include <thread>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/runtime/collect.hpp"
#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge {
namespace {

using namespace runtime;
using namespace sim;
using namespace streams;

using kernels::BackendKind;
using Streams = std::vector<std::vector<std::byte>>;

constexpr const char* kMixedScenario = R"({
  "version": 1, "seed": 11, "duration_s": 0.3,
  "trajectory": {"speed_mps": 20, "segments": [{"duration_s": 5, "turn_deg": 30}]},
  "sky": {"satellites": ["G04", "G18", "G19"]},
  "antennas": [{"name": "a", "position_m": [1, 0.5, 1]}, {"name": "b", "position_m": [0, -0.5, 1]}],
  "channels": [{"name": "w", "sample_rate_hz": 1000000, "format": "cf32"},
               {"name": "x", "antenna": "b", "sample_rate_hz": 2600000},
               {"name": "y", "sample_rate_hz": 3333333.3, "format": "ri8"},
               {"name": "z", "antenna": "b", "sample_rate_hz": 2046000, "format": "ci16", "noise": false}]})";

Scenario samples_only(const std::vector<std::string>& settings = {}) {
  Scenario scenario = parse_scenario(kMixedScenario, settings);
  scenario.sensors.clear();
  return scenario;
}

const Streams& reference_streams() {
  static const Streams streams = collect_streams(samples_only(), {.backend = {BackendKind::kReference}});
  return streams;
}

TEST(SameBytes, FromEveryBackend) {
  ASSERT_EQ(reference_streams()[1].size(), 2 * 780'000);
  ASSERT_EQ(reference_streams()[2].size(), 1'000'000);
  for (const kernels::Backend backend : kernels::available_backends()) {
    EXPECT_TRUE(collect_streams(samples_only(), {.backend = backend, .threads = 2}) == reference_streams())
        << backend.name();
  }
}

RC_GTEST_PROP(SameBytes, FromAnyThreadsBlockSizesAndSlices, ()) {
  const auto pick = [](int64_t least, int64_t most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
  };
  const Scenario scenario = samples_only();
  const int64_t end_ns = scenario.stage.duration_ns;
  Streams joined(scenario.channels.size());
  for (int64_t from_ns = 0; from_ns < end_ns;) {
    const int64_t to_ns = std::min(end_ns, from_ns + (pick(0, 4) == 0 ? pick(1, 2000) : pick(1, 2 * end_ns)));
    const Streams slice = collect_streams(scenario, {.threads = static_cast<int>(pick(1, 5)),
                                                     .from_ns = from_ns,
                                                     .to_ns = to_ns,
                                                     .block_segments = static_cast<int>(pick(1, 5))});
    for (size_t i = 0; i < joined.size(); ++i)
      joined[i].insert(joined[i].end(), slice[i].begin(), slice[i].end());
    from_ns = to_ns;
  }
  const bool same = joined == reference_streams();
  RC_ASSERT(same);
}

TEST(SameBytes, WhateverElseTheScenarioHolds) {
  const Streams other =
      collect_streams(samples_only({R"(/channels/0={"name": "new"})", "/imus=[{}]", "/duration_s=0.4"}));
  EXPECT_TRUE(
      std::ranges::equal(reference_streams()[1], std::span(other[1]).first(reference_streams()[1].size())));
}

TEST(SameBytes, ButTheSeedChangesTheNoiseAlone) {
  const Streams other = collect_streams(samples_only({"/seed=12"}));
  EXPECT_FALSE(other[1] == reference_streams()[1]);
  EXPECT_TRUE(other[3] == reference_streams()[3]);
}

TEST(Simulation, ASatelliteIsInTheSamplesJustWhileItIsAboveTheMask) {
  const std::vector<std::string> settings = {"/sky/satellites=G02", "/duration_s=900", "/truth/rate_hz=1",
                                             "/trajectory=null"};
  Scenario scenario = parse_scenario(kMixedScenario, settings);
  scenario.channels.clear();
  const Streams truth = collect_streams(scenario);
  const std::span rows(reinterpret_cast<const SignalTruth*>(truth[1].data()),
                       truth[1].size() / sizeof(SignalTruth));
  const auto gone = std::ranges::find(rows, false, &SignalTruth::visible);
  ASSERT_TRUE(gone != rows.begin() && gone != rows.end());
  EXPECT_NEAR(std::prev(gone)->elevation_deg, 5, 0.02);

  const auto ends_silent = [&](int64_t from_ns, int64_t to_ns) {
    Scenario quiet = samples_only(settings);
    quiet.channels = {quiet.channels[3]};
    const Streams samples = collect_streams(quiet, {.from_ns = from_ns, .to_ns = to_ns});
    return std::ranges::all_of(std::span(samples[0]).last(4000),
                               [](std::byte value) { return value == std::byte{0}; });
  };
  EXPECT_FALSE(ends_silent(gone->t_ns - 1'100'000'000, gone->t_ns - 1'000'000'000));
  EXPECT_TRUE(ends_silent(gone->t_ns - 2 * kNsPerSecond, gone->t_ns + 100'000'000));
}

class FailingSink final : public RecordSink {
 public:
  void consume_bytes(std::span<const std::byte> /*records*/) override { throw JobError("out of paper"); }
  void finish() override { ADD_FAILURE() << "a failed run must not finish its sinks"; }
};

TEST(Simulation, AFailingSinkEndsAWeekLongRun) {
  const Scenario scenario = samples_only({"/duration_s=604800", "/trajectory=null"});
  Simulation simulation(scenario, {.threads = 3});
  simulation.attach(simulation.channel(scenario.channels[1].name), std::make_unique<FailingSink>());
  EXPECT_THROW(simulation.run(), JobError);
}

TEST(Simulation, ASlowReaderHoldsTheRunBackAndLosesNothing) {
  const Scenario scenario = samples_only();
  Simulation simulation(scenario, {.threads = 2, .block_segments = 1});
  kernels::Ring::Reader reader(simulation.channel(scenario.channels[2].name).ring);
  std::future<void> run = std::async(std::launch::async, [&] { simulation.run(); });
  std::vector<std::byte> bytes;
  while (const auto block = reader.next()) {
    // The stream is 16 blocks long and its ring has 4 slots. A slot that was reused would change meanwhile.
    const bool ended = run.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    EXPECT_TRUE(!ended || block->first_index >= 12 * kernels::kSegmentSamples) << block->first_index;
    bytes.insert(bytes.end(), block->bytes.begin(), block->bytes.end());
  }
  run.get();
  EXPECT_TRUE(bytes == reference_streams()[2]);
}

TEST(Simulation, AReaderThatDiesWithABlockInHandLeavesTheOthersWhole) {
  const Scenario scenario = samples_only();
  Simulation simulation(scenario, {.threads = 2, .block_segments = 1});
  kernels::Ring& ring = simulation.channel(scenario.channels[2].name).ring;
  kernels::Ring::Reader survivor(ring);
  auto doomed =
      std::async(std::launch::async, [attached = std::make_unique<kernels::Ring::Reader>(ring)]() mutable {
        const auto reader = std::move(attached);
        reader->next();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));  // the ring fills up
        throw JobError("out of paper");
      });
  std::future<void> run = std::async(std::launch::async, [&] { simulation.run(); });
  std::vector<std::byte> bytes;
  while (const auto block = survivor.next())
    bytes.insert(bytes.end(), block->bytes.begin(), block->bytes.end());
  run.get();
  EXPECT_THROW(doomed.get(), JobError);
  EXPECT_TRUE(bytes == reference_streams()[2]);
}

}  // namespace
}  // namespace navforge
