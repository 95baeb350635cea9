#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "navforge/engine/core/plane/pose2.hpp"

namespace navforge {

/// Square cells, row by row. Cell (0, 0) has its corner at the grid frame's origin, as in a ROS map.
template <class Cell>
struct Grid {
  Pose2 map_T_grid;
  double resolution_m = 0.05;
  int width = 0;
  int height = 0;
  std::vector<Cell> cells;

  /// The same cells, all holding `value`.
  template <class Other>
  Grid<Other> filled_with(Other value) const {
    return {map_T_grid, resolution_m, width, height, std::vector<Other>(cells.size(), value)};
  }

  /// With so many more cells before the first and after the last, along x and y.
  Grid widened(const Eigen::Array2i& before, const Eigen::Array2i& after, Cell value) const {
    Grid wider = {map_T_grid * Pose2{-before.x() * resolution_m, -before.y() * resolution_m}, resolution_m,
                  width + before.x() + after.x(), height + before.y() + after.y()};
    wider.cells.assign(static_cast<size_t>(wider.width) * wider.height, value);
    for (int y = 0; y < height; ++y) std::copy_n(&at(0, y), width, &wider.at(before.x(), before.y() + y));
    return wider;
  }

  bool contains(int x, int y) const { return x >= 0 && y >= 0 && x < width && y < height; }
  Cell& at(int x, int y) { return cells[static_cast<size_t>(y) * width + x]; }
  const Cell& at(int x, int y) const { return cells[static_cast<size_t>(y) * width + x]; }

  /// In cells, so that the middle of cell (0, 0) is (0.5, 0.5). A hot loop should work in the grid's frame.
  Eigen::Vector2d cells_from_map(const Eigen::Vector2d& map_m) const {
    return map_T_grid.rotation().transpose() * (map_m - map_T_grid.position_m()) / resolution_m;
  }
  Eigen::Vector2d centre_map_m(int x, int y) const {
    return map_T_grid * Eigen::Vector2d((x + 0.5) * resolution_m, (y + 0.5) * resolution_m);
  }
  /// Of the cell that holds a point.
  Cell value_at(const Eigen::Vector2d& map_m, Cell outside) const {
    const Eigen::Vector2d place = cells_from_map(map_m);
    const bool inside = place.x() >= 0 && place.y() >= 0 && place.x() < width && place.y() < height;
    return inside ? at(static_cast<int>(place.x()), static_cast<int>(place.y())) : outside;
  }
};

/// The values are those of a ROS OccupancyGrid.
enum class Occupancy : int8_t { kUnknown = -1, kFree = 0, kOccupied = 100 };
using OccupancyGrid = Grid<Occupancy>;

}  // namespace navforge
