#include <fmt/core.h>
#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <fstream>

#include "navforge/engine/runtime/memory_limit.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/sim/channels/plan/channel_planner.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge::testing::memory {
namespace {

using namespace runtime;
using namespace sim;

// Tables are mapped, so malloc does not count them.
double allocated_bytes() {
  size_t size_pages = 0;
  size_t resident_pages = 0;
  size_t shared_pages = 0;
  std::ifstream("/proc/self/statm") >> size_pages >> resident_pages >> shared_pages;
  return static_cast<double>((resident_pages - shared_pages) * sysconf(_SC_PAGESIZE));
}

TEST(Memory, TheEstimateIsWhatTheTablesTake) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);  // a huge page would round them up
  for (const char* channel : {R"("signals": ["gps_l5", "galileo_e5a"], "sample_rate_hz": 25e6)",
                              R"("signals": ["gps_l1ca", "galileo_e1"], "sample_rate_hz": 5e6)"}) {
    const Scenario scenario = parse_scenario(fmt::format(
        R"({{"version": 1, "duration_s": 1, "sky": {{"elevation_mask_deg": 40}}, "channels": [{{{0}}}, {{{0}}}]}})",
        channel));
    const std::vector<MemoryPart> parts = table_memory(scenario.stage, scenario.channels, 0, kNsPerSecond);
    ASSERT_EQ(parts.size(), 1U) << "the second channel shares the first's";
    WaveformBank bank;
    ChannelPlanner planner(scenario.stage, scenario.channels[0], bank);
    kernels::Plan plan;
    malloc_trim(0);
    const double before = allocated_bytes();
    if (mallinfo2().uordblks == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
    planner.plan(0, 1, plan);
    malloc_trim(0);
    EXPECT_NEAR(static_cast<double>(parts[0].bytes) / (allocated_bytes() - before), 1, 0.15) << channel;
  }
}

TEST(Memory, TheRoomIsTheLeastThatAnyLimitLeaves) {
  const TempFolder root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/a/b", "sys/fs/cgroup/memory/old"})
    create_directories(root.path() / folder);
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 4000 kB\nSwapFree: 1000 kB\n");
  root.write("proc/self/status", "Name: navforge\nRssAnon: 1000 kB\n");
  EXPECT_EQ(memory_room(0, root.path()).bytes, 5000 * 1024);
  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
  root.write("sys/fs/cgroup/a/memory.max", "3072000\n");
  EXPECT_EQ(memory_room(0, root.path()).bytes, 2000 * 1024);
  root.write("proc/self/cgroup", "5:cpu:/a\n4:memory:/old\n");
  root.write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "2048000\n");
  EXPECT_EQ(memory_room(0, root.path()).bytes, 1000 * 1024);
  EXPECT_EQ(memory_room(0, root.path()).limit, "the cgroup's memory limit");
}

}  // namespace
}  // namespace navforge::testing::memory
