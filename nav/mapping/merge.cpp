#include "navforge/nav/mapping/merge.hpp"

#include "navforge/engine/io/map/ros_map.hpp"

namespace navforge::mapping {
namespace {

void for_each_cell(const OccupancyGrid& grid, auto&& visit) {
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) visit(x, y);
  }
}

// All unknown, with its cells' edges on those of `known`.
OccupancyGrid grid_for_both(const OccupancyGrid& known, const OccupancyGrid& seen) {
  Eigen::Array2d low = Eigen::Array2d::Zero();
  Eigen::Array2d high(known.width, known.height);
  for_each_cell(seen, [&](int x, int y) {
    if (seen.at(x, y) == Occupancy::kUnknown) return;
    const Eigen::Array2d cell = known.cells_from_map(seen.centre_map_m(x, y)).array().floor();
    low = low.min(cell);
    high = high.max(cell + 1);
  });
  double scale = 1;
  while (((high - low) / scale).ceil().prod() > io::kMostMapCells) scale *= 2;
  const Eigen::Array2i size = ((high - low) / scale).ceil().cast<int>();
  return {known.map_T_grid * Pose2{low.x() * known.resolution_m, low.y() * known.resolution_m},
          scale * known.resolution_m, size.x(), size.y(),
          std::vector<Occupancy>(static_cast<size_t>(size.prod()), Occupancy::kUnknown)};
}

}  // namespace

OccupancyGrid merged(const OccupancyGrid& known, const OccupancyGrid& seen) {
  OccupancyGrid both = grid_for_both(known, seen);
  const auto is_new = [&](const Eigen::Vector2d& map_m) {
    return known.value_at(map_m, Occupancy::kUnknown) == Occupancy::kUnknown;
  };
  for_each_cell(both, [&](int x, int y) {
    const Eigen::Vector2d map_m = both.centre_map_m(x, y);
    both.at(x, y) = (is_new(map_m) ? seen : known).value_at(map_m, Occupancy::kUnknown);
  });
  // A thin wall may pass between the middles of cells that are larger than its own, or turned.
  for (const OccupancyGrid* source : {&known, &seen}) {
    for_each_cell(*source, [&](int x, int y) {
      if (source->at(x, y) != Occupancy::kOccupied) return;
      const Eigen::Vector2d map_m = source->centre_map_m(x, y);
      const Eigen::Array2i cell = both.cells_from_map(map_m).array().floor().cast<int>();
      if ((source == &known || is_new(map_m)) && both.contains(cell.x(), cell.y()))
        both.at(cell.x(), cell.y()) = Occupancy::kOccupied;
    });
  }
  return both;
}

}  // namespace navforge::mapping
