#include <fmt/format.h>

#include "navforge/engine/sim/scenario/stage_config.hpp"
#include "navforge/engine/sim/sensors/gps/gps_config.hpp"

namespace navforge::sim {

void read_sensor(const Keys& root, StageConfig& stage, std::vector<GpsConfig>& configs) {
  const auto keys = root.optional_object("gps", "A receiver that is modelled by its fixes.");
  if (!keys) return;
  GpsConfig& gps = configs.emplace_back();
  gps.receiver.read(*keys, stage, "Each satellite uses the first one that it sends.");
  gps.antenna = keys->index_of("antenna",
                               keys->text("antenna", stage.antennas[0].name,
                                          {"The name of the antenna that is measured.", "the first"}),
                               names_of(stage.antennas));
  gps.noise =
      keys->flag("noise", true,
                 "`false` gives the truth plus any multipath and errors of the sky, with zero covariance.");
  keys->number("range_noise_m", &gps.range_noise_m, {0, 1000}, "The white error of each range, at 45 dB-Hz.");
  if (stage.sky.truth.is_precise()) gps.range_bias_m = 0.3;
  keys->number("range_bias_m", &gps.range_bias_m, {0, 1000},
               {"The Gauss-Markov error of each range. It stands for the errors of orbit, atmosphere and "
                "multipath that are not simulated.",
                "1, or 0.3 with `sky.orbits` or typical errors"});
  keys->number("range_rate_noise_mps", &gps.range_rate_noise_mps, {0, 100},
               "The white error of each range rate, at 45 dB-Hz.");
  keys->number("range_bias_correlation_s", &gps.range_bias_correlation_s, {0.001, 1e6},
               "The correlation time of `range_bias_m`.");
  keys->number("pdop_mask", &gps.pdop_mask, {1, 99}, "There is no fix where PDOP is higher.");
  for (const Keys& outage : keys->objects("outages", kMostEvents, "Times with no fix.")) {
    gps.outages.push_back(
        {ns_from_seconds(outage.number("from_s", kRequired, kEventTimeS, "When it begins.")),
         ns_from_seconds(outage.number("to_s", kRequired, kEventTimeS, "The first instant after it."))});
    outage.check(gps.outages.back().to_ns > gps.outages.back().from_ns, "to_s", "must be later than from_s");
  }
  keys->number("latency_s", &gps.latency_s, {0, 60}, "It is added to `arrival_s`.");
  keys->number("latency_jitter_s", &gps.latency_jitter_s, {0, 60},
               "A further delay, uniform from zero to this. It is at most the time between fixes.");
  const double period_s = 1 / gps.receiver.rate_hz;
  keys->check(
      gps.latency_jitter_s <= period_s, "latency_jitter_s",
      fmt::format("must be at most {}, the time between fixes, so that they arrive in order", period_s));
  gps.geoid_separation_m = keys->optional_number(
      "geoid_separation_m", {-200, 200},
      {"The height of sea level above the ellipsoid, for NMEA.", "EGM96's, at each fix"});
}

}  // namespace navforge::sim
