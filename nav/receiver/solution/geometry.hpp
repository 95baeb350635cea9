#pragma once

#include "navforge/nav/receiver/decoding/broadcasts.hpp"
#include "navforge/nav/receiver/measurements.hpp"

// From a measurement and an ephemeris to a line of sight.
namespace navforge::receiver {

/// `clock_time` is the epoch's. The result does not depend on the receiver clock's error.
/// It is none without an ephemeris.
std::optional<TransmitState> transmit_state_of(const Broadcasts& broadcasts, gnss::SatelliteId satellite,
                                               const gnss::Signal& signal, GpsTime clock_time,
                                               double pseudorange_m);

/// Applies the corrections of the SBAS satellite that has them for the most GPS satellites, if that is enough
/// for a fix.
void augment(Epoch& epoch, const Broadcasts& broadcasts);

/// A satellite from an antenna, in the Earth-fixed frame of the time of arrival.
struct RangeGeometry {
  Eigen::Vector3d direction;  // towards the satellite
  double range_m;
  double rate_mps;  // for an antenna at rest
};

RangeGeometry range_geometry_of(const TransmitState& transmitter, const Eigen::Vector3d& antenna_ecef_m);

}  // namespace navforge::receiver
