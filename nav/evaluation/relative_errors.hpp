#pragma once

#include <Eigen/Geometry>
#include <deque>
#include <optional>

#include "navforge/nav/evaluation/trajectory_errors.hpp"

namespace navforge::evaluation {

/// Relative pose error over one length of the true path. Each epoch is paired with the later one that is
/// nearest to that length away, if that is within a tenth of it, as evo's --all_pairs does.
class RelativeErrors {
 public:
  explicit RelativeErrors(double path_m) : length_m(path_m) {}

  /// In order of time.
  void add(const Epoch& epoch, const TruePoint& truth, Vertical vertical);
  /// Pairs what is left with the last epoch.
  void finish();

  double length_m;
  Statistics translation_m;
  Statistics rotation_deg;  // of the pairs that have headings

 private:
  struct Pose {
    double travelled_m;
    Eigen::Vector3d estimated_m, true_m;
    std::optional<Eigen::Quaterniond>
        ecef_q_turned;  // the estimate's attitude times the inverse of the truth's
    bool has_height;
  };
  void pair(const Pose& from, const Pose& to);

  std::deque<Pose> open_;
};

}  // namespace navforge::evaluation
