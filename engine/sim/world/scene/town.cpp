#include "navforge/engine/sim/world/scene/town.hpp"

#include <numeric>
#include <unsupported/Eigen/BVH>

#include "navforge/engine/sim/world/scene/ray_tree.hpp"

namespace navforge::sim {
namespace {

// The form in which Eigen's tree takes a search. It ends at the first object that gives true.
template <class Enters, class Visit>
struct TreeSearch {
  Enters intersectVolume;
  Visit intersectObject;
};

}  // namespace

// Embree serves lines. Edges and mirrors are found by volumes, for which it has no search.
struct Town::Index {
  Index(std::vector<Building> its_buildings, std::vector<Triangle> its_triangles)
      : buildings(std::move(its_buildings)), triangles(std::move(its_triangles)), rays(buildings, triangles) {
    for (const Building& building : buildings) boxes.push_back(building.bounds_m());
    for (const Triangle& triangle : triangles) boxes.push_back(triangle.bounds_m());
    std::vector<int> numbers(boxes.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    volumes.init(numbers.begin(), numbers.end(), boxes.begin(), boxes.end());
  }

  std::vector<Building> buildings;
  std::vector<Triangle> triangles;
  RayTree rays;
  std::vector<Eigen::AlignedBox3d> boxes;
  Eigen::KdBVH<double, 3, int> volumes;
};

Town::Town(std::vector<Building> buildings, std::vector<Triangle> triangles) {
  const auto note = [&](const Reflector& reflector) {
    strongest_reflection_ =
        std::max(strongest_reflection_, reflector.material != nullptr ? 1 : reflector.amplitude(0, 0, 0));
  };
  for (const Building& building : buildings) note(building.walls);
  for (const Triangle& triangle : triangles) note(triangle.face);
  if (!buildings.empty() || !triangles.empty())
    index_ = std::make_shared<Index>(std::move(buildings), std::move(triangles));
}

bool Town::contains(const Eigen::Vector3d& point_m) const {
  bool inside = false;
  search([&](const Eigen::AlignedBox3d& box) { return !inside && box.contains(point_m); },
         [&](const Building& building, int) {
           inside = building.spans(point_m.z()) && building.covers(point_m);
         },
         [](const Triangle&, int) {});
  return inside;
}

bool Town::hides(const Line& line) const { return index_ && index_->rays.meets_a_face(line); }

Hit Town::first_hit(const Line& line) const { return index_ ? index_->rays.first_hit(line) : Hit(); }

void Town::search(const std::function<bool(const Eigen::AlignedBox3d&)>& is_near,
                  const std::function<void(const Building&, int)>& visit_building,
                  const std::function<void(const Triangle&, int)>& visit_triangle) const {
  if (!index_) return;
  const auto visit = [&](int i) {
    if (!is_near(index_->boxes[i])) return false;
    if (i < std::ssize(index_->buildings)) {
      visit_building(index_->buildings[i], i);
    } else {
      visit_triangle(index_->triangles[i - index_->buildings.size()], i);
    }
    return false;
  };
  TreeSearch<decltype(is_near), decltype(visit)> query{is_near, visit};
  Eigen::BVIntersect(index_->volumes, query);
}

bool is_clear(const Town& town, std::span<const Building> movers, const Line& line) {
  return !town.hides(line) && std::ranges::none_of(movers, [&](const Building& mover) {
    return line.hit_m(mover) <= line.length_m;
  });
}

}  // namespace navforge::sim
