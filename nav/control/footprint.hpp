#pragma once

#include "navforge/nav/control/options.hpp"

namespace navforge::control {

class Footprint {
 public:
  Footprint(const Pose2& map_T_body, const Geometry& geometry)
      : body_R_map_(map_T_body.rotation().transpose()),
        centre_m_(geometry.centre_of(map_T_body)),
        half_m_(geometry.half_m) {}

  double gap_m(const Eigen::Vector2d& point_m) const {
    return ((body_R_map_ * (point_m - centre_m_)).cwiseAbs() - half_m_).cwiseMax(0).norm();
  }

 private:
  Eigen::Matrix2d body_R_map_;
  Eigen::Vector2d centre_m_;
  Eigen::Vector2d half_m_;
};

}  // namespace navforge::control
