#include "navforge/engine/jobs/fuse/ranges.hpp"

#include <algorithm>
#include <map>

#include "navforge/engine/sim/sensors/gnss_receiver.hpp"

namespace navforge::fuse {
namespace {

// IS-GPS-200, 20.3.3.3.3: the signal left at the time of arrival, less the pseudorange and the clock.
fusion::SatelliteRange range_of(const gnss::Observation& seen, const gnss::Ephemeris& ephemeris,
                                GpsTime arrival, const measurements::GnssNoise& noise) {
  constexpr double kHalfStepS = 0.05;
  const double stamped_s = -seen.pseudorange_m / kSpeedOfLightMps;
  const double left_s = stamped_s - gnss::state_at(ephemeris, arrival, stamped_s).clock_s;
  const gnss::SatelliteState before = gnss::state_at(ephemeris, arrival, left_s - kHalfStepS);
  const gnss::SatelliteState after = gnss::state_at(ephemeris, arrival, left_s + kHalfStepS);
  const double clock_s = (before.clock_s + after.clock_s) / 2 - seen.signal->group_delay_s(ephemeris);
  const double carrier_hz = seen.signal->channel_hz(ephemeris.frequency_channel());
  const double wavelength_m = kSpeedOfLightMps / carrier_hz;
  const double scale = sim::tracking_noise_scale(seen.cn0_dbhz);

  fusion::SatelliteRange range = {.satellite = seen.satellite,
                                  .ecef_m = (before.ecef_m + after.ecef_m) / 2,  // to within a millimetre
                                  .ecef_mps = (after.ecef_m - before.ecef_m) / (2 * kHalfStepS),
                                  .pseudorange_m = seen.pseudorange_m + kSpeedOfLightMps * clock_s,
                                  .pseudorange_sigma_m = noise.code_noise_m * scale,
                                  .rate_sigma_mps = noise.doppler_noise_hz * wavelength_m * scale,
                                  .ionosphere_scale = std::pow(gnss::kGpsL1Hz / carrier_hz, 2)};
  if (seen.doppler_hz != 0) {
    range.rate_mps = -seen.doppler_hz * wavelength_m +
                     kSpeedOfLightMps * (after.clock_s - before.clock_s) / (2 * kHalfStepS);
  }
  return range;
}

}  // namespace

fusion::RangeEpoch RangeMaker::epoch_of(int64_t t_ns, std::span<const gnss::Observation> observations) const {
  std::map<gnss::System, const gnss::Signal*> chosen;
  for (const gnss::Observation& seen : observations) {
    const gnss::Signal*& signal = chosen.emplace(seen.satellite.system, seen.signal).first->second;
    signal = std::min(signal, seen.signal);
  }
  fusion::RangeEpoch epoch = {t_ns};
  const GpsTime time = start + t_ns;
  for (const gnss::Observation& seen : observations) {
    if (!seen.tracked || seen.signal != chosen[seen.satellite.system] ||
        !std::ranges::binary_search(constellation->satellites(), seen.satellite))
      continue;
    const gnss::Broadcast broadcast = constellation->broadcast(seen.satellite, time);
    if (broadcast.on_air.contains(time) && gnss::is_healthy(broadcast.ephemeris, seen.signal->rinex_code[0]))
      epoch.ranges.push_back(range_of(seen, broadcast.ephemeris, time, noise));
  }
  return epoch;
}

}  // namespace navforge::fuse
