#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/sim/world/scene/reflections.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge {
namespace {

using namespace gnss;
using namespace sim;

Eigen::Vector3d towards(double azimuth_deg, double elevation_deg) {
  const double azimuth = azimuth_deg * kRadPerDeg;
  const double elevation = elevation_deg * kRadPerDeg;
  return {std::sin(azimuth) * std::cos(elevation), std::cos(azimuth) * std::cos(elevation),
          std::sin(elevation)};
}

Building box(double east_m, double north_m, double width_m, double length_m, double top_m,
             double loss_db = 6) {
  return {{rectangle({east_m, north_m}, {width_m, length_m}, 0)}, top_m, {loss_db}};
}

std::vector<Reflection> reflections(const Town& town, const Eigen::Vector3d& antenna_m,
                                    const Eigen::Vector3d& sight) {
  return find_reflections(town, {}, {antenna_m, sight}, SIZE_MAX, [](const Reflection&) { return 1; });
}

const Eigen::Vector3d kAntennaM(0, 0, 2);

// Its near face is 10 m east, 20 m wide, and 10 m above the antenna.
TEST(Town, ABoxCastsItsShadow) {
  const Town town({box(15, 0, 10, 20, 12)});
  EXPECT_TRUE(town.blocks(kAntennaM, towards(90, 44.9)));
  EXPECT_FALSE(town.blocks(kAntennaM, towards(90, 45.1)));
  EXPECT_TRUE(town.blocks(kAntennaM, towards(45.1, 10)));
  EXPECT_FALSE(town.blocks(kAntennaM, towards(44.9, 10)));
  EXPECT_FALSE(town.blocks(kAntennaM, towards(270, 10)));
  EXPECT_TRUE(town.blocks({15, 0, 2}, towards(0, 90)));
  EXPECT_FALSE(town.blocks({15, 0, 13}, towards(0, 1)));
}

// It is 20 m wide, and from 18 to 22 m above the antenna.
TEST(Town, ABridgeShadowsOnlyWhatIsBehindIt) {
  Building bridge = box(0, 0, 20, 100, 24);
  bridge.bottom_m = 20;
  const Town town({bridge});
  EXPECT_FALSE(town.contains(kAntennaM));
  EXPECT_TRUE(town.contains({0, 0, 21}));
  EXPECT_TRUE(town.blocks(kAntennaM, towards(0, 90)));
  EXPECT_FALSE(town.blocks(kAntennaM, towards(0, 90), 17));
  EXPECT_TRUE(town.blocks(kAntennaM, towards(90, 61)));  // atan(18 / 10) is 60.9 degrees
  EXPECT_FALSE(town.blocks(kAntennaM, towards(90, 60.8)));
  // From 20 m before its face: under it up to atan(18 / 40), and over it from atan(22 / 20).
  for (const auto& [elevation_deg, blocked] :
       {std::pair(24.1, false), {24.3, true}, {47.6, true}, {47.8, false}})
    EXPECT_EQ(town.blocks({-30, 0, 2}, towards(90, elevation_deg)), blocked) << elevation_deg;
  EXPECT_EQ(reflections(town, {-30, 0, 2}, towards(270, 45)).size(), 1);
  EXPECT_EQ(reflections(town, {-30, 0, 2}, towards(270, 30)).size(), 0);
}

TEST(Town, ACourtyardSeesTheSkyAboveItsWalls) {
  Building block = box(0, 0, 60, 60, 12);
  block.rings.push_back(rectangle({0, 0}, {20, 20}, 0));
  const Town town({block});
  EXPECT_FALSE(town.contains(kAntennaM));
  EXPECT_TRUE(town.contains({20, 0, 2}));
  EXPECT_TRUE(town.blocks(kAntennaM, towards(0, 44)));
  ASSERT_EQ(reflections(town, kAntennaM, towards(0, 46)).size(), 0);  // the bounce would be above the roof
  ASSERT_EQ(reflections(town, {0, -8, 2}, towards(0, 46)).size(), 1);
}

// The face is 10 m west. From azimuth 60 the bounce is 10 / tan 60 north, and 10 / sin 60 tan 30 higher.
TEST(Town, AWallReflectsAsAMirror) {
  const Eigen::Vector3d sight = towards(60, 30);
  const Building wall = box(-15, 0, 10, 20, 9);
  const std::vector<Reflection> found = reflections(Town({wall, wall}), kAntennaM, sight);
  ASSERT_EQ(found.size(), 1);
  EXPECT_LT((found[0].point_m - Eigen::Vector3d(-10, 5.773503, 8.666667)).norm(), 1e-5);
  EXPECT_NEAR(found[0].extra_m, 15, 1e-9);  // 2 x 10 m x cos 30 x sin 60

  const auto count = [&](std::vector<Building> buildings) {
    return reflections(Town(std::move(buildings)), kAntennaM, sight).size();
  };
  EXPECT_EQ(count({box(-15, 0, 10, 20, 8.6)}), 0) << "too low";
  EXPECT_EQ(count({box(-15, 0, 10, 11, 9)}), 0) << "too short";
  EXPECT_EQ(count({wall, box(-5, 2.9, 1, 0.5, 6)}), 0) << "the leg to the antenna is blocked";
  EXPECT_EQ(count({wall, box(0, 11.5, 1, 1, 30)}), 0) << "the leg from the satellite is blocked";
  EXPECT_EQ(count({{wall.rings, 9}}), 0) << "it does not reflect";
}

RC_GTEST_PROP(Town, TheIndexFindsWhatEachBuildingWouldAlone, (uint32_t seed)) {
  std::mt19937 random(seed);
  const auto uniform = [&](double least, double most) { return least + (most - least) * random() * 0x1p-32; };
  std::vector<Building> buildings(40);
  for (Building& building : buildings) {
    building = {{rectangle({uniform(-200, 200), uniform(-200, 200)}, {uniform(5, 40), uniform(5, 40)},
                           uniform(0, 7))},
                uniform(3, 80),
                {6}};
    if (random() % 3 == 0) building.bottom_m = uniform(0, building.top_m);
  }
  const Town town(buildings);
  const Eigen::Vector3d sight = towards(uniform(0, 360), uniform(2, 50));
  bool blocked = false;
  size_t clear_bounces = 0;
  for (const Building& building : buildings) {
    const Town alone({building});
    blocked = blocked || alone.blocks(kAntennaM, sight);
    for (const Reflection& wall : reflections(alone, kAntennaM, sight)) {
      const Eigen::Vector3d leg_m = wall.point_m - kAntennaM;
      RC_ASSERT(std::abs(leg_m.norm() - leg_m.dot(sight) - wall.extra_m) < 1e-9);
      clear_bounces += !town.blocks(kAntennaM, leg_m.normalized(), leg_m.norm() - 0.01) &&
                       !town.blocks(wall.point_m + 0.01 * sight, sight);
    }
  }
  RC_ASSERT(town.blocks(kAntennaM, sight) == blocked);
  RC_ASSERT(reflections(town, kAntennaM, sight).size() == clear_bounces);
}

// So Embree's own arithmetic, which differs between machines, cannot show in a result.
RC_GTEST_PROP(Town, ARangeIsThatOfTheNearestSolidToTheLastBit, (uint32_t seed)) {
  std::mt19937 random(seed);
  const auto uniform = [&](double least, double most) { return least + (most - least) * random() * 0x1p-32; };
  const Eigen::Vector3d middle_m(uniform(-9e4, 9e4), uniform(-9e4, 9e4), 0);
  const auto place_m = [&]() -> Eigen::Vector3d {
    return middle_m + Eigen::Vector3d::NullaryExpr([&] { return uniform(-60, 60); });
  };
  std::vector<Building> buildings(20);
  std::vector<Triangle> triangles(20);
  for (Building& building : buildings)
    building = {{rectangle(place_m().head<2>(), {uniform(1, 20), 5}, uniform(0, 7))}, uniform(-20, 20)};
  for (Triangle& triangle : triangles) triangle = {{place_m(), place_m(), place_m()}};
  const Town town(buildings, triangles);
  for (size_t i = 0; i < 100; ++i) {
    // At a corner, where rounding decides.
    const Building& aim = buildings[i % buildings.size()];
    Line line = Line::between(
        place_m(), i % 2 == 0 ? triangles[i % 20].corners_m[0]
                              : Eigen::Vector3d(aim.rings[0][0].x(), aim.rings[0][0].y(), aim.top_m));
    line.length_m = 1000;
    double nearest_m = INFINITY;
    for (const Building& building : buildings) nearest_m = std::min(nearest_m, line.hit_m(building));
    for (const Triangle& triangle : triangles) nearest_m = std::min(nearest_m, line.hit_m(triangle));
    RC_ASSERT(town.first_hit(line).range_m == (nearest_m <= line.length_m ? nearest_m : INFINITY));
  }
}

TEST(Terrain, IsUnderTheLowerOfTwoRoadsThatCross) {
  const Terrain terrain({{-50, 0, 0}, {50, 0, 0}, {50, 50, 3}, {0, 50, 6}, {0, -50, 6}});
  EXPECT_EQ(terrain.level_m({0.5, 2}), 0);
  EXPECT_EQ(terrain.level_m({1, -30}), 6);
  EXPECT_EQ(terrain.level_m({70, 25}), 1.5);
}

TEST(Pattern, IsBilinearAndWrapsThroughForward) {
  const AntennaPattern pattern = {{90, 270}, {{{0, 90}, {-10, 0}}, {{0, 90}, {-30, 0}}}};
  EXPECT_NEAR(pattern.gain_db({0, -1, 0}), -10, 1e-9);  // to the right
  EXPECT_NEAR(pattern.gain_db({0, 1, 1}), -15, 1e-9);
  EXPECT_NEAR(pattern.gain_db({1, -1, 0}), -15, 1e-9);
  EXPECT_NEAR(pattern.gain_db({1, 1, -5}), -25, 1e-9);
}

TEST(Surroundings, BoundTheirRays) {
  const SatelliteId a = {System::kGps, 1};
  const SatelliteId b = {System::kGps, 2};
  const Surroundings around = {.buildings = Town(),
                               .town = Town({box(0, 0, 1, 1, 1, 40), box(9, 0, 1, 1, 1, 20)}),
                               .most_reflections = 3,
                               .ground = Ground{0.3, {20}},
                               .echoes = {{.satellites = {a}, .span = {0, 10}},
                                          {.satellites = {a, b}, .loss_db = 20, .span = {9, 20}},
                                          {.satellites = {a}, .span = {10, 20}}}};
  EXPECT_EQ(around.ray_bound().count, 1 + 3 + 1 + 2);
  EXPECT_NEAR(around.ray_bound().amplitude, 1 + 0.3 + 0.1 + 1.1, 1e-12);
}

}  // namespace
}  // namespace navforge
