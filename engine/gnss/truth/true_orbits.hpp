#pragma once

#include <optional>

#include "navforge/engine/gnss/sky/flight.hpp"
#include "navforge/engine/gnss/truth/antenna_calibration.hpp"
#include "navforge/engine/gnss/truth/random_field.hpp"

namespace navforge::gnss {

/// A move that the satellite's message does not tell of. The axes are radial, along the track and across it.
struct OrbitFault {
  SatelliteId satellite;
  GpsTime from;
  double rise_s = 60;
  Eigen::Vector3d offset_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d drift_mps = Eigen::Vector3d::Zero();

  Eigen::Vector3d displacement_m(GpsTime time) const;
};

/// Seeded errors of a broadcast orbit and clock, of the size that each system has on an ordinary day.
class TypicalErrors {
 public:
  TypicalErrors(SatelliteId satellite, uint64_t seed);

  /// Radial, along the track and across it.
  Eigen::Vector3d orbit_m(GpsTime time) const;
  double clock_m(GpsTime time) const { return sigmas_m_[3] * fields_[3].at(time); }

 private:
  std::array<double, 4> sigmas_m_;
  std::array<RandomField, 4> fields_;
};

/// What is known of one satellite besides its message. Whatever is absent is as it is broadcast.
struct SatelliteTruth {
  std::optional<PreciseOrbit> orbit;
  std::optional<AntennaCalibration> antenna;  // only with that orbit
  std::vector<Tabulated<double>> clock_s;     // none, or two or more
  double clock_datum_s = 0;                   // the product's time less the system's
  std::optional<TypicalErrors> errors;        // of whichever has no product
  std::vector<OrbitFault> faults;

  /// Sets `flight.truth`. The flight is the broadcast one of `constellation` at `time`.
  void fly(const Constellation& constellation, GpsTime time, Flight& flight) const;
  /// Whether its tables hold that time.
  bool has_orbit_at(GpsTime time) const { return !orbit || orbit->span().contains(time); }
  bool has_clock_at(GpsTime time) const {
    return clock_s.empty() || TimeSpan{clock_s.front().time, clock_s.back().time}.contains(time);
  }
};

/// How far the broadcast clock is ahead of a precise one, which refers to another combination of signals.
double broadcast_less_precise_clock_s(const Ephemeris& ephemeris);

}  // namespace navforge::gnss
