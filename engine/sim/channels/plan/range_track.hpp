#pragma once

#include <array>
#include <limits>

#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/view_screen.hpp"

namespace navforge::sim {

/// An antenna at one instant, with what every RangeTrack needs to interpolate there.
struct AntennaInstant {
  static constexpr int64_t kKnotNs = 250'000'000;

  AntennaInstant(const Trajectory& trajectory, const Eigen::Vector3d& antenna_body_m, int64_t time_ns);

  int64_t t_ns;
  Eigen::Vector3d ecef_m;
  int64_t knot;             // the last one at or before t_ns
  Eigen::Vector4d weights;  // of knots `knot - 2` to `knot + 1`
};

/// An antenna at the last few knots, for all of its RangeTracks.
class KnotViewpoints {
 public:
  KnotViewpoints(const Trajectory& trajectory, const Eigen::Vector3d& antenna_body_m)
      : trajectory_(&trajectory), antenna_body_m_(antenna_body_m) {}

  const gnss::Viewpoint& at(int64_t knot);

 private:
  const Trajectory* trajectory_;
  Eigen::Vector3d antenna_body_m_;
  std::array<std::optional<std::pair<int64_t, gnss::Viewpoint>>, 8> kept_;
};

/// The range model of one signal at one antenna, made cheap. The satellite's position, clock and atmosphere
/// are cubics through knots; the distance to the antenna, which may shake, is exact. Three of the four knots
/// lie in the past, so a growing trajectory need only be one knot ahead.
class RangeTrack {
 public:
  RangeTrack(const Stage& stage, const gnss::Signal& signal, gnss::SatelliteId satellite,
             std::shared_ptr<KnotViewpoints> viewpoints)
      : stage_(&stage), signal_(&signal), satellite_(satellite), viewpoints_(std::move(viewpoints)) {}

  /// The C/N0 at the last knot, if the satellite is visible there.
  std::optional<double> cn0_dbhz(const AntennaInstant& at);

  struct Ranges {
    double code_m;
    double carrier_m;
  };
  /// Without Reception::fault_m.
  Ranges ranges(const AntennaInstant& at) {
    if (at.knot + 1 != last_knot_) gather(at.knot + 1);
    const Terms terms = terms_[0] * at.weights[0] + terms_[1] * at.weights[1] + terms_[2] * at.weights[2] +
                        terms_[3] * at.weights[3];
    const double distance_m = (terms.head<3>() - at.ecef_m).norm();
    return {distance_m + terms[3], distance_m + terms[4]};
  }

  /// Within half a cycle.
  double wind_up_cycles(const AntennaInstant& at, const Eigen::Matrix3d& ecef_R_antenna);

 private:
  struct Knot {
    int64_t number = std::numeric_limits<int64_t>::min();
    gnss::Reception reception;
  };
  /// The satellite's position, and the excess of the code and of the carrier.
  using Terms = Eigen::Vector<double, 5>;

  const gnss::Reception& reception_at(int64_t knot);
  void gather(int64_t last_knot);

  const Stage* stage_;
  const gnss::Signal* signal_;
  gnss::SatelliteId satellite_;
  std::shared_ptr<KnotViewpoints> viewpoints_;
  int64_t last_knot_ = std::numeric_limits<int64_t>::min();
  std::array<Terms, 4> terms_;  // of the knots up to that one
  ViewScreen screen_;
  std::array<Knot, 8> knots_;
};

}  // namespace navforge::sim
