#include "rig.hpp"

#include <algorithm>
#include <random>

#include "navforge/engine/sim/car/car_model.hpp"

namespace navforge::testing {
namespace {

using namespace sim;

constexpr double kRouteTickS = 0.01;

void drive_tick(CarState& car, const Command& command, Route& route) {
  for (int half = 0; half < 2; ++half) car = stepped(car, kTenthScaleVehicle, command, kRouteTickS / 2);
  route.push_back(car.map_T_body);
}

bool is_jump(const Pose2& from, const Pose2& to) { return (to.position_m() - from.position_m()).norm() > 1; }

class Sensors {
 public:
  Sensors(const Arena& arena, const Route& route, const Rig& rig)
      : arena_(arena), route_(route), rig_(rig), random_(rig.seed) {}

  // It knows nothing of sideslip.
  Odometry odometry(size_t tick) {
    if (tick > 0 && !is_jump(route_[tick - 1], route_[tick])) {
      const Pose2 step = route_[tick - 1].inverse() * route_[tick];
      const double way_m = step.x_m * (rig_.odometer_scale + noise(0.02));
      const double turn_rad = step.yaw_rad + kRouteTickS * (rig_.gyro_bias_radps + noise(0.005));
      odom_T_body_ = odom_T_body_ * Pose2{way_m, way_m * turn_rad / 2, turn_rad};
    }
    return {static_cast<int64_t>(tick) * kTickNs, odom_T_body_};
  }

  Scan scan(int64_t end_ns) {
    Scan scan = {0,  rig_.scan_ticks * kTickNs / 720, {0.25, 0.02, 0.1}, -135 * kRadPerDeg, 0.5 * kRadPerDeg,
                 30, std::vector<float>(541)};
    scan.t_ns = end_ns - scan.end_ns();
    const Arena::Snapshot snapshot(arena_, end_ns);
    for (size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
      Pose2 ray = pose_at(route_, scan.t_ns + scan.beam_ns * static_cast<int64_t>(beam)) * scan.body_T_lidar;
      ray.yaw_rad += scan.angle_rad(beam);
      const double range_m =
          snapshot.range_m(sim::Arena::level_line(ray, 0, scan.max_range_m)) + noise(rig_.range_noise_m);
      scan.ranges_m[beam] = random_() % 200 == 0 ? NAN : static_cast<float>(range_m);
    }
    return scan;
  }

  // One feature in fifty is taken for another.
  CameraFrame frame(int64_t t_ns) {
    const Camera camera = forward_camera();
    const Pose2 body = pose_at(route_, t_ns);
    const Pose2 body_T_map = body.inverse();
    const Eigen::Vector2d eye_m = body * Eigen::Vector2d(camera.mount.position_body_m.head<2>());
    CameraFrame frame = {t_ns};
    for (const Landmark& landmark : arena_.landmarks()) {
      Eigen::Vector3d body_m = landmark.position_map_m;
      const Eigen::Vector2d sight_m = body_m.head<2>() - eye_m;
      if (sight_m.norm() > 15) continue;
      body_m.head<2>() = body_T_map * Eigen::Vector2d(body_m.head<2>());
      const auto pixel =
          camera.pixel_of(camera.mount.body_R_sensor.transpose() * (body_m - camera.mount.position_body_m));
      const Pose2 ray = {eye_m.x(), eye_m.y(), std::atan2(sight_m.y(), sight_m.x())};
      if (!pixel || std::isfinite(arena_.range_m(ray, sight_m.norm() - 0.02, t_ns))) continue;
      const int32_t id =
          random_() % 50 == 0 ? arena_.landmarks()[random_() % arena_.landmarks().size()].id : landmark.id;
      frame.features.push_back({id, static_cast<float>(pixel->x() + noise(camera.noise_px)),
                                static_cast<float>(pixel->y() + noise(camera.noise_px))});
    }
    return frame;
  }

 private:
  double noise(double sigma) { return sigma * normal_(random_); }

  const Arena& arena_;
  const Route& route_;
  Rig rig_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  Pose2 odom_T_body_ = {5, -3, 1};
};

}  // namespace

Pose2 pose_at(const Route& route, int64_t t_ns) {
  const size_t tick = t_ns / kTickNs;
  if (tick + 1 >= route.size() || is_jump(route[tick], route[tick + 1])) return route[tick];
  return between(route[tick], route[tick + 1], static_cast<double>(t_ns % kTickNs) / kTickNs);
}

OccupancyGrid ring_map(bool bare) {
  OccupancyGrid map = {{}, 0.05, 600, 400, std::vector(240'000, Occupancy::kOccupied)};
  const auto fill = [&](double left_m, double low_m, double right_m, double high_m, Occupancy value) {
    for (auto y = std::lround(low_m * 20); y < std::lround(high_m * 20); ++y)
      std::fill(&map.at(std::lround(left_m * 20), y), &map.at(std::lround(right_m * 20), y), value);
  };
  fill(1, 1, 29, 19, Occupancy::kFree);
  fill(5, 5, 25, 15, Occupancy::kOccupied);
  if (bare) return map;
  fill(8, 5, 10, 7, Occupancy::kFree);
  fill(19, 5, 20, 6, Occupancy::kFree);
  fill(22, 9, 25, 12, Occupancy::kFree);
  fill(12, 13.5, 17, 15, Occupancy::kFree);
  fill(5, 11, 6, 12.5, Occupancy::kFree);
  for (const auto& [x_m, y_m] :
       {std::pair(6.0, 1.0), {14, 1}, {15.5, 1}, {28.3, 6}, {23, 18.3}, {9, 18.3}, {1, 18.3}, {1, 7}})
    fill(x_m, y_m, x_m + 0.7, y_m + 0.7, Occupancy::kOccupied);
  return map;
}

Route route_through(const Pose2& start, const std::vector<Eigen::Vector2d>& points_m, double speed_mps) {
  CarState car = {start};
  Route route = {start};
  for (const Eigen::Vector2d& point_m : points_m) {
    while ((point_m - car.map_T_body.position_m()).norm() > 1.5) {
      const Eigen::Vector2d ahead_m = car.map_T_body.inverse() * point_m;
      const double most_rad = std::min(0.35, 2 / (speed_mps * speed_mps));
      drive_tick(car,
                 {0, speed_mps, std::clamp(0.3 * std::atan2(ahead_m.y(), ahead_m.x()), -most_rad, most_rad)},
                 route);
    }
  }
  return route;
}

Route ring_route(double speed_mps) {
  return route_through({3, 3, 0}, {{27, 3}, {27, 17}, {3, 17}, {3, 3}, {14, 3}}, speed_mps);
}

Route wander(OccupancyGrid map, const Pose2& start, double duration_s, double speed_mps) {
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const bool on_edge = x % (map.width - 1) == 0 || y % (map.height - 1) == 0;
      if (on_edge || map.at(x, y) == Occupancy::kUnknown) map.at(x, y) = Occupancy::kOccupied;
    }
  }
  const Arena arena(std::move(map));
  CarState car = {start};
  Route route = {start};
  const auto room_m = [&](double angle_rad) {
    double least_m = 4;
    for (const double side_m : {-0.25, -0.12, 0.0, 0.12, 0.25})
      least_m =
          std::min(least_m, arena.range_m(car.map_T_body * Pose2{0, 0, angle_rad} * Pose2{0, side_m}, 4, 0));
    return least_m;
  };
  for (int backing = 0; static_cast<double>(route.size()) * kRouteTickS < duration_s; --backing) {
    double best_rad = 0;
    for (const double angle_rad : {0.25, -0.25, 0.5, -0.5, 0.9, -0.9, 1.4, -1.4}) {
      if (room_m(angle_rad) > room_m(best_rad) + 0.2) best_rad = angle_rad;
    }
    if (room_m(0) < 0.9) backing = 8;
    if (room_m(std::numbers::pi) < 0.5) backing = 0;
    const Command command =
        backing > 0 ? Command{0, -0.7, -0.4} : Command{0, speed_mps * room_m(0) / 4, 0.4 * best_rad};
    for (int tick = 0; tick < 10; ++tick) drive_tick(car, command, route);
  }
  return route;
}

Route standing(const Pose2& pose, double duration_s) {
  return Route(std::lround(duration_s / kRouteTickS), pose);
}

Route joined(Route first, const Route& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Camera forward_camera() {
  return {.mount = {{0.3, 0, 0.2}, Eigen::Matrix3d{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}}};
}

std::vector<Message> sense(const Arena& arena, const Route& route, const Rig& rig) {
  Sensors sensors(arena, route, rig);
  std::vector<Message> messages;
  for (size_t tick = 0; tick < route.size(); ++tick) {
    const Odometry odometry = sensors.odometry(tick);
    if (rig.lidar && tick > 0 && tick % rig.scan_ticks == 0)
      messages.push_back({tick, sensors.scan(odometry.t_ns)});
    if (rig.camera && tick % 10 == 3) messages.push_back({tick, sensors.frame(odometry.t_ns)});
    if (tick % 2 == 0) messages.push_back({tick, odometry});
  }
  return messages;
}

}  // namespace navforge::testing
