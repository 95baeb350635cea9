#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/world/load/surroundings_config.hpp"
#include "navforge/engine/sim/world/rays.hpp"

namespace navforge::sim {
namespace {

constexpr double kFarthestClaimM = 1e6;
constexpr Range kClaimM = {-kFarthestClaimM, kFarthestClaimM};

int64_t next_knot_ns(int64_t t_ns) {
  return t_ns == RunSpan().to_ns ? t_ns : t_ns + floor_mod(-t_ns, Rays::kKnotNs);
}

void read_drag(const Keys& keys, Spoofer& spoofer) {
  const Eigen::Vector3d zero = Eigen::Vector3d::Zero();
  constexpr Range kDragMps = {-1000, 1000};
  spoofer.offset_ecef_m =
      keys.vector3("offset_enu_m", zero, kClaimM, "The false position less the true one, before any drag.");
  spoofer.drag_ecef_mps =
      keys.vector3("drag_enu_mps", zero, kDragMps,
                   "How fast the false position leaves the true one, along the map's axes.");
  keys.number("drag_delay_mps", &spoofer.drag_delay_mps, kDragMps, "How fast `delay_m` grows.");
  const double from_s = seconds_from_ns(spoofer.span.from_ns);
  spoofer.drag.from_ns = ns_from_seconds(
      keys.optional_number("drag_from_s", {from_s, kEventTimeS.most}, {"When both drags begin.", "`from_s`"})
          .value_or(from_s));
  if (const auto to_s = keys.optional_number("drag_to_s", kEventTimeS,
                                             {"When they end. What they have reached stays.", "never"}))
    spoofer.drag.to_ns = ns_from_seconds(*to_s);
  keys.check(spoofer.drag.to_ns > spoofer.drag.from_ns, "drag_to_s", "must be later than the drag begins");
  spoofer.frequency_lock = keys.flag("frequency_lock", false,
                                     "The false carrier keeps step with the true one, so the two do not "
                                     "beat, and only the code is dragged.");
}

}  // namespace

SpooferConfig read_spoofer(const Keys& keys) {
  SpooferConfig entry = {.satellites =
                             read_satellites(keys, {"Those that it copies, while they are in view.", "all"})};
  Spoofer& spoofer = entry.spoofer;
  const bool is_repeater =
      keys.choice(
          "kind", "spoofer", {"spoofer", "repeater"},
          "A `spoofer` knows where the first antenna is, and starts in step with the true signals there. A "
          "`repeater` sends on what it receives at a fixed place.") == 1;
  if (keys.applies(keys.has("signals")))
    spoofer.signals = read_signals(keys, {"gps_l1ca"}, {"Those that it copies.", "all"});
  const RunSpan span = read_run_span(keys);
  spoofer.span = span;
  keys.number("advantage_db", &spoofer.advantage_db, {-30, 40},
              "The power of each copy over that of its true signal under a clear sky.");
  spoofer.rise_ns = ns_from_seconds(
      keys.number("rise_s", 0, {0, 3600}, "How long its amplitude takes to grow from nothing."));
  spoofer.blocks_direct = keys.flag("blocks_direct", false,
                                    "It removes the true signals meanwhile, as a switch in the cable would.");
  keys.number("delay_m", &spoofer.delay_m, kClaimM,
              "It is added to every range, which makes the false time late.");
  spoofer.lag_cycles = keys.number("phase_deg", 0, kAngleDeg, "A further lag of its carriers.") / 360;
  entry.place.read(keys, spoofer);
  if (keys.applies(is_repeater)) {
    keys.refuse(
        {"offset_enu_m", "drag_enu_mps", "drag_delay_mps", "drag_from_s", "drag_to_s", "frequency_lock"},
        "does not apply to a repeater");
    keys.check(keys.has("position_m"), "position_m", "must say where the repeater sends from");
    keys.check(spoofer.delay_m >= 0, "delay_m", "must not be negative for a repeater");
    const auto receives_m =
        keys.optional_vector3("receives_at_m", kOnMapM,
                              {"Where a repeater's own antenna is, `[east, north, up]`.", "`position_m`"});
    spoofer.receives_ecef_m = receives_m ? receives_m : entry.place.position_map_m;
  }
  if (keys.applies(!is_repeater)) {
    keys.refuse({"receives_at_m"}, "applies only to a repeater");
    read_drag(keys, spoofer);
  }
  spoofer.span = {next_knot_ns(span.from_ns), next_knot_ns(span.to_ns)};
  keys.check(spoofer.span.from_ns < spoofer.span.to_ns, "to_s",
             "must be later than from_s once both are rounded up to 0.25 s");
  return entry;
}

Spoofer placed_spoofer(const SpooferConfig& given, const Location& at, const Stage& stage,
                       const MapFrame& map) {
  Spoofer spoofer = given.spoofer;
  given.place.apply(map, spoofer);
  spoofer.satellites = satellites_in_sky(at, given.satellites, *stage.sky);
  spoofer.aim_body_m = stage.antennas[0].mount.position_body_m;
  spoofer.offset_ecef_m = map.ecef_R_map() * spoofer.offset_ecef_m;
  spoofer.drag_ecef_mps = map.ecef_R_map() * spoofer.drag_ecef_mps;
  if (spoofer.receives_ecef_m) spoofer.receives_ecef_m = map.ecef_m(*spoofer.receives_ecef_m);

  const double dragged_s = seconds_from_ns(
      std::min({stage.duration_ns, spoofer.span.to_ns, spoofer.drag.to_ns}) - spoofer.drag.from_ns);
  if (dragged_s * std::max(spoofer.drag_ecef_mps.norm(), std::abs(spoofer.drag_delay_mps)) > kFarthestClaimM)
    throw at.error("drag_to_s", "must end the drag within 1000 km");
  return spoofer;
}

}  // namespace navforge::sim
