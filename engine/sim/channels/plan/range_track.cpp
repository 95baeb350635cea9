#include "navforge/engine/sim/channels/plan/range_track.hpp"

#include "navforge/engine/gnss/truth/wind_up.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::sim {

AntennaInstant::AntennaInstant(const Trajectory& trajectory, const Eigen::Vector3d& antenna_body_m,
                               int64_t time_ns)
    : t_ns(time_ns),
      ecef_m(trajectory.point_position_ecef_m(t_ns, antenna_body_m)),
      knot(floor_div(t_ns, kKnotNs)) {
  // Lagrange's polynomials for the nodes -2, -1, 0 and 1.
  const double u = static_cast<double>(t_ns - knot * kKnotNs) / kKnotNs;
  weights = {(u + 1) * u * (1 - u) / 6, (u + 2) * u * (u - 1) / 2, (u + 2) * (u + 1) * (1 - u) / 2,
             (u + 2) * (u + 1) * u / 6};
}

const gnss::Viewpoint& KnotViewpoints::at(int64_t knot) {
  auto& kept = kept_[static_cast<size_t>(knot) % kept_.size()];
  if (!kept || kept->first != knot)
    kept.emplace(knot, trajectory_->point_position_ecef_m(knot * AntennaInstant::kKnotNs, antenna_body_m_));
  return kept->second;
}

const gnss::Reception& RangeTrack::reception_at(int64_t knot) {
  Knot& kept = knots_[static_cast<size_t>(knot) % knots_.size()];
  if (kept.number != knot) {
    const int64_t t_ns = knot * AntennaInstant::kKnotNs;
    kept = {knot,
            gnss::receive(*stage_->sky, *signal_, satellite_, stage_->start + t_ns, viewpoints_->at(knot))};
  }
  return kept.reception;
}

std::optional<double> RangeTrack::cn0_dbhz(const AntennaInstant& at) {
  if (!screen_.may_be_visible(*stage_->sky, *signal_, satellite_, stage_->start + at.t_ns, at.ecef_m))
    return std::nullopt;
  const gnss::Reception& reception = reception_at(at.knot);
  return reception.visible ? std::optional(reception.cn0_dbhz) : std::nullopt;
}

double RangeTrack::wind_up_cycles(const AntennaInstant& at, const Eigen::Matrix3d& ecef_R_antenna) {
  const gnss::Reception& before = reception_at(at.knot);
  const gnss::Reception& after = reception_at(at.knot + 1);
  const double share =
      static_cast<double>(at.t_ns - at.knot * AntennaInstant::kKnotNs) / AntennaInstant::kKnotNs;
  return gnss::wind_up_cycles(
      (1 - share) * before.dipole_ecef + share * after.dipole_ecef,
      (at.ecef_m - (1 - share) * before.satellite_ecef_m - share * after.satellite_ecef_m).normalized(),
      ecef_R_antenna);
}

void RangeTrack::gather(int64_t last_knot) {
  for (int i = 0; i < 4; ++i) {
    const gnss::Reception& reception = reception_at(last_knot - 3 + i);
    terms_[i] << reception.satellite_ecef_m, reception.code_excess_m, reception.carrier_excess_m;
  }
  last_knot_ = last_knot;
}

}  // namespace navforge::sim
