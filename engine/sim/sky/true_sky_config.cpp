#include "navforge/engine/sim/sky/true_sky_config.hpp"

namespace navforge::sim {
namespace {

std::optional<StormConfig> read_storm(const Keys& sky) {
  const auto keys =
      sky.optional_object("storm", "An ionospheric storm, of which no message but SBAS's tells.");
  if (!keys) return std::nullopt;
  StormConfig storm = {read_run_span(*keys)};
  keys->number(
      "vertical_m", &storm.vertical_m, {0, 50},
      "What it adds to the vertical delay on L1, on average. Its patches have from half to twice that.");
  keys->number("rise_s", &storm.rise_s, {10, 86'400},
               "It grows for this long from `from_s`, and fades for as long from `to_s`. One that begins at "
               "0 is already at its height.");
  return storm;
}

std::optional<GradientConfig> read_gradient(const Keys& sky) {
  const auto keys = sky.optional_object(
      "gradient", "A moving front in the ionosphere, across which the delay rises steadily.");
  if (!keys) return std::nullopt;
  GradientConfig front;
  keys->number("slope_mm_per_km", &front.slope_mm_per_km, {0, 1000}, "Of the vertical delay on L1.");
  keys->number("width_m", &front.width_m, {1e3, 2e6},
               "Across the front. Times the slope, it is at most 100 m.");
  keys->check(front.slope_mm_per_km * front.width_m <= 1e8, "width_m",
              "must be at most 100 m divided by the slope");
  keys->number("azimuth_deg", &front.azimuth_deg, kAngleDeg,
               "The side with the larger delay, clockwise from north. The front comes from there.");
  keys->number("speed_mps", &front.speed_mps, {0, 1000}, "Over the ground.");
  keys->number("at_s", &front.at_s, {-kEventTimeS.most, kEventTimeS.most},
               "When its middle is above the origin.");
  return front;
}

OrbitFaultConfig read_orbit_fault(const Keys& keys) {
  const Eigen::Vector3d zero = Eigen::Vector3d::Zero();
  OrbitFaultConfig entry = {{read_satellite(keys)},
                            ns_from_seconds(keys.number("from_s", 0, kEventTimeS, "When it begins."))};
  gnss::OrbitFault& fault = entry.fault;
  fault.offset_m = keys.vector3("offset_m", zero, {-1e4, 1e4},
                                "How far the satellite moves: outwards, along its track and across it.");
  fault.drift_mps =
      keys.vector3("drift_mps", zero, {-2, 2}, "How fast it then goes on moving, in the same axes.");
  keys.number("rise_s", &fault.rise_s, {10, 86'400}, "How long it takes to reach both.");
  return entry;
}

ScintillationConfig read_scintillation(const Keys& keys) {
  ScintillationConfig entry = {
      read_satellites(keys, {"Those that fade, each on its own.", "all"}), read_run_span(keys),
      keys.number("s4", kRequired, {0, 1},
                  "The standard deviation of the power over its mean, on L1. Lower carriers have more.")};
  keys.number("tau0_s", &entry.tau0_s, {0.05, 100},
              "The lag at which the fading's autocorrelation has fallen to 1/e.");
  return entry;
}

}  // namespace

TrueSkyConfig read_true_sky(const Keys& sky, bool has_ionosphere) {
  TrueSkyConfig truth;
  truth.orbits =
      sky.paths("orbits", {"SP3 files with the true orbits, and with the true clocks if `clocks` lacks them.",
                           "the broadcast ones"});
  truth.clocks = sky.paths("clocks", {"RINEX clock files with the true clocks.", "those of `orbits`"});
  truth.antex = sky.paths(
      "antex", {"ANTEX files, for the satellites of `orbits` and for each antenna's `antex_type`.", "none"});
  truth.ionex = sky.paths("ionex", {"IONEX files with the true ionosphere.", "Klobuchar's model"});
  truth.typical_errors =
      sky.choice("errors", "none", {"none", "typical"},
                 "`typical` adds seeded errors of a real day's size to the wet troposphere, and to each "
                 "orbit, clock and ionosphere that no file gives.") == 1;
  constexpr const char* kWhenPrecise = "`true` with `orbits` or typical errors";
  truth.tides =
      sky.optional_flag(
             "tides",
             {"The solid Earth's tide moves every antenna by up to 0.4 m from where the truth has it.",
              kWhenPrecise})
          .value_or(truth.is_precise());
  truth.wind_up =
      sky.optional_flag("wind_up",
                        {"The carrier's phase turns with the satellite and with the antenna.", kWhenPrecise})
          .value_or(truth.is_precise());
  truth.storm = read_storm(sky);
  truth.gradient = read_gradient(sky);
  if (!has_ionosphere)
    sky.refuse({"ionex", "storm", "gradient"}, R"(must be left out with "ionosphere": false)");
  for (const Keys& entry :
       sky.objects("orbit_faults", 64, "Moves of satellites that their messages do not tell of."))
    truth.orbit_faults.push_back(read_orbit_fault(entry));
  for (const Keys& entry : sky.objects("scintillation", 256,
                                       "Fading of amplitude and phase. A satellite has one entry at a time."))
    truth.scintillation.push_back(read_scintillation(entry));
  return truth;
}

}  // namespace navforge::sim
