#include "navforge/nav/evaluation/relative_errors.hpp"

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge::evaluation {

void RelativeErrors::add(const Epoch& epoch, const TruePoint& truth, Vertical vertical) {
  constexpr size_t kMostOpen = 100'000;  // which a standing vehicle would exceed
  Pose pose = {0, epoch.position_ecef_m, truth.position_ecef_m, {}, vertical == Vertical::kGiven};
  if (!open_.empty())
    pose.travelled_m = open_.back().travelled_m + (pose.true_m - open_.back().true_m).norm();
  if (!std::isnan(epoch.attitude_deg.z()))
    pose.ecef_q_turned.emplace(ecef_R_body_of(epoch, truth) * truth.ecef_R_body.transpose());
  for (; !open_.empty() && pose.travelled_m - open_[0].travelled_m >= length_m; open_.pop_front()) {
    const double goal_m = open_[0].travelled_m + length_m;
    pair(open_[0], goal_m - open_.back().travelled_m <= pose.travelled_m - goal_m ? open_.back() : pose);
  }
  if (open_.size() == kMostOpen) open_.pop_front();
  open_.push_back(pose);
}

void RelativeErrors::finish() {
  for (; !open_.empty(); open_.pop_front()) pair(open_[0], open_.back());
}

// The two steps are compared as each is seen from its own start.
void RelativeErrors::pair(const Pose& from, const Pose& to) {
  if (std::abs(to.travelled_m - from.travelled_m - length_m) > length_m / 10) return;
  const Eigen::Quaterniond unturn = from.ecef_q_turned.value_or(Eigen::Quaterniond::Identity()).conjugate();
  Eigen::Vector3d error_m = unturn * (to.estimated_m - from.estimated_m) - (to.true_m - from.true_m);
  if (!from.has_height) error_m -= error_m.dot(from.true_m.normalized()) * from.true_m.normalized();
  translation_m.add(error_m.norm());
  if (from.ecef_q_turned && to.ecef_q_turned)
    rotation_deg.add(from.ecef_q_turned->angularDistance(*to.ecef_q_turned) / kRadPerDeg);
}

}  // namespace navforge::evaluation
