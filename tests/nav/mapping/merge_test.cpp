#include "navforge/nav/mapping/merge.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

namespace navforge::testing {
namespace {

OccupancyGrid random_grid(std::mt19937& random) {
  const auto within = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  OccupancyGrid grid = {{within(1), within(1), within(3)}, 0.1 + within(0.07), 20, 12};
  constexpr Occupancy kValues[] = {Occupancy::kUnknown, Occupancy::kFree, Occupancy::kOccupied};
  for (int i = 0; i < grid.width * grid.height; ++i) grid.cells.push_back(kValues[random() % 3]);
  return grid;
}

RC_GTEST_PROP(MergedMap, KeepsWhatWasKnownAndEveryNewWall, (uint32_t seed)) {
  std::mt19937 random(seed);
  const OccupancyGrid known = random_grid(random);
  const OccupancyGrid seen = random_grid(random);
  const OccupancyGrid both = mapping::merged(known, seen);
  for (int y = 0; y < known.height; ++y) {
    for (int x = 0; x < known.width; ++x) {
      if (known.at(x, y) != Occupancy::kUnknown)
        RC_ASSERT(both.value_at(known.centre_map_m(x, y), Occupancy::kUnknown) == known.at(x, y));
      const Eigen::Vector2d seen_m = seen.centre_map_m(x, y);
      if (seen.at(x, y) == Occupancy::kOccupied &&
          known.value_at(seen_m, Occupancy::kUnknown) != Occupancy::kFree)
        RC_ASSERT(both.value_at(seen_m, Occupancy::kUnknown) == Occupancy::kOccupied);
    }
  }
}

// At 5 cm, 401 m square would be just over 64 million cells.
TEST(MergedMap, CoarsensToFitAMapFile) {
  const OccupancyGrid known = {{}, 0.05, 2, 1, {Occupancy::kOccupied, Occupancy::kFree}};
  const OccupancyGrid seen = {{401, 401}, 0.05, 1, 1, {Occupancy::kOccupied}};
  const OccupancyGrid both = mapping::merged(known, seen);
  EXPECT_EQ(both.resolution_m, 0.1);
  EXPECT_EQ(both.value_at({0.025, 0.025}, Occupancy::kUnknown), Occupancy::kOccupied);
  EXPECT_EQ(both.value_at({401.025, 401.025}, Occupancy::kUnknown), Occupancy::kOccupied);
}

}  // namespace
}  // namespace navforge::testing
