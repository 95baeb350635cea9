#pragma once

#include <Eigen/Core>
#include <memory>
#include <optional>
#include <vector>

// Everything here is in the map frame: east, north and up, in metres.
namespace navforge::sim {

/// An opaque upright prism with a flat roof.
struct Building {
  /// One that stands on the ground reaches this far down, so that no ray slips under it on a hill.
  static constexpr double kGroundedM = -1e7;

  /// The outline and any courtyards, each turning either way. The last corner joins the first.
  std::vector<std::vector<Eigen::Vector2d>> rings;
  double top_m = 0;
  std::optional<double> reflection_loss_db;  // none: its walls do not reflect
  double bottom_m = kGroundedM;              // the underside of a bridge or a canopy
};

/// `size_m` is east and north before the rectangle turns clockwise by `heading_rad`.
std::vector<Eigen::Vector2d> rectangle(const Eigen::Vector2d& middle_m, const Eigen::Vector2d& size_m,
                                       double heading_rad);

struct WallReflection {
  Eigen::Vector3d point_m;
  Eigen::Vector3d normal;  // on the antenna's side
  double extra_m;          // over the direct path
  double loss_db;
};

/// Buildings in a tree of bounding boxes. Immutable and thread-safe. Directions are unit vectors.
class Town {
 public:
  /// Walls further than this from the antenna do not reflect.
  static constexpr double kReachM = 1000;

  explicit Town(std::vector<Building> buildings = {});

  /// The least loss of any wall; none if nothing reflects.
  std::optional<double> least_reflection_loss_db() const { return least_loss_db_; }

  bool empty() const { return buildings_.empty(); }
  bool contains(const Eigen::Vector3d& point_m) const { return blocks(point_m, Eigen::Vector3d::UnitZ(), 0); }
  /// Whether the line starts in a building, or meets one within `length_m`.
  bool blocks(const Eigen::Vector3d& from_m, const Eigen::Vector3d& direction, double length_m = 1e6) const;
  /// The single bounces of a plane wave from `sight` with both legs clear: the strongest first, and of equal
  /// ones the shortest.
  std::vector<WallReflection> reflections(const Eigen::Vector3d& antenna_m,
                                          const Eigen::Vector3d& sight) const;

 private:
  struct Index;
  std::vector<Building> buildings_;
  std::shared_ptr<const Index> index_;
  std::optional<double> least_loss_db_;
};

}  // namespace navforge::sim
