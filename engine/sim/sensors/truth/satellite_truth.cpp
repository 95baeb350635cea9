#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {
namespace {

RayTruth ray_truth_of(RayTrack& track, int64_t t_ns) {
  const Rays& rays = track.at(t_ns);
  const double cycles_per_m = track.carrier_hz() / kSpeedOfLightMps;
  RayTruth truth = {};
  for (const Ray& ray : rays.all) {
    if (ray.kind == Ray::Kind::kDirect) {
      truth.direct = true;
      truth.direct_cn0_dbhz = ray.cn0_dbhz;
    } else if (truth.echoes++ == 0) {
      const Detour detour = rays.detour(ray, track.site().pose_at(t_ns));
      truth.echo_delay_m = detour.code_m;
      truth.echo_lag_cycles = detour.carrier_m * cycles_per_m;
      truth.echo_doppler_hz = -detour.carrier_mps * cycles_per_m;
      truth.echo_cn0_dbhz = ray.cn0_dbhz;
    }
  }
  return truth;
}

}  // namespace

SatelliteTruthSource::SatelliteTruthSource(std::shared_ptr<const Trajectory> trajectory,
                                           std::shared_ptr<const gnss::Sky> sky, GpsTime start,
                                           std::vector<Channel> channels, double rate_hz,
                                           const std::shared_ptr<const Surroundings>& surroundings)
    : trajectory_(std::move(trajectory)),
      sky_(std::move(sky)),
      start_(start),
      channels_(std::move(channels)),
      clock_(rate_hz) {
  for (size_t channel = 0; channel < channels_.size(); ++channel) {
    const Antenna& antenna = channels_[channel].antenna;
    const Site site = {trajectory_, sky_, surroundings, start_, antenna.mount, antenna.pattern};
    for (const gnss::Signal* signal : channels_[channel].signals) {
      for (const gnss::SatelliteId satellite : sky_->satellites()) {
        if (!sky_->sends(*signal, satellite)) continue;
        links_.push_back(
            {channel, signal, satellite,
             site.needs_rays() ? std::make_unique<RayTrack>(site, *signal, satellite) : nullptr});
      }
    }
  }
}

void SatelliteTruthSource::produce(int64_t first, std::span<SignalTruth> out) {
  auto* truth = out.data();
  for (size_t done = 0; done < out.size(); done += links_.size()) {
    const int64_t t_ns = clock_.time_ns(first++);
    const BodyState body = trajectory_->state_at(t_ns);
    auto link = links_.begin();
    for (size_t channel = 0; channel < channels_.size(); ++channel) {
      const Eigen::Vector3d& antenna_body_m = channels_[channel].antenna.mount.position_body_m;
      const gnss::Viewpoint antenna(body.point_position_ecef_m(antenna_body_m));
      const gnss::Passage passage(antenna.ecef_m, body.point_velocity_ecef_mps(antenna_body_m));
      for (; link != links_.end() && link->channel == channel; ++link)
        *truth++ = truth_of(*link, t_ns, antenna, passage);
    }
  }
}

SignalTruth SatelliteTruthSource::truth_of(Link& link, int64_t t_ns, const gnss::Viewpoint& antenna,
                                           const gnss::Passage& passage) const {
  SignalTruth truth = {t_ns, link.channel, link.signal, link.satellite};
  const gnss::Signal& signal = *link.signal;
  const GpsTime time = start_ + t_ns;
  if (!link.screen.may_be_visible(*sky_, signal, link.satellite, time, antenna.ecef_m)) return truth;
  const gnss::Reception reception = gnss::receive(*sky_, signal, link.satellite, time, antenna);
  if (!reception.visible) return truth;

  truth.visible = true;
  truth.azimuth_deg = reception.azimuth_deg;
  truth.elevation_deg = reception.elevation_deg;
  truth.pseudorange_m = reception.pseudorange_m(antenna.ecef_m);
  truth.carrier_cycles =
      reception.carrier_range_m(antenna.ecef_m) * signal.carrier_hz(*sky_, link.satellite) / kSpeedOfLightMps;
  truth.doppler_hz = gnss::doppler_hz(*sky_, signal, link.satellite, time, passage);
  truth.cn0_dbhz = reception.cn0_dbhz;
  if (link.rays) {
    truth.cn0_dbhz += link.rays->at(t_ns).pattern_db;
    truth.rays = ray_truth_of(*link.rays, t_ns);
  }
  return truth;
}

}  // namespace navforge::sim
