#include "navforge/engine/sim/sky/sky_config.hpp"

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/orbits/utc.hpp"

namespace navforge::sim {
namespace {

std::map<gnss::System, double> read_time_offsets_s(const Keys& sky) {
  std::map<gnss::System, double> ahead_s;
  const auto keys =
      sky.optional_object("time_offsets_ns", "Each system's time less GPS time, apart from whole seconds.");
  if (!keys) return ahead_s;
  for (const gnss::System system : {gnss::System::kGalileo, gnss::System::kBeidou, gnss::System::kGlonass}) {
    // BeiDou's field is the smallest, and ends at 819 ns.
    const auto ahead_ns = keys->optional_number(lower_case(gnss::facts_of(system).name), {-800, 800},
                                                {"In nanoseconds.", "the files', or 0"});
    if (ahead_ns) ahead_s[system] = *ahead_ns * 1e-9;
  }
  return ahead_s;
}

std::optional<LeapSecond> read_leap_second(const Keys& sky) {
  const auto keys = sky.optional_object(
      "leap_second", {"One more leap second. It is announced from 126 weeks before, and a built-in one from "
                      "180 days. It serves every message, and every reader and writer of UTC.",
                      "the files', or none"});
  if (!keys) return std::nullopt;
  gnss::LeapNotice notice = {};
  notice.week = static_cast<int>(keys->integer("week", kRequired, {0, 11'000}, "Its GPS week."));
  notice.day =
      static_cast<int>(keys->integer("day", kRequired, {1, 7}, "The day that it ends, from Sunday."));
  notice.future_s = static_cast<int>(keys->integer("gps_minus_utc_s", kRequired, {-128, 127}, "After it."));
  return LeapTable(notice.event()).added();
}

void read_signal_settings(const Keys& keys, gnss::SkySettings& settings) {
  const gnss::Signal& signal =
      gnss::signal_table()[keys.choice("signal", kRequired, names_of(gnss::signal_table()), "Its name.")];
  const gnss::SignalSettings own = {
      keys.optional_number("power_db", {-60, 20},
                           {"It is added to the C/N0 that GPS L1 C/A would have.",
                            "the difference between their ICDs' powers, or 0 with `cn0_dbhz`"}),
      read_satellites(keys, {"Those that send it.", "as the navigation files show, or else the usual ones"})};
  for (const gnss::SatelliteId satellite : own.satellites.value_or(std::vector<gnss::SatelliteId>())) {
    keys.check(satellite.system == signal.system, "satellites",
               fmt::format("must list satellites of {}, which {} is not", gnss::facts_of(signal.system).name,
                           to_string(satellite)));
  }
  const bool is_new = settings.signals.emplace(signal.name, own).second;
  keys.check(is_new, "signal", "must not name the signal of an earlier entry");
}

// The keys that say what an event applies to.
void read_event_scope(const Keys& keys, gnss::SatelliteEvent& event) {
  event.satellite =
      read_optional_satellite(keys, {"The one satellite that it applies to, such as `G05`.", "all"});
  static const auto names = [] {
    std::array<std::string, gnss::kSystems.size()> lower;
    std::ranges::transform(gnss::kSystems, lower.begin(), lower_case, &gnss::SystemFacts::name);
    return lower;
  }();
  if (const auto row = keys.optional_choice("system", names, {"The one system that it applies to.", "all"}))
    event.system = gnss::kSystems.at(*row).system;
  if (const auto row = keys.optional_choice("signal", names_of(gnss::signal_table()),
                                            {"The one signal that it applies to.", "all"})) {
    event.signal = &gnss::signal_table()[*row];
    keys.refuse({"system"}, "must be left out where a signal is named");
    event.system = event.signal->system;
  }
  if (!event.satellite) return;
  keys.check(event.is_of(*event.satellite), "satellite", "must be of the event's system or signal");
  event.system = event.satellite->system;
}

SatelliteEventConfig read_event(const Keys& keys) {
  SatelliteEventConfig entry;
  gnss::SatelliteEvent& event = entry.event;
  read_event_scope(keys, event);
  entry.span = read_run_span(keys);
  keys.number("power_db", &event.power_db, {-100, kMostAddedPowerDb},
              "It is added to the C/N0. A rise lowers the IF's fixed gain for the whole run, to make room.");
  entry.to_power_db = keys.optional_number(
      "to_power_db", {-100, kMostAddedPowerDb},
      {"The power goes from `power_db` to this at `to_s`, in steps of 0.25 s.", "no ramp"});
  keys.check(!entry.to_power_db || keys.has("to_s"), "to_power_db", "needs to_s, when the ramp ends");
  keys.check(event.system || !keys.has("health"), "health",
             "needs a satellite or a system, as each system has its own values");
  event.outage = keys.flag("outage", false, "The satellite is silent.");
  event.health = keys.optional_integer(
      "health",
      {0, static_cast<double>(
              keys.has("health") && event.system ? gnss::constants_of(*event.system).worst_health : 511)},
      {"It is broadcast in each frame that starts during the event. Frames start every 30 s, and each system "
       "has its own largest value.",
       "as in the ephemeris"});
  keys.number("clock_step_m", &event.clock_step_m, {-1e6, 1e6},
              "The clock jumps ahead, which shortens code and carrier alike, and back at `to_s`.");
  keys.number("clock_ramp_mps", &event.clock_ramp_mps, {-1000, 1000},
              "The clock gains at this rate. What it has gained by `to_s` stays.");
  keys.check(
      event.signal == nullptr || (!event.health && event.clock_step_m == 0 && event.clock_ramp_mps == 0),
      "signal",
      "must be left out of an event of health or of the clock, which all of a satellite's signals share");
  return entry;
}

// kT at 290 K is -174 dBm/Hz.
std::optional<double> read_cn0_dbhz(const Keys& keys) {
  constexpr double kThermalNoiseDbmhz = -173.975;
  constexpr Range kCn0Dbhz = {0, 80};
  const std::optional<double> cn0_dbhz = keys.optional_number(
      "cn0_dbhz", kCn0Dbhz,
      {"One C/N0 for every satellite and signal.", "from range, elevation and the signal's power"});
  const std::optional<double> power_dbm =
      keys.optional_number("power_dbm", {-174, -80},
                           "One power for every satellite and signal, in place of `cn0_dbhz`. The C/N0 is "
                           "this plus 174, less the noise figure.");
  if (!keys.applies(power_dbm.has_value())) {
    keys.refuse({"noise_figure_db"}, "applies only with power_dbm");
    return cn0_dbhz;
  }
  keys.refuse({"cn0_dbhz"}, "must be left out where power_dbm is given");
  const double from_power_dbhz = power_dbm.value_or(-130) - kThermalNoiseDbmhz -
                                 keys.number("noise_figure_db", 2, {0, 30},
                                             "Of the antenna and the front end together, with `power_dbm`.");
  keys.check(
      from_power_dbhz >= kCn0Dbhz.least && from_power_dbhz <= kCn0Dbhz.most, "power_dbm",
      fmt::format("must give a C/N0 {} dB-Hz, and gives {:.1f}", to_string(kCn0Dbhz), from_power_dbhz));
  return from_power_dbhz;
}

}  // namespace

SkyConfig read_sky(const Keys& root) {
  const Keys keys = root.object("sky", "The satellites and the atmosphere.");
  static const std::string which_transmit =
      fmt::format("Those that transmit: {}, or `[]` for none. The almanac still lists all.",
                  gnss::describe_all_satellites());
  SkyConfig sky;
  gnss::SkySettings& settings = sky.settings;
  sky.ephemeris = keys.paths("ephemeris", {"RINEX navigation files and GPS almanacs, which are merged.",
                                           "the nominal constellation"});
  keys.check(!sky.ephemeris.empty() || !keys.has("ephemeris"), "ephemeris",
             "must name RINEX navigation files or almanacs, or be left out");
  settings.satellites = read_satellites(keys, {which_transmit.c_str(), "all"});
  for (const Keys& signal :
       keys.objects("signals", gnss::signal_table().size(), "Changes to single signals."))
    read_signal_settings(signal, settings);
  keys.number("elevation_mask_deg", &settings.elevation_mask_deg, {-90, 90},
              "A satellite below it is silent, and so is one behind the Earth.");
  settings.cn0_dbhz = read_cn0_dbhz(keys);
  settings.ionosphere = keys.flag("ionosphere", true, "Its delay makes the code late and the carrier early.");
  settings.troposphere = keys.flag("troposphere", true, "Saastamoinen's delay, with Niell's mapping.");
  settings.group_delays =
      keys.flag("group_delays", true,
                "With `false`, every signal leaves on the satellite's clock, and the messages say so.");
  settings.system_ahead_s = read_time_offsets_s(keys);
  settings.page_order = keys.choice<gnss::PageOrder>(
      "page_order", "prompt", {"prompt", "icd", "every_frame"},
      "When GPS LNAV sends its ionosphere and UTC page. `prompt` sends it in the run's first frames and then "
      "at least every two minutes, while the other pages still go round. `icd` sends it once in 12.5 "
      "minutes. `every_frame` does as gps-sdr-sim does.");
  settings.extra_leap_second = read_leap_second(keys);
  sky.ephemeris_shift_s = keys.optional_integer(
      "ephemeris_shift_s", {-7e9, 7e9},
      {"A multiple of 16 that is added to every `toe` and `toc`, to use an old GPS file on another date. The "
       "orbits turn about the pole with the time of week, as with gps-sdr-sim's `-T`.",
       "0"});
  keys.check(!sky.ephemeris.empty() || sky.ephemeris_shift_s.value_or(0) == 0, "ephemeris_shift_s",
             R"(applies only with "ephemeris")");
  for (const Keys& event : keys.objects(
           "events", 256,
           "Changes and faults of satellites. Their times are those of reception, rounded up to 0.25 s."))
    sky.events.push_back(read_event(event));
  sky.truth = read_true_sky(keys, settings.ionosphere);
  if (sky.ephemeris.empty())
    keys.refuse({"orbits", "clocks"}, R"(needs "ephemeris", the navigation files of the same day)");
  return sky;
}

}  // namespace navforge::sim
