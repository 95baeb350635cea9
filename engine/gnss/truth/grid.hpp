#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace navforge::gnss {

/// A table between its rows and columns. It is level beyond its edges.
template <class Table>
double bilinear(const Table& table, double row, double column) {
  const auto bracket = [](double place, Eigen::Index count) {
    place = std::clamp(place, 0.0, static_cast<double>(count - 1));
    const auto before = static_cast<Eigen::Index>(place);
    return std::tuple(before, std::min(before + 1, count - 1), place - static_cast<double>(before));
  };
  const auto [top, bottom, down] = bracket(row, table.rows());
  const auto [left, right, across] = bracket(column, table.cols());
  return (1 - down) * ((1 - across) * table(top, left) + across * table(top, right)) +
         down * ((1 - across) * table(bottom, left) + across * table(bottom, right));
}

}  // namespace navforge::gnss
