#include "navforge/engine/sim/world/scene/solids.hpp"

#include <algorithm>

namespace navforge::sim {

// A point is inside if a line due east from it crosses an odd number of walls.
bool Building::covers(const Eigen::Vector3d& point_m) const {
  bool inside = false;
  visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
    if ((a.y() > point_m.y()) != (b.y() > point_m.y()) &&
        point_m.x() < a.x() + (point_m.y() - a.y()) / (b.y() - a.y()) * (b.x() - a.x())) {
      inside = !inside;
    }
  });
  return inside;
}

Eigen::AlignedBox3d Building::bounds_m() const {
  Eigen::AlignedBox3d box;
  visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d&) {
    box.extend(Eigen::Vector3d(a.x(), a.y(), top_m));
  });
  box.min().z() = std::min(bottom_m, top_m);
  return box;
}

std::vector<Eigen::Vector2d> rectangle(const Eigen::Vector2d& middle_m, const Eigen::Vector2d& size_m,
                                       double heading_rad) {
  const Eigen::Vector2d right =
      size_m.x() / 2 * Eigen::Vector2d(std::cos(heading_rad), -std::sin(heading_rad));
  const Eigen::Vector2d ahead =
      size_m.y() / 2 * Eigen::Vector2d(std::sin(heading_rad), std::cos(heading_rad));
  return {middle_m - right - ahead, middle_m + right - ahead, middle_m + right + ahead,
          middle_m - right + ahead};
}

std::pair<double, double> Line::crossing_m(const Eigen::AlignedBox3d& box) const {
  double enter_m = 0;
  double leave_m = length_m;
  for (int axis = 0; axis < 3; ++axis) {
    const double per = 1 / std::copysign(std::max(std::abs(direction[axis]), 1e-15), direction[axis]);
    const double at_low_m = (box.min()[axis] - from_m[axis]) * per;
    const double at_high_m = (box.max()[axis] - from_m[axis]) * per;
    enter_m = std::max(enter_m, std::min(at_low_m, at_high_m));
    leave_m = std::min(leave_m, std::max(at_low_m, at_high_m));
  }
  return {enter_m, leave_m};
}

double Line::wall_hit_m(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Building& building) const {
  const auto cross = [](const Eigen::Vector2d& p, const Eigen::Vector2d& q) {
    return p.x() * q.y() - p.y() * q.x();
  };
  const Eigen::Vector2d to_a = a - from_m.head<2>();
  const Eigen::Vector2d to_b = b - from_m.head<2>();
  // Judged corner by corner, so that no line slips between two walls.
  const double side_a = cross(direction.head<2>(), to_a);
  const double side_b = cross(direction.head<2>(), to_b);
  if ((side_a > 0) == (side_b > 0)) return INFINITY;
  const double along_m = cross(to_a, to_b) / (side_b - side_a);
  return along_m > 0 && building.spans(from_m.z() + along_m * direction.z()) ? along_m : INFINITY;
}

double Line::lid_hit_m(const Building& building) const {
  double nearest_m = INFINITY;
  for (const double level_m : {building.top_m, building.bottom_m}) {
    if (direction.z() == 0 || level_m == Building::kGroundedM) continue;
    const double along_m = (level_m - from_m.z()) / direction.z();
    if (along_m > 0 && along_m < nearest_m && building.covers(at_m(along_m))) nearest_m = along_m;
  }
  return nearest_m;
}

double Line::hit_m(const Building& building) const {
  double nearest_m = lid_hit_m(building);
  building.visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
    nearest_m = std::min(nearest_m, wall_hit_m(a, b, building));
  });
  return nearest_m;
}

// Two triangles get exactly opposite signs for the edge that they share, so no line slips between them.
double Line::hit_m(const Triangle& triangle) const {
  const Eigen::Vector3d a = triangle.corners_m[0] - from_m;
  const Eigen::Vector3d b = triangle.corners_m[1] - from_m;
  const Eigen::Vector3d c = triangle.corners_m[2] - from_m;
  const Eigen::Vector3d sides(direction.dot(b.cross(c)), direction.dot(c.cross(a)),
                              direction.dot(a.cross(b)));
  if ((sides.minCoeff() < 0 && sides.maxCoeff() > 0) || sides.sum() == 0) return INFINITY;
  const double along_m = direction.dot(sides[0] * a + sides[1] * b + sides[2] * c) / sides.sum();
  return along_m > 0 ? along_m : INFINITY;
}

}  // namespace navforge::sim
