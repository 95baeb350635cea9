#include "navforge/engine/sim/world/town.hpp"

#include <algorithm>
#include <numeric>
#include <unsupported/Eigen/BVH>

namespace navforge::sim {
namespace {

using Bounds = Eigen::AlignedBox3d;

constexpr double kOffWallM = 1e-3;  // so that a wall does not block its own reflection

double cross(const Eigen::Vector2d& a, const Eigen::Vector2d& b) { return a.x() * b.y() - a.y() * b.x(); }

// Stops at the first wall for which `visit(start, end)` is true.
template <class Visit>
bool any_wall(const Building& building, const Visit& visit) {
  for (const std::vector<Eigen::Vector2d>& ring : building.rings) {
    for (size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++) {
      if (visit(ring[before], ring[i])) return true;
    }
  }
  return false;
}

// A point is inside if a line due east from it crosses an odd number of walls.
bool is_in_footprint(const Building& building, const Eigen::Vector3d& point_m) {
  bool inside = false;
  any_wall(building, [&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
    if ((a.y() > point_m.y()) != (b.y() > point_m.y()) &&
        point_m.x() < a.x() + (point_m.y() - a.y()) / (b.y() - a.y()) * (b.x() - a.x())) {
      inside = !inside;
    }
    return false;
  });
  return inside;
}

bool spans(const Building& building, double up_m) {
  return building.bottom_m <= up_m && up_m < building.top_m;
}

struct Line {
  Eigen::Vector3d from_m;
  Eigen::Vector3d direction;
  double length_m;

  bool meets(const Bounds& box) const {
    double enter_m = 0;
    double leave_m = length_m;
    for (int axis = 0; axis < 3; ++axis) {
      const double low_m = box.min()[axis] - from_m[axis];
      const double high_m = box.max()[axis] - from_m[axis];
      if (direction[axis] == 0) {
        if (low_m > 0 || high_m < 0) return false;
        continue;
      }
      const double at_low_m = low_m / direction[axis];
      const double at_high_m = high_m / direction[axis];
      enter_m = std::max(enter_m, std::min(at_low_m, at_high_m));
      leave_m = std::min(leave_m, std::max(at_low_m, at_high_m));
    }
    return enter_m <= leave_m;
  }

  // How far along it meets the wall from a to b, if it does.
  std::optional<double> hit_m(const Eigen::Vector2d& a, const Eigen::Vector2d& b,
                              const Building& building) const {
    const Eigen::Vector2d to_a = a - from_m.head<2>();
    const Eigen::Vector2d to_b = b - from_m.head<2>();
    // Judged corner by corner, so that no line slips between two walls.
    const double side_a = cross(direction.head<2>(), to_a);
    const double side_b = cross(direction.head<2>(), to_b);
    if ((side_a > 0) == (side_b > 0)) return std::nullopt;
    const double along_m = cross(to_a, to_b) / (side_b - side_a);
    if (along_m <= 0 || along_m > length_m || !spans(building, from_m.z() + along_m * direction.z()))
      return std::nullopt;
    return along_m;
  }

  bool crosses_underside(const Building& building) const {
    if (building.bottom_m == Building::kGroundedM || direction.z() == 0) return false;
    const double along_m = (building.bottom_m - from_m.z()) / direction.z();
    return along_m > 0 && along_m <= length_m && is_in_footprint(building, from_m + along_m * direction);
  }
};

// The wave from a wall arrives along the mirror image of the line of sight.
std::optional<WallReflection> bounce(const Building& building, const Eigen::Vector2d& a,
                                     const Eigen::Vector2d& b, const Eigen::Vector3d& antenna_m,
                                     const Eigen::Vector3d& sight) {
  Eigen::Vector3d normal(a.y() - b.y(), b.x() - a.x(), 0);
  const double side = normal.head<2>().dot(antenna_m.head<2>() - a);
  if (side * normal.dot(sight) <= 0) return std::nullopt;
  normal *= std::copysign(1 / normal.norm(), side);
  const double cos_incidence = normal.dot(sight);
  const Line arrival{antenna_m, sight - 2 * cos_incidence * normal, Town::kReachM};
  const std::optional<double> along_m = arrival.hit_m(a, b, building);
  if (!along_m) return std::nullopt;
  return WallReflection{antenna_m + *along_m * arrival.direction, normal,
                        2 * *along_m * cos_incidence * cos_incidence, *building.reflection_loss_db};
}

// The form in which Eigen's tree takes a search. It ends at the first object that gives true.
template <class Enters, class Visit>
struct TreeSearch {
  Enters intersectVolume;
  Visit intersectObject;
};

}  // namespace

struct Town::Index {
  Eigen::KdBVH<double, 3, int> tree;
  std::vector<Bounds> boxes;

  template <class Enters, class Visit>
  void search(const Enters& enters, const Visit& visit) const {
    const auto visit_if_entered = [&](int i) { return enters(boxes[i]) && visit(i); };
    TreeSearch<const Enters&, decltype(visit_if_entered)> query{enters, visit_if_entered};
    if (!boxes.empty()) Eigen::BVIntersect(tree, query);
  }
};

std::vector<Eigen::Vector2d> rectangle(const Eigen::Vector2d& middle_m, const Eigen::Vector2d& size_m,
                                       double heading_rad) {
  const Eigen::Vector2d right =
      size_m.x() / 2 * Eigen::Vector2d(std::cos(heading_rad), -std::sin(heading_rad));
  const Eigen::Vector2d ahead =
      size_m.y() / 2 * Eigen::Vector2d(std::sin(heading_rad), std::cos(heading_rad));
  return {middle_m - right - ahead, middle_m + right - ahead, middle_m + right + ahead,
          middle_m - right + ahead};
}

Town::Town(std::vector<Building> buildings) : buildings_(std::move(buildings)) {
  auto index = std::make_shared<Index>();
  for (const Building& building : buildings_) {
    Bounds& box = index->boxes.emplace_back();
    for (const std::vector<Eigen::Vector2d>& ring : building.rings) {
      for (const Eigen::Vector2d& corner : ring)
        box.extend(Eigen::Vector3d(corner.x(), corner.y(), building.top_m));
    }
    box.min().z() = building.bottom_m;
    if (const auto loss_db = building.reflection_loss_db)
      least_loss_db_ = std::min(*loss_db, least_loss_db_.value_or(*loss_db));
  }
  std::vector<int> numbers(buildings_.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  index->tree.init(numbers.begin(), numbers.end(), index->boxes.begin(), index->boxes.end());
  index_ = std::move(index);
}

bool Town::blocks(const Eigen::Vector3d& from_m, const Eigen::Vector3d& direction, double length_m) const {
  const Line line{from_m, direction, length_m};
  bool blocked = false;
  index_->search([&](const Bounds& box) { return line.meets(box); },
                 [&](int i) {
                   const Building& building = buildings_[i];
                   const auto is_hit = [&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
                     return line.hit_m(a, b, building).has_value();
                   };
                   blocked = any_wall(building, is_hit) || line.crosses_underside(building) ||
                             (spans(building, from_m.z()) && is_in_footprint(building, from_m));
                   return blocked;
                 });
  return blocked;
}

std::vector<WallReflection> Town::reflections(const Eigen::Vector3d& antenna_m,
                                              const Eigen::Vector3d& sight) const {
  // An upright wall keeps the wave's elevation, so a far one must be tall to reflect.
  const double level = sight.head<2>().norm();
  const auto is_tall_enough = [&](const Bounds& box) {
    const double distance_m =
        box.exteriorDistance(Eigen::Vector3d(antenna_m.x(), antenna_m.y(), box.min().z()));
    return distance_m <= kReachM &&
           (sight.z() < 0 || (box.max().z() - antenna_m.z()) * level >= distance_m * sight.z());
  };
  std::vector<WallReflection> found;
  const auto try_building = [&](int i) {
    const Building& building = buildings_[i];
    const auto try_wall = [&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
      const std::optional<WallReflection> wall = bounce(building, a, b, antenna_m, sight);
      if (!wall) return false;
      const Eigen::Vector3d off_wall_m = wall->point_m + kOffWallM * wall->normal;
      const Eigen::Vector3d leg_m = off_wall_m - antenna_m;
      if (!blocks(off_wall_m, sight) && !blocks(antenna_m, leg_m.normalized(), leg_m.norm()))
        found.push_back(*wall);
      return false;
    };
    return building.reflection_loss_db && any_wall(building, try_wall);
  };
  index_->search(is_tall_enough, try_building);

  // Maps often hold a wall twice, as a building's and as one of its parts'.
  std::vector<WallReflection> distinct;
  std::ranges::stable_sort(found, {},
                           [](const WallReflection& wall) { return std::pair(wall.loss_db, wall.extra_m); });
  for (const WallReflection& wall : found) {
    const auto is_same = [&](const WallReflection& other) {
      return (other.point_m - wall.point_m).norm() < 0.1;
    };
    if (std::ranges::none_of(distinct, is_same)) distinct.push_back(wall);
  }
  return distinct;
}

}  // namespace navforge::sim
