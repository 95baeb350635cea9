#pragma once

#include "navforge/engine/gnss/sky/constellation.hpp"
#include "navforge/engine/gnss/truth/precise_products.hpp"

namespace navforge::gnss {

struct AntennaCalibration;

/// After a cutover, the satellite takes this long to move from the old ephemeris to the new one.
inline constexpr int64_t kHandoverNs = 60 * kNsPerSecond;

/// A satellite's orbit and clock for a second or so round `time`.
struct TrueMotion {
  OrbitMotion orbit;
  GpsTime time;
  double clock_s = 0;  // as in SatelliteState
  double clock_sps = 0;
  const AntennaCalibration* antenna = nullptr;  // null: the signals leave from the orbit's own point
};

/// What a satellite really does around one instant. Unless its truth is known, that is its ephemeris, or
/// during a handover a mix of two.
struct Flight {
  Broadcast broadcast;
  std::optional<Ephemeris> outgoing;
  double outgoing_weight = 0;
  std::optional<TrueMotion> truth;

  SatelliteState state_at(GpsTime time, double offset_s = 0) const;
  /// A term of the ephemeris, mixed in the same way.
  double mixed(double (*term)(const Ephemeris&)) const;
};

}  // namespace navforge::gnss
