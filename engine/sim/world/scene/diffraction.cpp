#include "navforge/engine/sim/world/scene/diffraction.hpp"

#include <algorithm>

namespace navforge::sim {
namespace {

struct EdgePoint {
  double extra_m;
  Eigen::Vector3d place_m;
  Eigen::Vector3d edge;  // its direction, or zero at a corner
};

// Collects, from each edge near a line, the point that gives the shortest path between the line's ends.
class EdgeFinder {
 public:
  EdgeFinder(const Line& line, double most_extra_m)
      : line_(line), end_m_(line.at_m(line.length_m)), most_extra_m_(most_extra_m) {}

  // A point that is a along the line and h beside it adds about sqrt(a^2 + h^2) - a, or more.
  bool is_near(const Eigen::AlignedBox3d& box) const {
    const Eigen::Array3d ahead = line_.direction.array();
    const double along_m = std::clamp(
        ((box.min() - line_.from_m).array() * ahead).max((box.max() - line_.from_m).array() * ahead).sum(),
        0.0, line_.length_m);
    const double beside_m = std::sqrt(most_extra_m_ * (2 * along_m + most_extra_m_));
    const auto [enter_m, leave_m] =
        line_.crossing_m({box.min().array() - beside_m, box.max().array() + beside_m});
    return enter_m <= leave_m;
  }

  void add(const Building& building) {
    building.visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
      add({a.x(), a.y(), building.top_m}, {b.x(), b.y(), building.top_m});
      add({a.x(), a.y(), building.top_m}, {a.x(), a.y(), building.bottom_m});
      if (!building.is_grounded()) add({a.x(), a.y(), building.bottom_m}, {b.x(), b.y(), building.bottom_m});
    });
  }
  void add(const Triangle& triangle) {
    for (size_t i = 0; i < 3; ++i) add(triangle.corners_m[i], triangle.corners_m[(i + 1) % 3]);
  }

  std::vector<EdgePoint> found;

 private:
  // Keller's law: the path is straight once its two legs are unfolded about the edge.
  void add(const Eigen::Vector3d& a_m, const Eigen::Vector3d& b_m) {
    const double length_m = (b_m - a_m).norm();
    if (length_m == 0) return;
    const Eigen::Vector3d edge = (b_m - a_m) / length_m;
    const double start_off_m = (line_.from_m - a_m).cross(edge).norm();
    const double end_off_m = (end_m_ - a_m).cross(edge).norm();
    const double along_m = (line_.from_m - a_m).dot(edge) + line_.length_m * line_.direction.dot(edge) *
                                                                start_off_m /
                                                                (start_off_m + end_off_m + 1e-12);
    const Eigen::Vector3d place_m = a_m + std::clamp(along_m, 0.0, length_m) * edge;
    const double extra_m = (place_m - line_.from_m).norm() + (end_m_ - place_m).norm() - line_.length_m;
    const bool is_corner = along_m < 0 || along_m > length_m;
    if (extra_m < most_extra_m_)
      found.push_back({std::max(extra_m, 0.0), place_m, is_corner ? Eigen::Vector3d::Zero() : edge});
  }

  Line line_;
  Eigen::Vector3d end_m_;
  double most_extra_m_;
};

}  // namespace

double knife_edge_loss_db(double v) {
  return v > -0.78 ? 6.9 + 20 * std::log10(std::hypot(v - 0.1, 1) + v - 0.1) : 0;
}

double fresnel_parameter(const Town& town, std::span<const Building> movers, const Line& line,
                         double wavelength_m) {
  constexpr size_t kMostTries = 64;
  constexpr double kOffEdgeM = 0.01;
  EdgeFinder edges(line, way_round_m(kFarFromEdge, wavelength_m));
  const auto add = [&](const auto& solid, int /*number*/) { edges.add(solid); };
  town.search([&](const Eigen::AlignedBox3d& box) { return edges.is_near(box); }, add, add);
  for (const Building& mover : movers) {
    if (edges.is_near(mover.bounds_m())) edges.add(mover);
  }
  const auto v_of = [&](const EdgePoint& point) { return 2 * std::sqrt(point.extra_m / wavelength_m); };
  std::vector<EdgePoint>& found = edges.found;
  if (is_clear(town, movers, line))
    return found.empty() ? -kFarFromEdge : -v_of(std::ranges::min(found, {}, &EdgePoint::extra_m));

  std::ranges::stable_sort(found, {}, &EdgePoint::extra_m);
  for (const EdgePoint& point : std::span(found).first(std::min(found.size(), kMostTries))) {
    // A little further from the line than the edge is, so that the edge's own faces are missed.
    Eigen::Vector3d aside_m = point.place_m - line.at_m((point.place_m - line.from_m).dot(line.direction));
    aside_m -= aside_m.dot(point.edge) * point.edge;
    const Eigen::Vector3d bend_m = point.place_m + kOffEdgeM * aside_m.normalized();
    if (is_clear(town, movers, Line::between(line.from_m, bend_m)) &&
        is_clear(town, movers, Line::between(bend_m, line.at_m(line.length_m))))
      return v_of(point);
  }
  return kFarFromEdge;
}

}  // namespace navforge::sim
