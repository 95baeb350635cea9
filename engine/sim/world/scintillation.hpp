#pragma once

#include <complex>

#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/sim/world/site.hpp"
#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {

/// What a signal is multiplied by.
struct Fade {
  std::complex<double> factor = 1;

  double power_db() const { return 10 * std::log10(std::max(std::norm(factor), 1e-12)); }
  /// What it adds to the carrier's range.
  double lag_cycles() const { return -std::arg(factor) / (2 * std::numbers::pi); }
};

/// The scintillation of one signal at one site. The scattered part is white Gaussian noise through a
/// Butterworth filter of second order, applied as a sum over past draws, so that it is a pure function of the
/// time. A satellite's bands share it, and so do the vehicle's antennas.
class ScintillationTrack {
 public:
  ScintillationTrack(const Site& site, gnss::SatelliteId satellite, double carrier_hz);

  bool empty() const { return screens_.empty(); }
  Fade at(int64_t t_ns);

 private:
  struct Screen {
    const gnss::Scintillation* given;
    kernels::RandomStream stream;
    double scattered_share;
    std::array<std::pair<int64_t, std::complex<double>>, 8>
        kept;  // steps, of which none is 0, and their values

    std::complex<double> scatter_at(int64_t step);
  };

  GpsTime start_;
  std::vector<Screen> screens_;
};

}  // namespace navforge::sim
