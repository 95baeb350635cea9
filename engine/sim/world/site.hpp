#pragma once

#include <memory>

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/sim/sensors/antenna.hpp"

namespace navforge::sim {

struct Surroundings;

/// An antenna at one instant, and its mirror image in the ground.
struct AntennaPose {
  int64_t t_ns = 0;
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d ecef_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d image_ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d image_ecef_mps = Eigen::Vector3d::Zero();
  Eigen::Matrix3d ecef_R_body = Eigen::Matrix3d::Identity();
  Eigen::Vector3d turn_ecef_radps = Eigen::Vector3d::Zero();
};

/// How much longer a path is than the straight one between the antennas' reference points.
struct Detour {
  double code_m = 0;
  double carrier_m = 0;
  double carrier_mps = 0;

  Detour operator+(const Detour& other) const {
    return {code_m + other.code_m, carrier_m + other.carrier_m, carrier_mps + other.carrier_mps};
  }
  Detour operator-(const Detour& other) const {
    return {code_m - other.code_m, carrier_m - other.carrier_m, carrier_mps - other.carrier_mps};
  }
};

/// An antenna, and all that decides which rays reach it.
struct Site {
  /// A base has its own trajectory, and an open sky.
  Site(Antenna its_antenna, std::shared_ptr<const Trajectory> vehicle,
       std::shared_ptr<const gnss::Sky> its_sky, std::shared_ptr<const Surroundings> around_vehicle,
       GpsTime run_start);

  Antenna antenna;
  std::shared_ptr<const Trajectory> trajectory;
  std::shared_ptr<const gnss::Sky> sky;
  std::shared_ptr<const Surroundings> surroundings;  // may be null
  GpsTime start;

  /// If not, the direct path is all, and a receiver never loses it.
  bool needs_rays() const;
  Eigen::Vector3d antenna_ecef_m(int64_t t_ns) const;
  AntennaPose pose_at(int64_t t_ns) const;
  Eigen::Matrix3d ecef_R_antenna(const AntennaPose& at) const {
    return at.ecef_R_body * antenna.mount.body_R_sensor;
  }
  gnss::Viewpoint viewpoint(const AntennaPose& at) const;
  gnss::Passage passage(const AntennaPose& at) const;
  /// What the antenna's calibration and the phase of its pattern add to a path. `arrival_ecef` points at its
  /// source.
  Detour antenna_detour(const Eigen::Vector3d& arrival_ecef, const AntennaPose& at, double carrier_hz) const;
};

}  // namespace navforge::sim
