#include "navforge/engine/sim/world/site.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/truth/antenna_calibration.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {

Site::Site(Antenna its_antenna, std::shared_ptr<const Trajectory> vehicle,
           std::shared_ptr<const gnss::Sky> its_sky, std::shared_ptr<const Surroundings> around_vehicle,
           GpsTime run_start)
    : antenna(std::move(its_antenna)),
      trajectory(std::move(vehicle)),
      sky(std::move(its_sky)),
      surroundings(std::move(around_vehicle)),
      start(run_start) {
  if (!antenna.is_base) return;
  trajectory = antenna.station;
  surroundings = nullptr;
}

bool Site::needs_rays() const {
  return surroundings || antenna.pattern || antenna.calibration || !sky->events().empty() ||
         sky->has_scintillation();
}

Eigen::Vector3d Site::antenna_ecef_m(int64_t t_ns) const {
  return trajectory->point_position_ecef_m(t_ns, antenna.mount.position_body_m);
}

AntennaPose Site::pose_at(int64_t t_ns) const {
  const Mount& mount = antenna.mount;
  const BodyState body = trajectory->state_at(t_ns);
  Eigen::Vector3d image_body_m = mount.position_body_m;
  if (surroundings && surroundings->ground)
    image_body_m.z() = -2 * surroundings->ground->depth_m - image_body_m.z();
  return {t_ns,
          body.point_position_ecef_m(mount.position_body_m),
          body.point_velocity_ecef_mps(mount.position_body_m),
          body.point_position_ecef_m(image_body_m),
          body.point_velocity_ecef_mps(image_body_m),
          body.ecef_R_body,
          body.ecef_R_body * body.angular_rate_body_radps};
}

gnss::Viewpoint Site::viewpoint(const AntennaPose& at) const {
  gnss::Viewpoint point(at.ecef_m);
  point.ecef_R_antenna = ecef_R_antenna(at);
  return point;
}

gnss::Passage Site::passage(const AntennaPose& at) const {
  return {at.ecef_m, at.ecef_mps, ecef_R_antenna(at), at.turn_ecef_radps};
}

Detour Site::antenna_detour(const Eigen::Vector3d& arrival_ecef, const AntennaPose& at,
                            double carrier_hz) const {
  const bool has_phase = antenna.pattern && !antenna.pattern->phase_cuts.empty();
  if (!has_phase && !antenna.calibration) return {};
  const auto detour_from = [&](const Eigen::Vector3d& direction_ecef) {
    const Eigen::Vector3d direction = ecef_R_antenna(at).transpose() * direction_ecef;
    const double code_m =
        antenna.calibration ? antenna.calibration->nearest_band(carrier_hz).delay_m(direction) : 0;
    const double lead_deg = has_phase ? antenna.pattern->phase_deg(direction) : 0;
    return Detour{code_m, code_m - lead_deg / 360 * kSpeedOfLightMps / carrier_hz};
  };
  constexpr double kStepS = 1e-4;
  Detour now = detour_from(arrival_ecef);
  now.carrier_mps = (detour_from(arrival_ecef - kStepS * at.turn_ecef_radps.cross(arrival_ecef)).carrier_m -
                     now.carrier_m) /
                    kStepS;
  return now;
}

}  // namespace navforge::sim
