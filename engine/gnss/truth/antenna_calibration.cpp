#include "navforge/engine/gnss/truth/antenna_calibration.hpp"

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/gnss/truth/grid.hpp"

namespace navforge::gnss {

double PhaseCentre::delay_m(const Eigen::Vector3d& direction_antenna) const {
  const Eigen::Vector3d& d = direction_antenna;
  const double zenith_deg = std::atan2(d.head<2>().norm(), d.z()) / kRadPerDeg;
  double turns = variations_m.rows() > 1 ? std::atan2(-d.y(), d.x()) / (2 * std::numbers::pi) : 0;
  turns -= std::floor(turns);
  return bilinear(variations_m, turns * static_cast<double>(variations_m.rows() - 1),
                  (zenith_deg - first_zenith_deg) / zenith_step_deg) -
         offset_m.dot(d);
}

const PhaseCentre& AntennaCalibration::nearest_band(double carrier_hz) const {
  return *std::ranges::min_element(
      bands, {}, [&](const PhaseCentre& band) { return std::abs(band.carrier_hz - carrier_hz); });
}

}  // namespace navforge::gnss
