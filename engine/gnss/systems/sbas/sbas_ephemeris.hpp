#pragma once

#include <Eigen/Core>
#include <array>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::gnss {

/// An SBAS satellite has a parabola in the Earth-fixed frame instead of Keplerian terms.
struct SbasTerms {
  static constexpr int kNoRanging = 15;  // of `ura_index`

  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d ecef_mps = Eigen::Vector3d::Zero();
  Eigen::Vector3d ecef_mps2 = Eigen::Vector3d::Zero();
  int iodn = 0;
  int ura_index = 0;

  bool operator==(const SbasTerms&) const = default;
};

// RTCA DO-229, table A-18.
namespace sbas {
inline constexpr int64_t kEphemerisTimeStepNs = 16 * kNsPerSecond;
inline constexpr std::array<Field, 3> kPosition = {{{30, 0.08}, {30, 0.08}, {25, 0.4}}};
inline constexpr std::array<Field, 3> kVelocity = {{{17, 6.25e-4}, {17, 6.25e-4}, {18, 4e-3}}};
inline constexpr std::array<Field, 3> kAcceleration = {{{10, 1.25e-5}, {10, 1.25e-5}, {10, 6.25e-5}}};
inline constexpr Field kAf0{12, 0x1p-31};
inline constexpr Field kAf1{8, 0x1p-40};
}  // namespace sbas

}  // namespace navforge::gnss
