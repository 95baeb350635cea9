#pragma once

#include <Eigen/Core>

#include "navforge/nav/evaluation/envelope.hpp"
#include "navforge/nav/evaluation/statistics.hpp"

namespace navforge::evaluation {

/// One row of an estimate. Whatever it does not state is NaN.
struct Epoch {
  int64_t t_ns = 0;
  Eigen::Vector3d position_ecef_m = Eigen::Vector3d::Constant(NAN);
  Eigen::Vector3d velocity_enu_mps = Eigen::Vector3d::Constant(NAN);
  Eigen::Vector3d attitude_deg = Eigen::Vector3d::Constant(NAN);  // the body's roll, pitch and heading
  /// East, north and up, their velocities, then roll, pitch and heading.
  Eigen::Matrix<double, 9, 1> sigma = Eigen::Matrix<double, 9, 1>::Constant(NAN);
};

/// The truth of the point on the body that an estimate follows.
struct TruePoint {
  Eigen::Vector3d position_ecef_m;
  Eigen::Vector3d velocity_ecef_mps;
  Eigen::Matrix3d ecef_R_body;
};

/// Angles that the epoch lacks are the truth's.
Eigen::Matrix3d ecef_R_body_of(const Epoch& epoch, const TruePoint& truth);

class Alignment {
 public:
  /// The rigid motion that puts one epoch on the truth. With no heading it is a shift.
  Alignment(const Epoch& first, const TruePoint& truth);
  void apply(Epoch& epoch) const;
  double scale() const { return scale_; }

 private:
  friend class AlignmentFit;

  Eigen::Vector3d from_ecef_m_;
  Eigen::Vector3d to_ecef_m_;
  Eigen::Matrix3d turn_ = Eigen::Matrix3d::Identity();
  double scale_ = 1;
};

/// The alignment with the least squared error of position (Umeyama, 1991), in constant memory.
class AlignmentFit {
 public:
  AlignmentFit(const Epoch& first, const TruePoint& truth) : first_(first, truth) {}
  /// The first epoch too.
  void add(const Epoch& epoch, const TruePoint& truth);
  Alignment solved(bool with_scale) const;

 private:
  Alignment first_;
  // Sums over the epochs, of positions from the first.
  double count_ = 0;
  Eigen::Vector3d estimated_m_ = Eigen::Vector3d::Zero();
  Eigen::Vector3d true_m_ = Eigen::Vector3d::Zero();
  double estimated_m2_ = 0;
  Eigen::Matrix3d products_m2_ = Eigen::Matrix3d::Zero();
};

/// The first nine are signed, and in the order of Epoch::sigma. The rest are lengths.
enum Quantity : size_t {
  kEast,
  kNorth,
  kUp,
  kVelocityEast,
  kVelocityNorth,
  kVelocityUp,
  kRoll,
  kPitch,
  kHeading,
  kHorizontal,
  kPosition,
  kVelocity,
  kQuantityCount
};
inline constexpr size_t kAxisCount = kHorizontal;

/// Whether an estimate has heights. One with none lies either at some height above the ellipsoid, or in the
/// map frame's plane.
enum class Vertical { kGiven, kNoHeight, kNoMapUp };

/// An estimate less the truth, in east, north and up at the true position.
struct TrajectoryErrors {
  struct Error {
    Statistics statistics;
    Envelope trace;
    Envelope bound;       // three sigma, as the estimate states it
    int64_t bounded = 0;  // epochs that have a bound
    int64_t inside = 0;   // and those that keep to it
  };

  TrajectoryErrors(double from_s, double to_s) : of(kQuantityCount, {{}, {from_s, to_s}, {from_s, to_s}}) {}

  /// Times do not go back.
  void add(const Epoch& epoch, const TruePoint& truth, Vertical vertical, const Eigen::Matrix3d& ecef_R_map);
  int64_t count() const { return of[kHorizontal].statistics.count(); }

  std::vector<Error> of;  // by Quantity
  double first_s = 0;
  double last_s = 0;
  double last_horizontal_m = 0;
};

}  // namespace navforge::evaluation
