#include "navforge/nav/mapping/render.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/io/map/ros_map.hpp"

namespace navforge::mapping {
namespace {

constexpr double kClearedWithoutReturnM = 10;

// Gives each cell along a line, in cells, until `visit` returns false.
void trace(const Eigen::Vector2d& from, const Eigen::Vector2d& to, auto&& visit) {
  const int steps = 1 + static_cast<int>((to - from).cwiseAbs().maxCoeff());
  const Eigen::Vector2d step = (to - from) / steps;
  Eigen::Vector2d at = from;
  for (int i = 0; i <= steps; ++i, at += step) {
    const bool goes_on = visit(static_cast<int>(at.x()), static_cast<int>(at.y()));
    if (!goes_on) return;
  }
}

Eigen::Vector2d drawn_end_m(const Beam& beam) {
  const Eigen::Vector2d ray_m = beam.to_m - beam.from_m;
  return beam.returned ? beam.to_m
                       : beam.from_m + ray_m * std::min(1.0, kClearedWithoutReturnM / ray_m.norm());
}

// From a body's frame to cells.
class Placement {
 public:
  Placement(const OccupancyGrid& grid, const Pose2& map_T_body)
      : origin_(grid.cells_from_map(map_T_body.position_m())),
        rotation_(map_T_body.rotation() / grid.resolution_m) {}
  Eigen::Vector2d operator()(const Eigen::Vector2d& body_m) const { return origin_ + rotation_ * body_m; }

 private:
  Eigen::Vector2d origin_;
  Eigen::Matrix2d rotation_;
};

struct BeamCounts {
  uint16_t ended = 0;
  uint16_t passed = 0;

  void add(uint16_t BeamCounts::* count) {
    ++(this->*count);
    if (this->*count < UINT16_MAX) return;
    ended /= 2;
    passed /= 2;
  }
};

void count_returns(const std::vector<Beam>& beams, const Placement& place, const SurfaceOptions& options,
                   Grid<BeamCounts>& counts) {
  const double half_m = counts.resolution_m / 2;
  for (size_t i = 0; i < beams.size(); ++i) {
    const Beam& beam = beams[i];
    if (!beam.returned) continue;
    const double range_m = (beam.to_m - beam.from_m).norm();
    const Eigen::Vector2d along = (beam.to_m - beam.from_m) / range_m;
    const std::optional<SurfacePoint> point = surface_point(beams, i, options);
    const Eigen::Vector2d inward = point && point->is_on_line() ? -point->normal : along;
    const Eigen::Vector2i end = place(beam.to_m + half_m * inward).cast<int>();
    counts.at(end.x(), end.y()).add(&BeamCounts::ended);
    // A beam at a slant stops counting before it can graze the wall's cells.
    const double clear_m = std::max(0.0, range_m - half_m / std::max(0.05, inward.dot(along)));
    trace(place(beam.from_m), place(beam.from_m + clear_m * along), [&](int x, int y) {
      if (x != end.x() || y != end.y()) counts.at(x, y).add(&BeamCounts::passed);
      return true;
    });
  }
}

// The lowest corner and the size, in cells.
std::pair<Eigen::Array2d, Eigen::Array2d> extent_of(const Slam& slam, double resolution_m) {
  constexpr double kBorderCells = 4;
  Eigen::Array2d low = slam.graph().map_T_nodes[0].position_m() / resolution_m;
  Eigen::Array2d high = low;
  for (size_t i = 0; i < slam.keyframes().size(); ++i) {
    const Placement place({{}, resolution_m}, slam.graph().map_T_nodes[i]);
    const auto include = [&](const Eigen::Vector2d& body_m) {
      low = low.min(place(body_m).array());
      high = high.max(place(body_m).array());
    };
    include({0, 0});
    for (const Beam& beam : slam.keyframes()[i].beams) {
      include(beam.from_m);
      include(drawn_end_m(beam));
    }
  }
  low = low.floor() - kBorderCells;
  return {low, high.ceil() + kBorderCells - low};
}

}  // namespace

bool is_too_large(const Slam& slam, double resolution_m) {
  return !slam.keyframes().empty() && extent_of(slam, resolution_m).second.prod() > io::kMostMapCells;
}

OccupancyGrid grid_around(const Slam& slam, double resolution_m) {
  if (slam.keyframes().empty()) return {{}, resolution_m};
  const auto [low, size] = extent_of(slam, resolution_m);
  if (!(size.prod() <= io::kMostMapCells)) {
    throw InputError(
        "the map would be {:.0f} by {:.0f} m, which at {} m is over the limit of {} million cells; use a "
        "coarser resolution",
        size.x() * resolution_m, size.y() * resolution_m, resolution_m, io::kMostMapCells / 1'000'000);
  }
  return {{low.x() * resolution_m, low.y() * resolution_m},
          resolution_m,
          static_cast<int>(size.x()),
          static_cast<int>(size.y())};
}

OccupancyGrid rendered(const Slam& slam, double resolution_m, const SurfaceOptions& options) {
  OccupancyGrid grid = grid_around(slam, resolution_m);
  grid.cells.assign(static_cast<size_t>(grid.width) * grid.height, Occupancy::kUnknown);
  Grid<BeamCounts> counts = grid.filled_with(BeamCounts{});
  for (size_t i = 0; i < slam.keyframes().size(); ++i)
    count_returns(slam.keyframes()[i].beams, {grid, slam.graph().map_T_nodes[i]}, options, counts);
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const auto [ended, passed] = counts.cells[i];
    if (ended + passed > 0) grid.cells[i] = 2 * ended > passed ? Occupancy::kOccupied : Occupancy::kFree;
  }

  // A beam with no return may have met something dark, so it clears no wall, and only the ground nearby.
  for (size_t i = 0; i < slam.keyframes().size(); ++i) {
    const Placement place(grid, slam.graph().map_T_nodes[i]);
    for (const Beam& beam : slam.keyframes()[i].beams) {
      if (beam.returned) continue;
      trace(place(beam.from_m), place(drawn_end_m(beam)), [&](int x, int y) {
        if (grid.at(x, y) == Occupancy::kOccupied) return false;
        grid.at(x, y) = Occupancy::kFree;
        return true;
      });
    }
  }
  return grid;
}

void clear_footprint(const Pose2& map_T_body, const Vehicle& vehicle, OccupancyGrid& map) {
  const double around_m = 2 * map.resolution_m + vehicle.width_m / 10;
  const Eigen::Vector2d middle_m =
      map_T_body * Eigen::Vector2d((vehicle.front_m() - vehicle.rear_overhang_m) / 2, 0);
  const Eigen::Array2d half_m = Eigen::Array2d(vehicle.length_m(), vehicle.width_m) / 2 + around_m;
  const int reach = 1 + static_cast<int>(half_m.matrix().norm() / map.resolution_m);
  const auto middle = [&]() -> Eigen::Array2i {
    return map.cells_from_map(middle_m).array().floor().cast<int>();
  };
  const Eigen::Array2i below = (reach - middle()).max(0);
  const Eigen::Array2i above = (middle() + reach + 1 - Eigen::Array2i(map.width, map.height)).max(0);
  if (below.any() || above.any()) map = map.widened(below, above, Occupancy::kUnknown);
  const Eigen::Matrix2d body_R_map = map_T_body.rotation().transpose();
  const Eigen::Array2i cell = middle();
  for (int y = cell.y() - reach; y <= cell.y() + reach; ++y) {
    for (int x = cell.x() - reach; x <= cell.x() + reach; ++x) {
      if (map.contains(x, y) && map.at(x, y) == Occupancy::kUnknown &&
          ((body_R_map * (map.centre_map_m(x, y) - middle_m)).array().abs() < half_m).all())
        map.at(x, y) = Occupancy::kFree;
    }
  }
}

}  // namespace navforge::mapping
