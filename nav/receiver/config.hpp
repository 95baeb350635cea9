#pragma once

#include <optional>
#include <vector>

#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/kernels/core/backend.hpp"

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

struct Config {
  kernels::Backend backend;
  size_t threads = 1;  // any number gives the same results
  /// What the receiver's clock reads at sample 0. None: it is set from the first fix.
  std::optional<GpsTime> start;
  double rate_hz = 10;  // of epochs, from 1 to 25
  double max_doppler_hz = 6000;
  std::vector<gnss::SatelliteId> satellites;  // to search for; empty: all
  bool nulling = true;
  LoopConfig loops;
  FixConfig fix;

  // Assistance, which serves until the satellites' own is decoded.
  std::vector<gnss::Ephemeris> ephemerides;
  gnss::Klobuchar klobuchar;
};

}  // namespace navforge::receiver
