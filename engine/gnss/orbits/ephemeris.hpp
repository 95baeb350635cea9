#pragma once

#include <Eigen/Core>
#include <variant>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou_ephemeris.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_ephemeris.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass_ephemeris.hpp"
#include "navforge/engine/gnss/systems/gps/gps_ephemeris.hpp"
#include "navforge/engine/gnss/systems/navic/navic_ephemeris.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas_ephemeris.hpp"

namespace navforge::gnss {

using SystemTerms = std::variant<GpsTerms, GalileoTerms, BeidouTerms, GlonassTerms, SbasTerms, NavicTerms>;

/// One issue of a satellite's clock and orbit. The symbols are those of IS-GPS-200, tables 20-I, 20-III and
/// 30-I. Times are on the GPS scale, whichever the system.
struct Ephemeris {
  /// With its system's terms and usual fit interval.
  static Ephemeris blank(SatelliteId satellite);

  SatelliteId satellite;
  int health = 0;  // the number that RINEX has for it, of which 0 is healthy
  int fit_interval_h = 4;

  GpsTime toc;
  double af0_s = 0;
  double af1_sps = 0;
  double af2_sps2 = 0;

  GpsTime toe;
  double sqrt_a = 0;  // square root of metres
  double e = 0;
  double m0_rad = 0;
  double delta_n_radps = 0;
  double omega_rad = 0;   // argument of perigee
  double omega0_rad = 0;  // longitude of the node at the start of toe's week, on the system's own scale
  double omega_dot_radps = 0;
  double i0_rad = 0;
  double i_dot_radps = 0;
  double cuc_rad = 0;
  double cus_rad = 0;
  double crc_m = 0;
  double crs_m = 0;
  double cic_rad = 0;
  double cis_rad = 0;
  // Only the modern messages have these. A sky's ephemerides have none, so that every message tells one
  // orbit.
  double a_dot_mps = 0;
  double delta_n_dot_radps2 = 0;

  SystemTerms terms;

  template <class Terms>
  Terms& as() {
    return std::get<Terms>(terms);
  }
  template <class Terms>
  const Terms& as() const {
    return std::get<Terms>(terms);
  }
  double mean_motion_radps() const;
  /// Zero but for GLONASS.
  int frequency_channel() const;
  bool operator==(const Ephemeris&) const = default;
};

struct SatelliteState {
  Eigen::Vector3d ecef_m;
  double clock_s = 0;  // ahead of its system's time; with relativity, without group delay
};

/// The state `offset_s` after `time`, in the Earth-fixed frame of that instant.
SatelliteState state_at(const Ephemeris& ephemeris, GpsTime time, double offset_s = 0);

/// The same orbit and clock, referred to other times.
Ephemeris referred_to(Ephemeris ephemeris, GpsTime toe, GpsTime toc);

/// The index for a user range accuracy, and the accuracy that an index stands for (20.3.3.3.1.3).
int ura_index_of(double accuracy_m);
double nominal_ura_m(int ura_index);

/// Whether the health lets a receiver use the signal on a band, given by its digit in RINEX.
bool is_healthy(const Ephemeris& ephemeris, char band);

}  // namespace navforge::gnss
