#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {
namespace {

RayTruth ray_truth_of(RayTrack& track, const AntennaPose& at) {
  const Rays& rays = track.at(at.t_ns);
  const double cycles_per_m = track.carrier_hz() / kSpeedOfLightMps;
  RayTruth truth = {.diffracted_cn0_dbhz = NAN};
  for (const Ray& ray : rays.all) {
    const double cn0_dbhz = rays.cn0_dbhz(ray, at.t_ns);
    if (ray.kind == Ray::Kind::kDirect) {
      truth.direct = rays.is_in_sight(ray, at.t_ns);
      (truth.direct ? truth.direct_cn0_dbhz : truth.diffracted_cn0_dbhz) = cn0_dbhz;
    } else if (truth.echoes++ == 0 || cn0_dbhz > truth.echo_cn0_dbhz) {
      const Detour detour = rays.detour(ray, at) - rays.direct_detour(at);
      truth.echo_delay_m = detour.code_m;
      truth.echo_lag_cycles = detour.carrier_m * cycles_per_m;
      truth.echo_doppler_hz = -detour.carrier_mps * cycles_per_m;
      truth.echo_cn0_dbhz = cn0_dbhz;
    }
  }
  return truth;
}

}  // namespace

SatelliteTruthSource::SatelliteTruthSource(const Stage& stage, const std::vector<Channel>& channels,
                                           double rate_hz)
    : clock_(rate_hz) {
  for (const Channel& channel : channels) {
    const Site site = stage.site_of(channel.antenna);
    std::vector<Link>& links = listeners_.emplace_back(Listener{site, WindUpCounter(site)}).links;
    for (const gnss::Signal* signal : channel.signals) {
      for (const gnss::SatelliteId satellite : stage.sky->satellites()) {
        if (stage.sky->sends(*signal, satellite))
          links.push_back(
              {signal, satellite,
               site.needs_rays() ? std::make_unique<RayTrack>(site, *signal, satellite) : nullptr});
      }
    }
    link_count_ += links.size();
  }
}

void SatelliteTruthSource::produce(int64_t first, std::span<SignalTruth> out) {
  auto* truth = out.data();
  for (size_t done = 0; done < out.size(); done += link_count_, ++first) {
    for (size_t channel = 0; channel < listeners_.size(); ++channel) {
      const Site& site = listeners_[channel].site;
      const AntennaPose at = site.pose_at(clock_.time_ns(first));
      const gnss::Viewpoint antenna = site.viewpoint(at);
      const gnss::Passage passage = site.passage(at);
      for (Link& link : listeners_[channel].links) *truth++ = truth_of(channel, link, at, antenna, passage);
    }
  }
}

SignalTruth SatelliteTruthSource::truth_of(size_t channel, Link& link, const AntennaPose& at,
                                           const gnss::Viewpoint& antenna, const gnss::Passage& passage) {
  SignalTruth truth = {at.t_ns, channel, link.signal, link.satellite};
  Listener& listener = listeners_[channel];
  const gnss::Sky& sky = *listener.site.sky;
  const gnss::Signal& signal = *link.signal;
  const GpsTime time = listener.site.start + at.t_ns;
  if (!link.screen.may_be_visible(sky, signal, link.satellite, time, antenna.ecef_m)) return truth;
  const gnss::Reception reception = gnss::receive(sky, signal, link.satellite, time, antenna);
  if (!reception.visible) return truth;

  const double cycles_per_m = signal.carrier_hz(sky, link.satellite) / kSpeedOfLightMps;
  const Detour in_antenna = link.rays ? link.rays->at(at.t_ns).direct_detour(at) : Detour();
  truth.visible = true;
  truth.azimuth_deg = reception.azimuth_deg;
  truth.elevation_deg = reception.elevation_deg;
  truth.pseudorange_m = reception.pseudorange_m(antenna.ecef_m) + in_antenna.code_m;
  truth.carrier_cycles = (reception.carrier_range_m(antenna.ecef_m) + in_antenna.carrier_m) * cycles_per_m +
                         listener.wind_up.cycles(signal, link.satellite, at.t_ns, reception);
  truth.doppler_hz =
      gnss::doppler_hz(sky, signal, link.satellite, time, passage) - in_antenna.carrier_mps * cycles_per_m;
  truth.cn0_dbhz = reception.cn0_dbhz;
  if (link.rays) {
    truth.cn0_dbhz += link.rays->at(at.t_ns).pattern_db;
    truth.rays = ray_truth_of(*link.rays, at);
    const Fade fade = link.rays->fade_at(at.t_ns);
    truth.scintillation_db = fade.power_db();
    truth.scintillation_cycles = fade.lag_cycles();
  }
  return truth;
}

}  // namespace navforge::sim
