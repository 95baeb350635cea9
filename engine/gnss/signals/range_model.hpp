#pragma once

#include <Eigen/Core>
#include <optional>

#include "navforge/engine/core/geodesy/earth.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

/// One signal of one satellite at one antenna. IF samples, observables and truth all come from here.
/// The geometry is split from the rest because everything else changes slowly and can be interpolated.
struct Reception {
  /// Healthy or not, the satellite has an ephemeris for this time, is above the mask, is not behind the Earth
  /// and has no outage. Events aside, the other fields are finite and smooth for minutes either side of that.
  bool visible = false;
  /// Where the signal left the satellite, in the Earth-fixed frame of the time of arrival.
  Eigen::Vector3d satellite_ecef_m;
  double code_excess_m = 0;     // satellite clock and antenna, relativity, group delay, atmosphere and tide
  double carrier_excess_m = 0;  // the same, with the ionosphere's sign reversed
  double azimuth_deg = 0;
  double elevation_deg = 0;
  double cn0_dbhz = 0;
  // What the clock's events add to both ranges. It has steps and corners, so it cannot be interpolated.
  double fault_m = 0;
  double fault_mps = 0;
  // Wind-up is not in the carrier's excess, as it is known only within half a cycle. Zero if the sky has
  // none.
  double wind_up_cycles = 0;
  Eigen::Vector3d dipole_ecef = Eigen::Vector3d::Zero();  // the satellite's, from which that follows

  double pseudorange_m(const Eigen::Vector3d& antenna_ecef_m) const {
    return (satellite_ecef_m - antenna_ecef_m).norm() + code_excess_m + fault_m;
  }
  double carrier_range_m(const Eigen::Vector3d& antenna_ecef_m) const {
    return (satellite_ecef_m - antenna_ecef_m).norm() + carrier_excess_m + fault_m;
  }
};

/// An antenna's place, in the forms that every satellite shares.
struct Viewpoint {
  explicit Viewpoint(const Eigen::Vector3d& antenna_ecef_m)
      : ecef_m(antenna_ecef_m),
        place(geodetic_from_ecef(ecef_m)),
        enu_R_ecef(ecef_R_enu(place).transpose()) {}

  Eigen::Vector3d ecef_m;
  Geodetic place;
  Eigen::Matrix3d enu_R_ecef;
  std::optional<Eigen::Matrix3d> ecef_R_antenna;  // none: it is level, with its x axis north
};

/// Thread-safe, and a pure function of its arguments.
Reception receive(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Viewpoint& antenna);

inline Reception receive(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                         const Eigen::Vector3d& antenna_ecef_m) {
  return receive(sky, signal, satellite, arrival, Viewpoint(antenna_ecef_m));
}

/// Where an antenna's velocity puts it a moment earlier and later.
struct Passage {
  Passage(const Eigen::Vector3d& antenna_ecef_m, const Eigen::Vector3d& velocity_ecef_mps);
  Passage(const Eigen::Vector3d& antenna_ecef_m, const Eigen::Vector3d& velocity_ecef_mps,
          const Eigen::Matrix3d& ecef_R_antenna, const Eigen::Vector3d& turn_ecef_radps);

  Viewpoint before;
  Viewpoint after;
};

/// Positive for a satellite that approaches.
double doppler_hz(const Sky& sky, const Signal& signal, SatelliteId satellite, GpsTime arrival,
                  const Passage& antenna);

}  // namespace navforge::gnss
