#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/truth/sun_and_moon.hpp"
#include "navforge/engine/gnss/truth/true_atmosphere.hpp"
#include "navforge/engine/gnss/truth/true_orbits.hpp"

namespace navforge::gnss {

/// Fading of the Cornell model (Humphreys et al., 2009): a steady carrier, plus a scattered one.
struct Scintillation {
  std::vector<SatelliteId> satellites;
  Episode episode;
  double s4 = 0;  // on L1
  double tau0_s = 1;

  /// The scattered share of the power. Under weak scatter, S4 goes as the carrier to the power -1.5.
  double scattered_share(double carrier_hz) const {
    const double own_s4 = std::min(1.0, s4 * std::pow(kGpsL1Hz / carrier_hz, 1.5));
    return 1 - std::sqrt(1 - own_s4 * own_s4);
  }
  /// The scattered part is cut off at this many times its RMS, which it exceeds five times in a million.
  static constexpr double kPeakScatter = 3.5;
};

/// All in which the sky differs from what it broadcasts.
struct TrueSky {
  uint64_t seed = 0;
  int64_t gps_minus_utc_ns = 0;
  std::map<SatelliteId, SatelliteTruth> satellites;
  std::optional<TrueAtmosphere> atmosphere;
  std::vector<Scintillation> scintillation;
  bool tides = false;
  bool wind_up = false;
  bool gravity_delay = false;

  SunAndMoon sun_and_moon(GpsTime time) const { return {time, gps_minus_utc_ns}; }
  /// Whether a receiver that applies the broadcast models is left with an error in its ranges.
  bool leaves_errors() const { return !satellites.empty() || atmosphere; }
};

}  // namespace navforge::gnss
