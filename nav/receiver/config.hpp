#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/kernels/core/backend.hpp"
#include "navforge/nav/fusion/config.hpp"
#include "navforge/nav/fusion/measurements.hpp"

namespace navforge::receiver {

/// One-sided noise bandwidths, exact for the discrete loops.
struct LoopConfig {
  double pll_hz = 15;
  double dll_hz = 0.25;
};

enum class Troposphere { kOn, kOff, kAuto };

struct FixConfig {
  double elevation_mask_deg = 5;
  bool ionosphere = true;
  /// kAuto corrects for it unless the residuals show that there is none, as from some simulators.
  Troposphere troposphere = Troposphere::kAuto;
};

/// An IMU for deep coupling. Its times count from sample 0.
struct Inertial {
  fusion::Config filter;
  std::function<std::optional<fusion::ImuSample>()> next_sample;  // none at the end
};

struct Config {
  kernels::Backend backend;
  size_t threads = 1;  // any number gives the same results
  /// What the receiver's clock reads at sample 0. None: it is set from the first fix.
  std::optional<GpsTime> start;
  double rate_hz = 10;  // of epochs, from 1 to 25
  double max_doppler_hz = 6000;
  std::vector<gnss::SatelliteId> satellites;  // to search for; empty: all
  bool nulling = true;
  bool vector = false;  // whether a navigation filter steers the signals that the loops cannot hold
  std::optional<Inertial> inertial;
  LoopConfig loops;
  FixConfig fix;

  // Assistance, which serves until the satellites' own is decoded.
  std::vector<gnss::Ephemeris> ephemerides;
  gnss::Klobuchar klobuchar;
  LeapTable leaps;
};

}  // namespace navforge::receiver
