#include <gmock/gmock.h>

#include <navforge/navforge.hpp>
#include <random>

#include "machine.hpp"
#include "navforge/engine/runtime/collect.hpp"
#include "navforge/kernels/core/cuda_lane.hpp"
#include "navforge/kernels/search/searcher.hpp"

namespace navforge {
namespace {

using kernels::BackendKind;
using Bytes = std::vector<std::byte>;

constexpr const char* kPair = R"({
  "version": 1, "seed": 5, "duration_s": 2, "sky": {"satellites": ["G04", "G18"]},
  "antennas": [{"name": "a"}, {"name": "b", "position_m": [0, 0.1, 0]}],
  "channels": [{"name": "a", "antenna": "a", "sample_rate_hz": 2600000},
               {"name": "b", "antenna": "b", "sample_rate_hz": 2600000}]})";

sim::Scenario without_sensors(std::string_view json) {
  sim::Scenario scenario = sim::parse_scenario(json);
  scenario.sensors.clear();
  return scenario;
}

int64_t counted(const std::string& name) {
  const std::scoped_lock lock(cuda_double::machine().mutex);
  return cuda_double::machine().counts[name];
}

Bytes downloaded(std::span<const std::byte> device, int gpu) {
  Bytes host(device.size());
  kernels::on_gpu(gpu, [&] { kernels::CudaLane(gpu).deliver(device.data(), {host.data(), host.size()}); });
  return host;
}

TEST(CudaPipeline, GivesTheReferencesBytesInEveryFormatOnOneDeviceAndOnTwo) {
  for (const std::string_view format : kernels::kFormatNames) {
    const sim::Scenario scenario = without_sensors(fmt::format(R"({{
      "version": 1, "seed": 8, "duration_s": 1, "sky": {{"satellites": ["G04", "G18", "E01", "E02", "E03", "E09"]}},
      "trajectory": {{"speed_mps": 30, "segments": [{{"duration_s": 5, "turn_deg": 20}}]}},
      "surroundings": {{"interference": [{{"kind": "chirp", "js_db": 15, "sweep_hz": 1e6, "period_s": 1e-4, "azimuth_deg": 10}}]}},
      "channels": [{{"signals": ["gps_l1ca", "galileo_e1"], "sample_rate_hz": 9.1e6, "lo_hz": 1573.2e6, "format": "{}"}}]}})",
                                                               format));
    // The slice starts and ends within a segment.
    runtime::RunOptions options = {.backend = {BackendKind::kReference},
                                   .threads = 2,
                                   .from_ns = 100'000'100,
                                   .to_ns = 118'000'000,
                                   .block_segments = 1};
    const auto expected = runtime::collect_streams(scenario, options);
    for (const int gpu_count : {1, 2}) {
      options.backend = {.kind = BackendKind::kCuda, .gpu_count = gpu_count};
      const int64_t on_second = counted("kernels_on_1");
      EXPECT_TRUE(runtime::collect_streams(scenario, options) == expected) << format << " on " << gpu_count;
      EXPECT_EQ(counted("kernels_on_1") > on_second, gpu_count == 2);
    }
  }
}

// A run of twice the length differs only by its batches. Setting up may differ by a few buffers.
TEST(CudaPipeline, ABatchTakesAtMostFiveRuntimeCalls) {
  const sim::Scenario scenario = without_sensors(kPair);
  for (const bool on_gpu : {false, true}) {
    const auto calls_for = [&](int64_t batches) {
      const auto for_batches = [] {
        int64_t calls = counted("calls");
        for (const char* setting_up :
             {"cudaSetDevice", "cudaMalloc", "cudaFree", "cudaHostAlloc", "cudaFreeHost"})
          calls -= counted(setting_up);
        return std::pair(calls, counted("calls") - calls);
      };
      const auto before = for_batches();
      {
        runtime::Simulation simulation(
            scenario, {.backend = {BackendKind::kCuda},
                       .threads = 2,
                       .to_ns = batches * kernels::kSegmentSamples * kNsPerSecond / 2'600'000,
                       .block_segments = 1,
                       .samples_on_gpu = on_gpu,
                       .all_streams = false});
        simulation.channel("a");
        simulation.run();
      }
      return std::pair(for_batches().first - before.first, for_batches().second - before.second);
    };
    calls_for(1);  // finds the GPUs
    const auto [short_calls, short_setup] = calls_for(30);
    const auto [long_calls, long_setup] = calls_for(70);
    EXPECT_LE(long_calls - short_calls, 5 * 40) << on_gpu;
    EXPECT_GE(long_calls - short_calls, 4 * 40 - 4) << on_gpu;
    EXPECT_LT(long_setup - short_setup, 20) << on_gpu;
  }
  EXPECT_GE(counted("most_busy_streams"), 2);
  EXPECT_LE(counted("most_busy_streams"), 3);
  EXPECT_EQ(counted("device_bytes"), 0);
  EXPECT_EQ(counted("pinned_bytes"), 0);
}

// G04 is switched off within the run, so its planner lets go of the table while batches still wait.
TEST(CudaPipeline, ATableOutlivesTheBatchesThatUseIt) {
  const sim::Scenario scenario = without_sensors(R"({
    "version": 1, "duration_s": 1, "sky": {"satellites": ["G04", "G18"], "events": [{"satellite": "G04", "from_s": 0.2, "outage": true}]},
    "channels": [{"sample_rate_hz": 2600000}]})");
  EXPECT_TRUE(runtime::collect_streams(scenario, {.backend = {BackendKind::kCuda}, .block_segments = 1}) ==
              runtime::collect_streams(scenario, {}));
}

TEST(CudaPipeline, BlocksThatAReaderKeepsAreNotAllPinned) {
  const sim::Scenario scenario = without_sensors(kPair);
  runtime::Simulation simulation(
      scenario, {.backend = {BackendKind::kCuda}, .block_segments = 1, .all_streams = false});
  kernels::Ring::Reader reader(simulation.channel("a").ring);
  std::vector<std::pair<kernels::Ring::Block, std::shared_ptr<std::byte[]>>> kept;
  simulation.run_for([&] {
    while (const auto block = reader.next()) kept.emplace_back(*block, reader.keep());
  });
  Bytes all;
  int pinned = 0;
  for (const auto& [block, owner] : kept) {
    all.insert(all.end(), block.bytes.begin(), block.bytes.end());
    pinned += block.place.kind == kernels::Place::kPinned ? 1 : 0;
  }
  EXPECT_EQ(kept.size(), 80);
  EXPECT_THAT(pinned, ::testing::AllOf(::testing::Ge(4), ::testing::Le(12)));
  EXPECT_TRUE(all == runtime::collect_streams(scenario, {})[0]);
}

// The reader's copy of each block is still pending when it lets the block go.
TEST(CudaPipeline, ADeviceBlockIsNotWrittenAgainWhileItsReadersWorkIsPending) {
  const sim::Scenario scenario = without_sensors(kPair);
  const Bytes expected = runtime::collect_streams(scenario, {})[1];
  const std::shared_ptr<std::byte[]> copy = kernels::allocate_pinned(expected.size(), 1);
  runtime::Simulation simulation(scenario, {.backend = {.kind = BackendKind::kCuda, .first_gpu = 1},
                                            .block_segments = 1,
                                            .samples_on_gpu = true,
                                            .all_streams = false});
  kernels::Ring::Reader reader(simulation.channel("b").ring);
  std::set<const std::byte*> memories;
  kernels::on_gpu(1, [&] {
    kernels::CudaLane lane(1);
    simulation.run_for([&] {
      while (const auto block = reader.next()) {
        lane.copy(copy.get() + 2 * block->first_index, block->bytes.data(), block->bytes.size(),
                  cudaMemcpyDeviceToHost);
        memories.insert(block->bytes.data());
      }
    });
    lane.wait();
  });
  EXPECT_LT(memories.size(), 20);
  EXPECT_TRUE(std::ranges::equal(expected, std::span(copy.get(), expected.size())));
}

TEST(CudaLibrary, PutsAnArraysSamplesInOnePieceOfDeviceMemory) {
  const api::Scenario scenario = api::Scenario::parse(kPair);
  const api::RunOptions on_host = {.from_s = 0.0100004, .to_s = 0.1, .backend = "reference"};
  Bytes expected;
  for (const char* name : {"b", "a"}) {
    const api::Samples one = scenario.samples(name, on_host);
    expected.insert(expected.end(), one.bytes.begin(), one.bytes.end());
  }
  const api::RunOptions options = {
      .from_s = on_host.from_s, .to_s = on_host.to_s, .backend = "cuda", .device = "cuda:1"};
  const int64_t downloads = counted("downloads");
  const api::Samples whole = scenario.array_samples({"b", "a"}, options);
  const std::optional<api::Samples> block = scenario.array_blocks({"b", "a"}, options)({});
  EXPECT_EQ(counted("downloads"), downloads);
  ASSERT_EQ(whole.gpu, 1);
  EXPECT_EQ(whole.first_index, 26'002);
  EXPECT_TRUE(downloaded(whole.bytes, 1) == expected);
  EXPECT_TRUE(downloaded(block.value().bytes, block->gpu) == expected);

  Bytes host(expected.size());
  EXPECT_THROW(scenario.samples_into({"b", "a"}, host, options), api::InputError);
  EXPECT_THROW(scenario.samples_into({"a"}, whole.bytes, options), api::InputError);
  EXPECT_THROW(scenario.samples("a", {.backend = "cpu", .device = "cuda"}), api::InputError);
  EXPECT_THROW(scenario.samples("a", {.backend = "cuda:0", .device = "cuda:1"}), api::InputError);
}

TEST(CudaSearch, KeepsItsMemoryAndItsPlansWithinBounds) {
  constexpr int kCells = 16384;
  std::mt19937 random(1);
  std::vector<std::complex<float>> values(3 * kCells);
  std::ranges::generate(values, [&] { return std::polar(1.0F, static_cast<float>(random() % 1000)); });
  const auto search = [&](kernels::Searcher& searcher, int cells, int bins) {
    std::vector<float> power(size_t{1} * bins * cells);
    searcher.load(std::span(values).subspan(cells, 2 * cells), cells, kernels::Blocks::kTwoPeriods);
    searcher.search(std::span(values).first(cells), {-bins / 2, bins, 0.1F}, power);
    return power;
  };
  {
    const std::unique_ptr<kernels::Searcher> gpu = kernels::make_cuda_searcher(1);
    for (int bins = 1; bins < 20; ++bins) search(*gpu, 64, bins);
    EXPECT_LE(counted("fft_plans"), 8);
    // 256 bins fill the memory that one transform may have.
    const std::vector<float> found = search(*gpu, kCells, 300);
    const std::vector<float> expected = search(*kernels::make_searcher({}), kCells, 300);
    const float mean =
        std::accumulate(expected.begin(), expected.end(), 0.0) / static_cast<double>(expected.size());
    EXPECT_TRUE(std::ranges::equal(found, expected,
                                   [&](float a, float b) { return std::abs(a - b) < 1e-4F * mean; }));
    EXPECT_LT(counted("most_device_bytes"), 180 << 20);
  }
  EXPECT_EQ(counted("fft_plans"), 0);
}

}  // namespace
}  // namespace navforge
