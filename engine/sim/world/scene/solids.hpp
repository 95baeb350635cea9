#pragma once

#include <Eigen/Geometry>
#include <array>
#include <vector>

#include "navforge/engine/sim/world/scene/material.hpp"

namespace navforge::sim {

// Everything in this folder is in the map frame: east, north and up, in metres. Directions are unit vectors.

/// An opaque upright prism with a flat roof.
struct Building {
  /// One that stands on the ground reaches this far down, so that no ray slips under it on a hill.
  static constexpr double kGroundedM = -2e4;

  /// The outline and any courtyards, each turning either way. The last corner joins the first.
  std::vector<std::vector<Eigen::Vector2d>> rings;
  double top_m = 0;
  Reflector walls;
  double bottom_m = kGroundedM;  // the underside of a bridge or a canopy

  bool is_grounded() const { return bottom_m == kGroundedM; }
  bool spans(double up_m) const { return bottom_m <= up_m && up_m < top_m; }
  bool covers(const Eigen::Vector3d& point_m) const;
  Eigen::AlignedBox3d bounds_m() const;
  /// Calls `visit(start, end)`.
  void visit_walls(const auto& visit) const {
    for (const std::vector<Eigen::Vector2d>& ring : rings) {
      for (size_t i = 0, before = ring.size() - 1; i < ring.size(); before = i++)
        visit(ring[before], ring[i]);
    }
  }
};

/// A face of a mesh, which is opaque from both sides.
struct Triangle {
  std::array<Eigen::Vector3d, 3> corners_m;
  Reflector face;

  Eigen::AlignedBox3d bounds_m() const {
    return Eigen::AlignedBox3d(corners_m[0]).extend(corners_m[1]).extend(corners_m[2]);
  }
};

/// `size_m` is east and north before the rectangle turns clockwise by `heading_rad`.
std::vector<Eigen::Vector2d> rectangle(const Eigen::Vector2d& middle_m, const Eigen::Vector2d& size_m,
                                       double heading_rad);

/// Where a line first meets a town. The pointers are set if that is on a building's wall.
struct Hit {
  double range_m = INFINITY;
  const Building* building = nullptr;
  const Eigen::Vector2d* a = nullptr;
  const Eigen::Vector2d* b = nullptr;
};

/// Each `hit_m` is how far along the line meets a face. That is infinite for a miss, whatever its length.
struct Line {
  Eigen::Vector3d from_m;
  Eigen::Vector3d direction;
  double length_m = 1e6;

  static Line between(const Eigen::Vector3d& start_m, const Eigen::Vector3d& end_m) {
    return {start_m, (end_m - start_m).normalized(), (end_m - start_m).norm()};
  }
  Eigen::Vector3d at_m(double along_m) const { return from_m + along_m * direction; }

  /// Where it enters and leaves a box. It misses if it would leave first.
  std::pair<double, double> crossing_m(const Eigen::AlignedBox3d& box) const;
  double wall_hit_m(const Eigen::Vector2d& a, const Eigen::Vector2d& b, const Building& building) const;
  /// The roof or the underside.
  double lid_hit_m(const Building& building) const;
  double hit_m(const Building& building) const;
  double hit_m(const Triangle& triangle) const;
};

}  // namespace navforge::sim
