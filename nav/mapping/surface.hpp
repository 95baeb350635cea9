#pragma once

#include <optional>

#include "navforge/nav/localization/odometry_buffer.hpp"
#include "navforge/nav/mapping/options.hpp"

namespace navforge::mapping {

using localization::Beam, localization::difference, localization::shifted;

struct SurfacePoint {
  Eigen::Vector2d at_m;
  Eigen::Vector2d normal = Eigen::Vector2d::Zero();  // towards the lidar; zero on a corner or in clutter

  bool is_on_line() const { return normal.x() != 0 || normal.y() != 0; }
};
using Surface = std::vector<SurfacePoint>;

/// The end of a beam that returned, among its neighbours. None if it has too few to tell its shape.
std::optional<SurfacePoint> surface_point(const std::vector<Beam>& beams, size_t index,
                                          const SurfaceOptions& options);
/// The returns, a few centimetres apart.
Surface surface_of(const std::vector<Beam>& beams, const SurfaceOptions& options);
void append(Surface& to, const Pose2& to_T_from, const Surface& from);

/// A k-d tree.
class SurfaceIndex {
 public:
  explicit SurfaceIndex(Surface points);

  const Surface& points() const { return points_; }
  /// Null if there is none within reach. The far side of a wall is passed over.
  const SurfacePoint* nearest(const SurfacePoint& point, double reach_m) const;

 private:
  static constexpr size_t kLeafPoints = 8;
  struct Search;
  void arrange(size_t first, size_t end);
  void visit(size_t first, size_t end, Search& search) const;

  Surface points_;  // the middle of each range splits it
  std::vector<uint8_t> axes_;
};

}  // namespace navforge::mapping
