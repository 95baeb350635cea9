#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/gnss/orbits/line_of_sight.hpp"
#include "navforge/engine/gnss/orbits/utc.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

// What a receiver measures, for those who solve their own position.
namespace navforge::receiver {

/// A satellite when a signal left it, in the Earth-fixed frame of that instant.
struct TransmitState {
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d ecef_mps = Eigen::Vector3d::Zero();
  /// How far its clock is ahead for this signal, with relativity and group delay. It shortens the range.
  double clock_m = 0;
  double clock_mps = 0;
  bool healthy = true;
  bool augmented = false;    // SBAS has corrected it
  double range_sigma_m = 0;  // of the orbit and the clock
  double delay_sigma_m = 0;  // not zero until the signal's group delay has been decoded
};

/// One signal at one epoch, with RINEX's signs.
struct Measurement {
  gnss::SatelliteId satellite;
  const gnss::Signal* signal = nullptr;
  int frequency_channel = 0;
  double pseudorange_m = 0;
  double carrier_cycles = 0;  // grows with range
  double doppler_hz = 0;      // positive for a satellite that approaches
  double cn0_dbhz = 0;
  double pseudorange_sigma_m = 0;  // thermal noise alone
  double doppler_sigma_hz = 0;
  double distortion_m = 0;          // of the correlation peak, by a reflection or a spoofer
  double peak_width = 0;            // early and late over prompt
  bool has_carrier = true;          // false while the navigation filter steers its tracking
  bool lost_lock = false;           // the carrier may have slipped since its last epoch
  bool half_cycle_unknown = false;  // until the message shows the sign

  std::optional<TransmitState> transmitter;  // none without an ephemeris

  // Zero until there has been a fix.
  double azimuth_deg = 0;
  double elevation_deg = 0;
  double atmosphere_m = 0;         // the code's modelled delay
  double multipath_sigma_m = 0;    // by which the code may be off, as it seems to be reflected
  double multipath_sigma_mps = 0;  // and the Doppler
  bool used = false;               // in this epoch's fix

  double carrier_hz() const { return signal->channel_hz(frequency_channel); }
  double wavelength_m() const { return kSpeedOfLightMps / carrier_hz(); }
  /// Its delay for each metre of L1's.
  double ionosphere_scale() const { return std::pow(gnss::kGpsL1Hz / carrier_hz(), 2); }
  void look_along(const gnss::LineOfSight& line) {
    azimuth_deg = line.azimuth_rad / kRadPerDeg + (line.azimuth_rad < 0 ? 360 : 0);
    elevation_deg = line.elevation_rad / kRadPerDeg;
  }
};

struct Epoch {
  GpsTime start;                                // of the run or the recording
  int64_t t_ns = 0;                             // after the start, on the receiver's clock
  std::vector<Measurement> measurements;        // sorted by satellite, with one for each of its signals
  std::optional<gnss::LeapNotice> leap_notice;  // once it has been decoded

  GpsTime clock_time() const { return start + t_ns; }
};

}  // namespace navforge::receiver
