#include "navforge/engine/sim/world/rays.hpp"

#include <algorithm>

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/world/scene/diffraction.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {
namespace {

using StreetEnds = std::array<const StreetPaths*, 2>;

// Finds the rays of one visible signal at one knot. Directions point away from the antenna.
class RayFinder {
 public:
  RayFinder(const Site& site, const gnss::Signal& signal, double carrier_hz, const gnss::Reception& seen,
            Rays& out)
      : site_(site),
        signal_(signal),
        seen_(seen),
        pose_(out.pose),
        out_(out.all),
        wavelength_m_(kSpeedOfLightMps / carrier_hz),
        range_m_((seen.satellite_ecef_m - pose_.ecef_m).norm()),
        sight_ecef_((seen.satellite_ecef_m - pose_.ecef_m) / range_m_) {}

  double clear_cn0_dbhz() const { return cn0_dbhz(sight_ecef_); }

  Ray direct_ray() const { return {.cn0_dbhz = clear_cn0_dbhz(), .arrival_ecef = sight_ecef_}; }

  /// `street` has the paths at this knot and at the next, or is null where nothing is solid.
  void find(const Surroundings& around, gnss::SatelliteId satellite, const StreetEnds* street) {
    bool is_replaced = false;
    for (const Spoofer& spoofer : around.spoofers) {
      if (!spoofer.applies(signal_, satellite, pose_.t_ns)) continue;
      add_spoofed(spoofer);
      is_replaced = is_replaced || spoofer.blocks_direct;
    }
    if (!is_replaced) add_true_rays(around, satellite, street);
  }

 private:
  void add_true_rays(const Surroundings& around, gnss::SatelliteId satellite, const StreetEnds* street) {
    const Eigen::Vector3d antenna_map_m = around.map.position_m(pose_.ecef_m);
    const Eigen::Vector3d sight_map = around.map.ecef_R_map().transpose() * sight_ecef_;
    const auto is_now = [&](const RunSpan& span) { return span.contains(pose_.t_ns); };
    if (std::ranges::any_of(around.tunnels, is_now) || around.town.contains(antenna_map_m)) return;

    const auto hides_direct = [&](const Echo& echo) {
      return echo.blocks_direct && echo.applies(satellite, pose_.t_ns);
    };
    if (std::ranges::none_of(around.echoes, hides_direct)) add_direct(around, street);
    if (around.ground) add_ground(around, antenna_map_m, sight_map);
    if (street != nullptr) add_walls(around, *street);
    for (const Echo& echo : around.echoes) {
      if (echo.applies(satellite, pose_.t_ns)) add_echo(echo);
    }
  }

  void add_direct(const Surroundings& around, const StreetEnds* street) {
    Ray ray;
    if (street != nullptr) {
      ray.passage = {.fresnel_v = {(*street)[0]->fresnel_v, (*street)[1]->fresnel_v}};
      if (std::ranges::min(ray.passage->fresnel_v) >= kFarFromEdge) return;
    }
    add_through_masks(around, ray, sight_ecef_, 0);
  }

  void add_spoofed(const Spoofer& spoofer) {
    const Eigen::Vector3d arrival_ecef = spoofer.arrival_ecef(pose_.ecef_m);
    out_.push_back({Ray::Kind::kSpoofed,
                    cn0_dbhz(arrival_ecef) + spoofer.advantage_db_at(pose_.t_ns, pose_.ecef_m) -
                        site_.surroundings->shadow_db(spoofer, pose_, kSpeedOfLightMps / wavelength_m_),
                    {.carrier_m = spoofer.lag_cycles * wavelength_m_},
                    arrival_ecef,
                    &spoofer});
  }

  // The sky's C/N0 includes an antenna's gain at the satellite's elevation, which is taken out again here.
  double cn0_dbhz(const Eigen::Vector3d& arrival_ecef, bool keeps_elevation = true) const {
    const gnss::Sky& sky = *site_.sky;
    if (!site_.antenna.pattern && keeps_elevation) return seen_.cn0_dbhz;
    const double events_db =
        seen_.cn0_dbhz - sky.cn0_dbhz(range_m_, std::sin(seen_.elevation_deg * kRadPerDeg), signal_.system);
    if (!site_.antenna.pattern) {
      const Eigen::Vector3d up_ecef = ecef_R_enu(geodetic_from_ecef(pose_.ecef_m)).col(2);
      return events_db + sky.cn0_dbhz(range_m_, up_ecef.dot(arrival_ecef), signal_.system);
    }
    const Eigen::Vector3d arrival_body = pose_.ecef_R_body.transpose() * arrival_ecef;
    return events_db + sky.cn0_dbhz(range_m_, 1, signal_.system) +
           site_.antenna.pattern->gain_db(site_.antenna.mount.body_R_sensor.transpose() * arrival_body);
  }

  // A mask on the vehicle meets a ray as it arrives. One on the map is far off, and meets it before any
  // bounce.
  bool add_through_masks(const Surroundings& around, Ray ray, const Eigen::Vector3d& arrival_ecef,
                         double loss_db) {
    for (const SkyMask& mask : around.masks) {
      if (!mask.span.contains(pose_.t_ns)) continue;
      const Bearing bearing = mask.on_vehicle ? bearing_of(pose_.ecef_R_body.transpose() * arrival_ecef)
                                              : Bearing{seen_.azimuth_deg, seen_.elevation_deg};
      if (bearing.elevation_deg >= mask.skyline_deg.around(bearing.azimuth_deg)) continue;
      if (!mask.loss_db) return false;
      loss_db += *mask.loss_db;
    }
    ray.cn0_dbhz = cn0_dbhz(arrival_ecef, ray.kind != Ray::Kind::kGround) - loss_db;
    ray.arrival_ecef = arrival_ecef;
    out_.push_back(ray);
    return true;
  }

  Ray reflection(Ray::Kind kind) const { return {.kind = kind, .added = {.carrier_m = wavelength_m_ / 2}}; }

  Eigen::Vector3d mirrored_sight(const Eigen::Vector3d& normal_ecef) const {
    return sight_ecef_ - 2 * normal_ecef.dot(sight_ecef_) * normal_ecef;
  }

  void add_ground(const Surroundings& around, const Eigen::Vector3d& antenna_map_m,
                  const Eigen::Vector3d& sight_map) {
    const Eigen::Vector3d up_ecef = pose_.ecef_R_body.col(2);
    const double height_m = site_.antenna.mount.position_body_m.z() + around.ground->depth_m;
    const double sin_grazing = up_ecef.dot(sight_ecef_);
    if (height_m <= 0 || sin_grazing <= 0) return;
    const Eigen::Vector3d arrival_ecef = mirrored_sight(up_ecef);
    const Eigen::Vector3d arrival_map = around.map.ecef_R_map().transpose() * arrival_ecef;
    const double leg_m = height_m / sin_grazing;
    if (around.town.blocks(antenna_map_m, arrival_map, leg_m) ||
        around.town.blocks(antenna_map_m + leg_m * arrival_map, sight_map)) {
      return;
    }
    const double amplitude = around.ground->surface.amplitude(sin_grazing, kSpeedOfLightMps / wavelength_m_,
                                                              left_power_gain(site_, pose_, arrival_ecef));
    add_through_masks(around, reflection(Ray::Kind::kGround), arrival_ecef, -20 * std::log10(amplitude));
  }

  // A wall that reflects at only one of the two knots fades in or out between them.
  void add_walls(const Surroundings& around, const StreetEnds& street) {
    using WallEnds = std::array<const StreetPaths::Wall*, 2>;
    std::vector<WallEnds> walls;
    for (const StreetPaths::Wall& wall : street[0]->walls) walls.push_back({&wall, nullptr});
    for (const StreetPaths::Wall& wall : street[1]->walls) {
      const auto same = std::ranges::find_if(walls, [&](const WallEnds& ends) {
        return ends[1] == nullptr && goes_on_as(ends[0]->path, wall.path);
      });
      (same != walls.end() ? *same : walls.emplace_back())[1] = &wall;
    }
    const auto amplitude_of = [](const StreetPaths::Wall* wall) {
      return wall != nullptr ? wall->amplitude : 0;
    };
    std::ranges::stable_sort(walls, std::greater(), [&](const WallEnds& ends) {
      return amplitude_of(ends[0]) + amplitude_of(ends[1]);
    });
    size_t count = 0;
    for (const WallEnds& ends : walls) {
      const StreetPaths::Wall& first = *ends[ends[0] != nullptr ? 0 : 1];
      const StreetPaths::Wall& last = *ends[ends[1] != nullptr ? 1 : 0];
      const double turned_cycles = std::remainder(last.lag_cycles - first.lag_cycles, 1);
      Ray ray = reflection(Ray::Kind::kWall);
      ray.wall_point_ecef_m = around.map.ecef_m(first.path.point_m);
      ray.wall_normal_ecef = around.map.ecef_R_map() * first.path.normal;
      ray.passage = {
          .amplitude = {amplitude_of(ends[0]), amplitude_of(ends[1])},
          .aside_m = {first.path.aside_m, last.path.aside_m},
          .lag_m = {first.lag_cycles * wavelength_m_, (first.lag_cycles + turned_cycles) * wavelength_m_}};
      if (add_through_masks(around, ray, around.map.ecef_R_map() * first.path.arrival, 0)) ++count;
      if (count == around.most_reflections) break;
    }
  }

  // A mirror's point passes from one house of a terrace to the next, or to a mesh's next triangle.
  static bool goes_on_as(const Reflection& before, const Reflection& after) {
    return before.id == after.id || (!before.scattered_share && !after.scattered_share &&
                                     (before.normal - after.normal).norm() < 1e-3 &&
                                     std::abs(before.normal.dot(after.point_m - before.point_m)) < 0.01);
  }

  void add_echo(const Echo& echo) {
    const double cycles = echo.phase_deg ? std::round(echo.delay_m / wavelength_m_) + *echo.phase_deg / 360
                                         : echo.delay_m / wavelength_m_;
    const double cycles_at_zero = cycles + echo.doppler_hz * seconds_from_ns(echo.span.from_ns);
    out_.push_back({Ray::Kind::kEcho,
                    clear_cn0_dbhz() - echo.loss_db,
                    {echo.delay_m, cycles_at_zero * wavelength_m_, -echo.doppler_hz * wavelength_m_},
                    sight_ecef_});
  }

  const Site& site_;
  const gnss::Signal& signal_;
  const gnss::Reception& seen_;
  const AntennaPose& pose_;
  std::vector<Ray>& out_;
  double wavelength_m_;
  double range_m_;
  Eigen::Vector3d sight_ecef_;
};

}  // namespace

double Rays::cn0_dbhz(const Ray& ray, int64_t t_ns) const {
  if (!ray.passage) return ray.cn0_dbhz;
  const double gone = std::clamp(share_gone(t_ns), 0.0, 1.0);
  const auto now = [&](const std::array<double, 2>& ends) { return std::lerp(ends[0], ends[1], gone); };
  return ray.cn0_dbhz - knife_edge_loss_db(now(ray.passage->fresnel_v)) +
         20 * std::log10(std::max(now(ray.passage->amplitude), 1e-5));
}

Detour Rays::passage_detour(const Ray::Passage& passage, int64_t t_ns) const {
  const auto now = [&](const std::array<double, 2>& ends) {
    return std::lerp(ends[0], ends[1], share_gone(t_ns));
  };
  const auto rate = [](const std::array<double, 2>& ends) {
    return (ends[1] - ends[0]) / seconds_from_ns(kKnotNs);
  };
  const double wavelength_m = kSpeedOfLightMps / carrier_hz;
  const double v = now(passage.fresnel_v);
  const double code_m = way_round_m(v, wavelength_m) + now(passage.aside_m);
  return {code_m, code_m + now(passage.lag_m),
          std::max(v, 0.0) * rate(passage.fresnel_v) * wavelength_m / 2 + rate(passage.aside_m) +
              rate(passage.lag_m)};
}

Detour Rays::detour(const Ray& ray, const AntennaPose& at) const {
  Detour result = ray.added;
  result.carrier_m += result.carrier_mps * seconds_from_ns(at.t_ns);
  result = result + site->antenna_detour(ray.arrival_ecef, at, carrier_hz);
  if (ray.passage) result = result + passage_detour(*ray.passage, at.t_ns);
  if (ray.kind == Ray::Kind::kDirect || ray.kind == Ray::Kind::kEcho) return result;
  return result + (ray.spoofer != nullptr ? spoofed_detour(*ray.spoofer, at) : mirrored_detour(ray, at));
}

Detour Rays::direct_detour(const AntennaPose& at) const {
  return site->antenna_detour((satellite_ecef_m - pose.ecef_m).normalized(), at, carrier_hz);
}

// The orbit bends by centimetres within a knot, which moves a detour of 100 m by under a micrometre.
Eigen::Vector3d Rays::satellite_at_m(const AntennaPose& at) const {
  return satellite_ecef_m + satellite_ecef_mps * seconds_from_ns(at.t_ns - pose.t_ns);
}

// The copy has the range that is right for the claimed place and time. Other antennas than the aim get it
// sooner or later by their distance from the transmitter alone, which is how an array can tell.
Detour Rays::spoofed_detour(const Spoofer& spoofer, const AntennaPose& at) const {
  const Eigen::Vector3d to_aim_m =
      at.ecef_R_body * (spoofer.aim_body_m - site->antenna.mount.position_body_m);
  const Eigen::Vector3d aim_m = at.ecef_m + to_aim_m;
  const Eigen::Vector3d aim_mps = at.ecef_mps + at.turn_ecef_radps.cross(to_aim_m);
  const Eigen::Vector3d satellite_m = satellite_at_m(at);
  const auto path_to = [&](const Eigen::Vector3d& place_m, const Eigen::Vector3d& place_mps,
                           double sooner_s = 0) {
    const double range_m = (satellite_m - place_m).norm();
    const Eigen::Vector3d sight = (satellite_m - place_m) / range_m;
    // A signal that travels further left sooner, and the Earth has turned for longer.
    const double further_s = (range_m - (satellite_m - at.ecef_m).norm()) / kSpeedOfLightMps;
    const Eigen::Vector3d turning_mps = kEarthRateRadps * Eigen::Vector3d::UnitZ().cross(satellite_m);
    const double length_m =
        range_m - sight.dot((further_s + sooner_s) * satellite_ecef_mps + further_s * turning_mps);
    return Detour{length_m, length_m, sight.dot(satellite_ecef_mps - place_mps)};
  };
  const auto path_from_transmitter = [&](const Eigen::Vector3d& place_m, const Eigen::Vector3d& place_mps) {
    return Detour{spoofer.range_m(place_m), spoofer.range_m(place_m),
                  -spoofer.arrival_ecef(place_m).dot(place_mps)};
  };

  const Spoofer::Claim claim = spoofer.claim(at.t_ns, aim_m, aim_mps);
  Detour at_aim = path_to(claim.ecef_m, claim.ecef_mps, claim.delay_m / kSpeedOfLightMps) +
                  Detour{claim.delay_m, claim.delay_m, claim.delay_mps};
  if (spoofer.frequency_lock) {
    const double code_m = at_aim.code_m;
    at_aim = path_to(aim_m, aim_mps);
    at_aim.code_m = code_m;
  }
  return (at_aim - path_to(at.ecef_m, at.ecef_mps)) +
         (path_from_transmitter(at.ecef_m, at.ecef_mps) - path_from_transmitter(aim_m, aim_mps));
}

// A reflection is as long as the straight path to the antenna's mirror image.
Detour Rays::mirrored_detour(const Ray& ray, const AntennaPose& at) const {
  Eigen::Vector3d image_m = at.image_ecef_m;
  Eigen::Vector3d image_mps = at.image_ecef_mps;
  if (ray.kind == Ray::Kind::kWall) {
    const Eigen::Vector3d& normal = ray.wall_normal_ecef;
    image_m = at.ecef_m - 2 * normal.dot(at.ecef_m - ray.wall_point_ecef_m) * normal;
    image_mps = at.ecef_mps - 2 * normal.dot(at.ecef_mps) * normal;
  }
  const Eigen::Vector3d satellite_m = satellite_at_m(at);
  const Eigen::Vector3d direct_m = satellite_m - at.ecef_m;
  const Eigen::Vector3d mirrored_m = satellite_m - image_m;
  const double extra_m = mirrored_m.norm() - direct_m.norm();
  return {extra_m, extra_m,
          mirrored_m.normalized().dot(satellite_ecef_mps - image_mps) -
              direct_m.normalized().dot(satellite_ecef_mps - at.ecef_mps)};
}

const StreetPaths& RayTrack::street_at(int64_t knot) {
  StreetKnot& kept = streets_[static_cast<size_t>(knot) % streets_.size()];
  if (kept.number == knot) return kept.paths;
  AntennaPose at = site_.pose_at(std::max<int64_t>(knot - 1, 0) * Rays::kKnotNs);
  at.ecef_m += at.ecef_mps * seconds_from_ns(knot * Rays::kKnotNs - at.t_ns);
  at.t_ns = knot * Rays::kKnotNs;
  const gnss::Reception seen =
      gnss::receive(*site_.sky, *signal_, satellite_, site_.start + at.t_ns, at.ecef_m);
  kept = {knot, find_street_paths(site_, at, seen.satellite_ecef_m, satellite_, carrier_hz())};
  return kept.paths;
}

const Rays& RayTrack::at_knot(int64_t knot) {
  Knot& kept = knots_[static_cast<size_t>(knot) % knots_.size()];
  Rays& rays = kept.rays;
  if (kept.number == knot) return rays;
  kept.number = knot;
  rays.site = &site_;
  rays.carrier_hz = carrier_hz();
  rays.pose = site_.pose_at(knot * Rays::kKnotNs);
  rays.all.clear();

  const auto receive_after = [&](int64_t later_ns) {
    return gnss::receive(*site_.sky, *signal_, satellite_, site_.start + rays.pose.t_ns + later_ns,
                         rays.pose.ecef_m);
  };
  const gnss::Reception seen = receive_after(0);
  rays.satellite_ecef_m = seen.satellite_ecef_m;
  RayFinder finder(site_, *signal_, carrier_hz(), seen, rays);
  rays.pattern_db = finder.clear_cn0_dbhz() - seen.cn0_dbhz;
  if (!seen.visible) return rays;

  rays.satellite_ecef_mps = (receive_after(Rays::kKnotNs).satellite_ecef_m - seen.satellite_ecef_m) /
                            seconds_from_ns(Rays::kKnotNs);
  if (!site_.surroundings) {
    rays.all.push_back(finder.direct_ray());
  } else if (site_.surroundings->has_solids()) {
    const StreetEnds street = {&street_at(knot), &street_at(knot + 1)};
    finder.find(*site_.surroundings, satellite_, &street);
  } else {
    finder.find(*site_.surroundings, satellite_, nullptr);
  }
  std::ranges::stable_sort(rays.all, std::greater(),
                           [&](const Ray& ray) { return rays.cn0_dbhz(ray, rays.pose.t_ns); });
  return rays;
}

}  // namespace navforge::sim
