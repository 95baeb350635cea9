#include "navforge/engine/sim/world/scene/reflections.hpp"

#include <algorithm>
#include <numbers>

namespace navforge::sim {
namespace {

constexpr double kScatterReachM = 150;
constexpr double kLobeRad =
    0.35;  // a Gaussian's sigma, of the power that is scattered about the mirror's direction

class MirrorFinder {
 public:
  explicit MirrorFinder(const Line& sight) : antenna_m_(sight.from_m), sight_(sight.direction) {}

  // An upright wall keeps the wave's elevation, so a far one must be tall to reflect.
  bool is_near(const Eigen::AlignedBox3d& box) const {
    const double distance_m =
        box.exteriorDistance(Eigen::Vector3d(antenna_m_.x(), antenna_m_.y(), box.min().z()));
    return distance_m <= kScatterReachM ||
           (distance_m <= Reflection::kReachM &&
            (sight_.z() < 0 ||
             (box.max().z() - antenna_m_.z()) * sight_.head<2>().norm() >= distance_m * sight_.z()));
  }

  void add(const Triangle& triangle, int number) {
    const auto& [a, b, c] = triangle.corners_m;
    if (!triangle.face.reflects()) return;
    const std::optional<Reflection> mirror =
        in_plane(int64_t{number} << 32, triangle.face, a, (b - a).cross(c - a));
    if (mirror && Line{antenna_m_, mirror->arrival}.hit_m(triangle) <= Reflection::kReachM)
      found.push_back(*mirror);
  }

  void add(const Building& building, int number) {
    if (!building.walls.reflects()) return;
    int64_t id = int64_t{number} << 32;
    building.visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
      id += 2;
      const std::optional<Reflection> mirror =
          in_plane(id, building.walls, {a.x(), a.y(), 0}, {a.y() - b.y(), b.x() - a.x(), 0});
      if (!mirror) return;
      const bool is_on_wall =
          Line{antenna_m_, mirror->arrival}.wall_hit_m(a, b, building) <= Reflection::kReachM;
      if (is_on_wall) found.push_back(*mirror);
      if (building.walls.diffuse_share() > 0) add_scattered(*mirror, is_on_wall, a, b, building);
    });
  }

  std::vector<Reflection> found;

 private:
  // The wave from a mirror arrives along the image of the line of sight.
  std::optional<Reflection> in_plane(int64_t id, const Reflector& reflector,
                                     const Eigen::Vector3d& on_plane_m, Eigen::Vector3d normal) const {
    const double side = normal.dot(antenna_m_ - on_plane_m);
    if (side * normal.dot(sight_) <= 0) return std::nullopt;
    normal *= std::copysign(1 / normal.norm(), side);
    const double cos_incidence = normal.dot(sight_);
    const double distance_m = normal.dot(antenna_m_ - on_plane_m);
    const Eigen::Vector3d arrival = sight_ - 2 * cos_incidence * normal;
    return Reflection{id,     &reflector, antenna_m_ + distance_m / cos_incidence * arrival,
                      normal, arrival,    2 * distance_m * cos_incidence};
  }

  // From the wall's nearest point to the mirror's, and from the top above that, which is the last to be
  // shaded.
  void add_scattered(const Reflection& mirror, bool is_on_wall, const Eigen::Vector2d& a,
                     const Eigen::Vector2d& b, const Building& building) {
    constexpr double kInsetM = 0.05;
    const double width_m = (b - a).norm();
    const double top_m = building.top_m - kInsetM;
    const double foot_m = std::max(building.bottom_m + kInsetM, std::min(antenna_m_.z(), top_m - 1));
    if (width_m <= 2 * kInsetM || top_m <= foot_m) return;
    const Eigen::Vector2d along = (b - a) / width_m;
    const Eigen::Vector2d place_m =
        a + std::clamp(along.dot(mirror.point_m.head<2>() - a), kInsetM, width_m - kInsetM) * along;
    const auto add_at = [&](double up_m, int64_t id) {
      Reflection path = mirror;
      path.id = id;
      path.point_m = {place_m.x(), place_m.y(), up_m};
      const double range_m = (path.point_m - antenna_m_).norm();
      path.arrival = (path.point_m - antenna_m_) / range_m;
      const double lobe = std::exp((path.arrival.dot(mirror.arrival) - 1) / (kLobeRad * kLobeRad));
      if (range_m > kScatterReachM || lobe < 0.01) return;
      // The wall holds at most half of the lobe, and less if it looks small.
      const double wall_sr =
          width_m * (top_m - foot_m) * -path.arrival.dot(path.normal) / (range_m * range_m);
      path.scattered_share = lobe * std::min(0.5, wall_sr / (2 * std::numbers::pi * kLobeRad * kLobeRad));
      path.aside_m = range_m * (1 - path.arrival.dot(sight_)) - mirror.extra_m;
      found.push_back(path);
    };
    if (!is_on_wall) add_at(std::clamp(mirror.point_m.z(), foot_m, top_m), mirror.id);
    if (mirror.point_m.z() < top_m) add_at(top_m, mirror.id + 1);
  }

  Eigen::Vector3d antenna_m_;
  Eigen::Vector3d sight_;
};

}  // namespace

std::vector<Reflection> find_reflections(const Town& town, std::span<const Building> movers,
                                         const Line& sight, size_t most,
                                         const std::function<double(const Reflection&)>& amplitude_of) {
  constexpr double kOffWallM = 1e-3;  // so that a wall does not block its own reflection
  constexpr double kWeakestScatter = 0.02;
  MirrorFinder finder(sight);
  const auto add = [&](const auto& solid, int number) { finder.add(solid, number); };
  town.search([&](const Eigen::AlignedBox3d& box) { return finder.is_near(box); }, add, add);
  for (Reflection& path : finder.found) {
    path.amplitude = amplitude_of(path);
    if (path.scattered_share)
      path.amplitude *= std::sqrt(*path.scattered_share * path.reflector->diffuse_share());
  }
  std::ranges::stable_sort(finder.found, {},
                           [](const Reflection& path) { return std::pair(-path.amplitude, path.extra_m); });

  std::vector<Reflection> kept;
  for (const Reflection& path : finder.found) {
    if (kept.size() == most) break;
    // Maps often hold a wall twice, as a building's and as one of its parts'.
    const auto is_same = [&](const Reflection& other) {
      return other.id / 2 == path.id / 2 || (other.point_m - path.point_m).norm() < 0.2;
    };
    if ((path.scattered_share && path.amplitude < kWeakestScatter) || std::ranges::any_of(kept, is_same))
      continue;
    const Eigen::Vector3d off_wall_m = path.point_m + kOffWallM * path.normal;
    if (is_clear(town, movers, Line::between(sight.from_m, off_wall_m)) &&
        is_clear(town, movers, {off_wall_m, sight.direction}))
      kept.push_back(path);
  }
  return kept;
}

}  // namespace navforge::sim
