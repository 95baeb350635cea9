#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/world/transmitter.hpp"

namespace navforge::sim {

/// A second copy of the sky, sent from one place. It shows the vehicle's first antenna, its aim, a false
/// position and time.
struct Spoofer : Transmitter {
  std::vector<gnss::SatelliteId> satellites;
  std::vector<const gnss::Signal*> signals;  // none: all
  double advantage_db = 0;
  int64_t rise_ns = 0;
  bool blocks_direct = false;

  /// A repeater's own antenna. With none, the copy is made for where the aim is, and arrives there on time.
  std::optional<Eigen::Vector3d> receives_ecef_m;
  Eigen::Vector3d aim_body_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d offset_ecef_m = Eigen::Vector3d::Zero();
  double delay_m = 0;
  RunSpan drag;
  Eigen::Vector3d drag_ecef_mps = Eigen::Vector3d::Zero();
  double drag_delay_mps = 0;
  bool frequency_lock = false;  // the carrier keeps step with the true one, whatever the code does
  double lag_cycles = 0;

  /// What a receiver that follows it believes.
  struct Claim {
    Eigen::Vector3d ecef_m;
    Eigen::Vector3d ecef_mps;
    double delay_m;
    double delay_mps;
  };
  Claim claim(int64_t t_ns, const Eigen::Vector3d& aim_ecef_m, const Eigen::Vector3d& aim_ecef_mps) const;

  bool applies(const gnss::Signal& signal, gnss::SatelliteId satellite, int64_t t_ns) const;
  /// For a time within its span.
  double advantage_db_at(int64_t t_ns, const Eigen::Vector3d& antenna_ecef_m) const;
};

}  // namespace navforge::sim
