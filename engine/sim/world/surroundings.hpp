#pragma once

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"
#include "navforge/engine/sim/world/antenna_pattern.hpp"
#include "navforge/engine/sim/world/jammer.hpp"
#include "navforge/engine/sim/world/scene/obstacle.hpp"
#include "navforge/engine/sim/world/scene/town.hpp"
#include "navforge/engine/sim/world/spoofer.hpp"

namespace navforge::sim {

/// What comes from below a skyline is weakened or lost.
struct SkyMask {
  Profile skyline_deg;  // elevation against azimuth
  bool on_vehicle = false;
  std::optional<double> loss_db;  // none: opaque
  RunSpan span;
};

/// A copy of the direct signal, set by hand.
struct Echo {
  std::vector<gnss::SatelliteId> satellites;
  double delay_m = 0;
  double loss_db = 0;
  std::optional<double> phase_deg;  // the carrier's lag at the span's start; none: that of the delay
  double doppler_hz = 0;            // turns the carrier, and leaves the code's delay as it is
  bool blocks_direct = false;
  RunSpan span;

  bool applies(gnss::SatelliteId satellite, int64_t t_ns) const;
};

/// A plane that is fixed to the body, below its x and y axes.
struct Ground {
  double depth_m = 0;
  Reflector surface;
};

/// All that stands between the sky and the vehicle's antennas. No loss is negative, so no ray but a spoofer's
/// is stronger than Sky::highest_cn0_dbhz().
struct Surroundings {
  static constexpr size_t kMostEchoesAtOnce = 4;  // of one satellite
  static constexpr size_t kMostWallReflections = 8;

  MapFrame map;
  Town buildings;
  Town town;                    // those, and the tunnels that have a place
  size_t most_reflections = 0;  // from walls, for each signal
  std::optional<Ground> ground;
  std::vector<SkyMask> masks;
  std::vector<RunSpan> tunnels;
  std::vector<Echo> echoes;
  std::vector<Jammer> jammers;
  std::vector<Spoofer> spoofers;
  std::vector<Obstacle> obstacles;  // those that have a height
  std::shared_ptr<const Terrain> terrain;

  bool has_solids() const { return !town.empty() || !obstacles.empty(); }
  std::vector<Building> movers_at(int64_t t_ns) const;
  /// What buildings and obstacles take from a jammer's or a spoofer's power.
  double shadow_db(const Transmitter& transmitter, const AntennaPose& at, double carrier_hz) const;

  bool empty() const {
    return !has_solids() && !ground && masks.empty() && tunnels.empty() && echoes.empty() &&
           jammers.empty() && spoofers.empty();
  }

  /// Bounds on the rays of one satellite's signal at any instant.
  struct RayBound {
    size_t count;
    double amplitude;  // their sum, where the direct ray at its strongest is 1
    double strongest = 1;
  };
  RayBound ray_bound() const;
};

}  // namespace navforge::sim
