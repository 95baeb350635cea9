#include <gmock/gmock.h>

#include "../../car/scenes.hpp"
#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"

namespace navforge {
namespace {

using namespace sim;

using testing::kSceneOrigin;
using testing::straight_run;

TEST(FeatureCamera, ProjectsWithDistortionAndHidesWhatIsBehindAnObstacle) {
  const std::vector<Landmark> landmarks = {
      {1, {10, 4.5, 1.25}}, {2, {10, 2, 0}}, {3, {0, 2, 0}}, {4, {10, 0.5, 90}}};
  const auto arena = std::make_shared<Arena>(
      testing::walled_room(10, 6), std::vector{Obstacle{.path_m = {{8, 2}}, .radius_m = 0.3}}, landmarks);
  CameraConfig config = {
      {.mount = {Eigen::Vector3d::Zero(), Eigen::Matrix3d{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}},
       .k1 = -0.1,
       .k2 = 0.01,
       .p1 = 0.01,
       .p2 = 0.02}};
  std::vector<CameraRecord> records(400);
  CameraSource(config, arena, straight_run(0), kSceneOrigin, 1).produce(0, records);

  // By hand from OpenCV's formula: x = -0.5, y = -0.25, r^2 = 0.3125, and the radial factor is 0.96972656.
  const Eigen::Array2d expected_px(319.5 + 400 * (-0.48486328 + 0.0025 + 0.01625),
                                   239.5 + 400 * (-0.24243164 + 0.004375 + 0.005));
  Eigen::Array2d sum_px = Eigen::Array2d::Zero();
  double sum_px2 = 0;
  for (const CameraRecord& record : records) {
    ASSERT_EQ(record.count, 1);
    ASSERT_EQ(record.slots[0].id, 1);
    const Eigen::Array2d error_px = Eigen::Array2d(record.slots[0].u_px, record.slots[0].v_px) - expected_px;
    sum_px += error_px;
    sum_px2 += error_px.square().sum();
  }
  EXPECT_LT(sum_px.abs().maxCoeff() / 400, 0.08);
  EXPECT_NEAR(std::sqrt(sum_px2 / 800), config.camera.noise_px, 0.04);
  EXPECT_TRUE(config.camera.ray_of(expected_px).isApprox(Eigen::Vector3d(-0.5, -0.25, 1).normalized(), 1e-6));
}

// Each track is triangulated from the truth, and the point projected back through a pinhole.
TEST(FeatureCamera, LandmarksStandStillAndStayInViewOnASlope) {
  const Scenario scenario =
      testing::office_scenario(R"({"mission": null, "lidar": null, "imus": null, "duration_s": null,
      "odometer": null, "vehicle": null, "origin": {"pitch_deg": 20},
      "trajectory": {"speed_mps": 2, "segments": [{"duration_s": 8}]},
      "camera": {"position_m": [0, 2.5, 0.5], "noise_px": 0, "k1": 0, "k2": 0, "max_range_m": 6}})");
  std::vector<CameraRecord> records(80);
  std::ranges::find(scenario.sensors, "camera", &Sensor::name)
      ->make_source({})
      ->produce_bytes(0, std::as_writable_bytes(std::span(records)));

  using Sight = Eigen::ParametrizedLine<double, 3>;
  std::map<int, std::vector<Sight>> tracks;
  const Eigen::Vector3d start_m = scenario.stage.trajectory->state_at(0).position_ecef_m;
  for (const CameraRecord& record : records) {
    const BodyState body = scenario.stage.trajectory->state_at(record.t_ns);
    for (const Feature& feature : record.frame().features) {
      const Eigen::Vector3d ray(400, 319.5 - feature.u_px, 239.5 - feature.v_px);
      tracks[feature.id].emplace_back(body.point_position_ecef_m({0, 2.5, 0.5}) - start_m,
                                      body.ecef_R_body * ray.normalized());
    }
  }
  double farthest_m = 0;
  for (const auto& [id, sights] : tracks) {
    if (sights.size() < 3) continue;
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d sum_m = Eigen::Vector3d::Zero();
    for (const Sight& sight : sights) {
      const Eigen::Matrix3d across =
          Eigen::Matrix3d::Identity() - sight.direction() * sight.direction().transpose();
      normal += across;
      sum_m += across * sight.origin();
    }
    const Eigen::Vector3d point_m = normal.inverse() * sum_m;
    for (const Sight& sight : sights)
      EXPECT_LT(400 * sight.distance(point_m) / (point_m - sight.origin()).norm(), 0.01) << id;
    farthest_m = std::max(farthest_m, point_m.norm());
  }
  EXPECT_GT(farthest_m, 15);
}

}  // namespace
}  // namespace navforge
