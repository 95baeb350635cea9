#pragma once

#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"

namespace navforge::sim {

// Each of these lacks what depends on the run's start or place, which are not yet known.

struct StormConfig {
  RunSpan span;
  double rise_s = 600;
  double vertical_m = 10;
};

struct GradientConfig {
  double slope_mm_per_km = 200;
  double width_m = 100e3;
  double speed_mps = 100;
  double azimuth_deg = 0;
  double at_s = 0;
};

struct OrbitFaultConfig {
  gnss::OrbitFault fault;
  int64_t from_ns = 0;
};

struct ScintillationConfig {
  std::optional<std::vector<gnss::SatelliteId>> satellites;  // none: all
  RunSpan span;
  double s4 = 0;
  double tau0_s = 0.5;
};

/// The keys of "sky" that say what is true, where that is not what is broadcast.
struct TrueSkyConfig {
  std::vector<std::filesystem::path> orbits, clocks, antex, ionex;
  bool typical_errors = false;
  bool tides = false;
  bool wind_up = false;
  std::optional<StormConfig> storm;
  std::optional<GradientConfig> gradient;
  std::vector<OrbitFaultConfig> orbit_faults;
  std::vector<ScintillationConfig> scintillation;

  /// Whether it is fit for precise positioning, and so has the terms of a few centimetres.
  bool is_precise() const { return typical_errors || !orbits.empty(); }
  bool moves_satellites() const { return is_precise() || !clocks.empty() || !orbit_faults.empty(); }
  bool has_own_atmosphere() const { return typical_errors || !ionex.empty() || storm || gradient; }
  bool differs_from_broadcast() const { return moves_satellites() || has_own_atmosphere(); }
};

TrueSkyConfig read_true_sky(const Keys& sky, bool has_ionosphere);

}  // namespace navforge::sim
