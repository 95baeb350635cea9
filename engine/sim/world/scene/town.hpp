#pragma once

#include <functional>
#include <memory>
#include <span>

#include "navforge/engine/sim/world/scene/solids.hpp"

namespace navforge::sim {

/// All that is solid and stands still. Immutable, thread-safe and cheap to copy.
class Town {
 public:
  explicit Town(std::vector<Building> buildings = {}, std::vector<Triangle> triangles = {});

  bool empty() const { return index_ == nullptr; }
  /// No reflection from it is stronger than this, against the direct signal.
  double strongest_reflection() const { return strongest_reflection_; }

  /// A mesh has no inside.
  bool contains(const Eigen::Vector3d& point_m) const;
  bool hides(const Line& line) const;
  /// Whether the line starts in a building, or meets a face.
  bool blocks(const Eigen::Vector3d& from_m, const Eigen::Vector3d& direction, double length_m = 1e6) const {
    return hides({from_m, direction, length_m}) || contains(from_m);
  }
  Hit first_hit(const Line& line) const;

  /// Visits the solids whose boxes `is_near` takes, each with a number of its own. It must take every box
  /// that holds one that it takes.
  void search(const std::function<bool(const Eigen::AlignedBox3d&)>& is_near,
              const std::function<void(const Building&, int)>& visit_building,
              const std::function<void(const Triangle&, int)>& visit_triangle) const;

 private:
  struct Index;
  std::shared_ptr<const Index> index_;
  double strongest_reflection_ = 0;
};

/// Whether a line meets no face of the town, nor of the things that move through it.
bool is_clear(const Town& town, std::span<const Building> movers, const Line& line);

}  // namespace navforge::sim
