#include "navforge/engine/sim/sensors/gnss_receiver.hpp"

#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"

namespace navforge::sim {

void ReceiverConfig::read(const Keys& keys, StageConfig& stage, config::Help signals_help) {
  signals = read_signals(keys, {"gps_l1ca"}, signals_help);
  keys.number(
      "rate_hz", &rate_hz, {0.001, 1000},
      "Epochs a second. 0.033333 gives one every 30 s exactly.");  // NMEA's times resolve a millisecond
  stage.signals_in_use.insert(stage.signals_in_use.end(), signals.begin(), signals.end());

  const auto has_pattern = [](const Antenna& antenna) {
    return antenna.pattern || !antenna.antex_type.empty();
  };
  const bool has_rays = stage.surroundings || !stage.sky.events.empty() ||
                        !stage.sky.truth.scintillation.empty() ||
                        std::ranges::any_of(stage.antennas, has_pattern);
  if (!keys.applies(has_rays || keys.has("tracking"))) return;
  const Keys loops =
      keys.object("tracking", "The loops that meet rays and jammers. It does nothing under an open sky.");
  loops.number("correlator_spacing_chips", &tracking.correlator_spacing_chips, {0.01, 1},
               "From early to late. On E1 a chip is half a cycle of the subcarrier, 147 m.");
  loops.number("code_bandwidth_hz", &tracking.code_bandwidth_hz, {0.01, 1000},
               "The code loop's noise bandwidth.");
  loops.number("carrier_bandwidth_hz", &tracking.carrier_bandwidth_hz, {0.01, 1000}, "The carrier loop's.");
  loops.number("lock_cn0_dbhz", &tracking.lock_cn0_dbhz, {0, 80},
               "Lock is lost below this. It is judged every 0.25 s.");
  tracking.reacquisition_ns =
      ns_from_seconds(loops.number("reacquisition_s", seconds_from_ns(tracking.reacquisition_ns), {0, 60},
                                   "How long a signal must be back above it, except at the run's start."));
}

GnssReceiver ReceiverConfig::at(const Antenna& antenna, const Stage& stage) const {
  return {*this, stage.site_of(antenna), stage.seed};
}

}  // namespace navforge::sim
