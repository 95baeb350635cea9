#include "navforge/nav/control/seen_ground.hpp"

#include "navforge/nav/control/footprint.hpp"

namespace navforge::control {

// The newest view is always the last scan. It stays once the car is far enough from the one before.
void SeenGround::add(const DeskewedScan& scan, const Pose2& map_T_body) {
  if (views_.size() > 1 && are_close(views_[0].map_T_body, views_[1].map_T_body,
                                     {geometry_.half_m.x() / 2, options_.view_step_rad}))
    views_.pop_front();
  views_.push_front({scan, map_T_body});
  if (views_.size() > options_.kept_views) views_.pop_back();
}

bool SeenGround::shows(const Eigen::Vector2d& point_m) const {
  return std::ranges::any_of(views_, [&](const View& view) {
    return Footprint(view.map_T_body, geometry_).gap_m(point_m) < geometry_.margin_m ||
           view.scan.sees_through(point_m);
  });
}

std::vector<Eigen::Vector2d> SeenGround::unseen_along(std::span<const PathPoint> leg,
                                                      const planning::FreeSpace& known) const {
  constexpr int kStepsAcross = 6;
  std::vector<Eigen::Vector2d> unseen_m;
  double last_m = INFINITY;
  for (const PathPoint& point : leg) {
    if (point.distance_m > last_m) break;
    // Whatever a reversing car covers, its rear edge or its sides have passed.
    for (int step = 0; step <= kStepsAcross; ++step) {
      const double share = 2.0 * step / kStepsAcross - 1;
      for (const Eigen::Array2d& halves : {Eigen::Array2d(-1, share), {share, -1}, {share, 1}}) {
        const Eigen::Vector2d point_m = point.map_T_body * (Eigen::Vector2d(geometry_.centre_m, 0) +
                                                            (halves * geometry_.half_m.array()).matrix());
        if ((!known.is_open_ground() && known.wall_distance_m(point_m) > 0) || shows(point_m)) continue;
        unseen_m.push_back(point_m);
        last_m = std::min(last_m, point.distance_m + geometry_.half_m.x());
      }
    }
  }
  return unseen_m;
}

}  // namespace navforge::control
