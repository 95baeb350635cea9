#include "navforge/nav/stack/map_cover.hpp"

namespace navforge::stack {

MapCover map_cover(const OccupancyGrid& map, const Scan& scan, const Pose2& map_T_body) {
  constexpr size_t kBeams = 60;
  const Pose2 lidar = map_T_body * scan.body_T_lidar;
  MapCover cover;
  int returns = 0;
  for (size_t beam = 0; beam < scan.ranges_m.size(); beam += 1 + scan.ranges_m.size() / kBeams) {
    if (!std::isfinite(scan.ranges_m[beam])) continue;
    ++returns;
    const Eigen::Vector2d along = Pose2{0, 0, lidar.yaw_rad + scan.angle_rad(beam)}.forward();
    // It stops short of the return, for errors in the pose.
    const double range_m = std::min(0.95 * scan.ranges_m[beam] - 0.3, 200.0);
    Occupancy cell = map.value_at(lidar.position_m(), Occupancy::kUnknown);
    for (int step = 1; step * map.resolution_m < range_m && cell != Occupancy::kOccupied; ++step)
      cell = map.value_at(lidar.position_m() + step * map.resolution_m * along, Occupancy::kUnknown);
    cover.beyond += cell == Occupancy::kUnknown ? 1 : 0;
    cover.through_walls += cell == Occupancy::kOccupied ? 1 : 0;
  }
  if (returns == 0)
    return {map.value_at(lidar.position_m(), Occupancy::kUnknown) == Occupancy::kFree ? 0.0 : 1.0};
  return {cover.beyond / returns, cover.through_walls / returns};
}

}  // namespace navforge::stack
