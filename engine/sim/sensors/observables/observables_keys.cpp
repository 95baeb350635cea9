#include "navforge/engine/sim/scenario/stage_config.hpp"
#include "navforge/engine/sim/sensors/observables/observables_config.hpp"

namespace navforge::sim {
namespace {

// The key "antennas". Its default is the first `usual_count` of the names.
std::vector<size_t> read_antenna_choice(const Keys& keys, const config::Words& names, size_t usual_count,
                                        config::Help help) {
  std::vector<size_t> picked = keys.choices(
      "antennas", {names.begin(), names.begin() + static_cast<ptrdiff_t>(usual_count)}, names, help, false);
  keys.check(!picked.empty(), "antennas", "must list at least one antenna, or be left out");
  return picked;
}

TimedSlip read_timed_slip(const Keys& keys, const ObservablesConfig& config, const config::Words& observers) {
  TimedSlip timed = {{ns_from_seconds(keys.number("t_s", kRequired, kEventTimeS, "When it happens.")), 1},
                     read_satellite(keys)};
  keys.number("cycles", &timed.slip.cycles, {-1e5, 1e5}, "Its size.");
  std::vector<std::string> observed;
  for (const gnss::Signal* signal : config.receiver.signals) {
    if (signal->system == timed.satellite.system) observed.emplace_back(signal->name);
  }
  timed.signals = read_signals(keys, observed, {"Those that slip.", "all"});
  for (const gnss::Signal* signal : timed.signals)
    keys.check(std::ranges::count(observed, signal->name) > 0, "signals",
               "must list signals that are observed from that satellite");
  for (const size_t i : read_antenna_choice(keys, observers, config.antennas.size(),
                                            {"Where it slips. The base may be named.", "all on the vehicle"}))
    timed.antennas.emplace_back(observers[i]);
  return timed;
}

}  // namespace

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ObservablesConfig>& configs) {
  const auto keys = root.optional_object("observables", "Code, carrier, Doppler and C/N0, as RINEX.");
  if (!keys) return;
  ObservablesConfig& c = configs.emplace_back();
  c.receiver.read(
      *keys, stage,
      "Each has four types, such as `C1C L1C D1C S1C`, which are blank where a satellite does not send it.");
  c.antennas = read_antenna_choice(*keys, names_of(stage.antennas), stage.antennas.size(),
                                   {"The names of those that get a file.", "all"});
  stage.base = read_base_station(*keys, stage.antennas);
  c.nav_version = keys->optional_integer(
      "nav_version", {3, 4},
      {"The RINEX version of `sky.nav`. Only 4 has the modern messages and "
       "their group delays, but many programs read only 3.",
       "4 with L1C, B1C, B2a or B2b, and with L2C or L5 from a RINEX 4 file; or else 3"});
  c.noise = keys->flag("noise", true, "`false` gives the values of `satellites.csv`, plus any multipath.");
  keys->number("code_noise_m", &c.code_noise_m, {0, 1000}, "White noise, at 45 dB-Hz.");
  keys->number("carrier_noise_m", &c.carrier_noise_m, {0, 1}, "White noise, at 45 dB-Hz.");
  keys->number("doppler_noise_hz", &c.doppler_noise_hz, {0, 1000}, "White noise, at 45 dB-Hz.");
  keys->number("cn0_noise_db", &c.cn0_noise_db, {0, 10}, "White noise.");
  c.ambiguities =
      keys->flag("ambiguities", c.noise,
                 {"It adds to each carrier its own whole number of cycles, within ±1000.", "as `noise`"});

  const auto slips =
      keys->optional_object("cycle_slips", "Slips of the carrier. They apply without `noise` too.");
  if (!slips) return;
  slips->number("per_hour", &c.random_slips.per_hour, {0, 3600},
                "A Poisson rate for each carrier at each of the vehicle's antennas.");
  slips->number("most_cycles", &c.random_slips.most_cycles, {1, 10'000},
                "Those slips are uniform from 1 to this, with either sign.");
  c.flag_slips = slips->flag(
      "flagged", true,
      "It sets the loss-of-lock flag at the first epoch that shows a slip. `false` tests a detector.");
  config::Words observers = {};
  for (const size_t antenna : c.antennas) observers.emplace_back(stage.antennas[antenna].name);
  if (stage.base) observers.emplace_back(stage.base->antenna.name);
  for (const Keys& event : slips->objects("events", kMostEvents, "Slips at given times."))
    c.timed_slips.push_back(read_timed_slip(event, c, observers));
}

}  // namespace navforge::sim
