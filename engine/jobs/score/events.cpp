#include "navforge/engine/jobs/score/events.hpp"

#include "navforge/engine/jobs/score/csv_stream.hpp"

namespace navforge::score {
namespace {

class EventList {
 public:
  explicit EventList(const Run& run) : run_(run) {}

  void add(std::string name, double from_s, double to_s, bool weakens) {
    const Event event = {std::move(name), std::max(from_s, run_.from_s), std::min(to_s, run_.to_s), weakens};
    if (event.from_s < event.to_s) events.push_back(event);
  }
  void add(std::string name, const sim::RunSpan& span, bool weakens) {
    add(std::move(name), seconds_from_ns(span.from_ns), seconds_from_ns(span.to_ns), weakens);
  }

  std::vector<Event> events;

 private:
  const Run& run_;
};

void add_sky(const sim::SkyConfig& sky, EventList& list) {
  for (const auto& [event, span, to_power_db] : sky.events) {
    const std::string whom = event.satellite           ? to_string(*event.satellite)
                             : event.signal != nullptr ? std::string(event.signal->name)
                             : event.system            ? std::string(gnss::facts_of(*event.system).name)
                                                       : "all satellites";
    if (event.outage) list.add("outage of " + whom, span, true);
    if (to_power_db) {
      list.add(fmt::format("power of {}, {:+} to {:+} dB", whom, event.power_db, *to_power_db), span,
               std::min(event.power_db, *to_power_db) < 0);
    } else if (event.power_db != 0) {
      list.add(fmt::format("power of {}, {:+} dB", whom, event.power_db), span, event.power_db < 0);
    }
    if (event.health) list.add(fmt::format("health {} of {}", *event.health, whom), span, false);
    if (event.clock_step_m != 0 || event.clock_ramp_mps != 0) list.add("clock fault of " + whom, span, false);
  }
  for (const sim::OrbitFaultConfig& given : sky.truth.orbit_faults)
    list.add("orbit fault of " + to_string(given.fault.satellite), {.from_ns = given.from_ns}, false);
  for (const sim::ScintillationConfig& given : sky.truth.scintillation)
    list.add(fmt::format("scintillation, S4 {}", given.s4), given.span, true);
  if (sky.truth.storm) list.add("ionospheric storm", sky.truth.storm->span, false);
}

bool is_inside(const sim::TunnelConfig& tunnel, std::span<const sim::TunnelConfig::Leg> legs,
               const Eigen::Vector3d& map_m) {
  if (tunnel.base_m && map_m.z() > *tunnel.base_m + tunnel.height_m) return false;
  return std::ranges::any_of(legs, [&](const sim::TunnelConfig::Leg& leg) {
    const Eigen::Vector2d offset_m = map_m.head<2>() - leg.from_m;
    const double along_m = offset_m.dot(leg.way);
    return along_m >= 0 && along_m <= leg.length_m &&
           (offset_m - along_m * leg.way).norm() <= tunnel.width_m / 2;
  });
}

void add_passages(const Run& run, std::span<const sim::TunnelConfig> tunnels, EventList& list) {
  if (std::ranges::all_of(tunnels, [](const auto& tunnel) { return tunnel.path_m.empty(); })) return;
  std::vector<std::pair<const sim::TunnelConfig*, std::vector<sim::TunnelConfig::Leg>>> laid_out;
  for (const sim::TunnelConfig& tunnel : tunnels) laid_out.emplace_back(&tunnel, tunnel.legs());
  CsvStream csv(run.folder / "truth.csv");
  const auto position = csv.columns("east_m", "north_m", "up_m");
  double entered_s = NAN;
  while (csv.next_row()) {
    const Eigen::Vector3d map_m = csv.vector3(position);
    if (std::ranges::any_of(laid_out,
                            [&](const auto& one) { return is_inside(*one.first, one.second, map_m); })) {
      entered_s = std::fmin(entered_s, csv.t_s());
    } else if (!std::isnan(entered_s)) {
      list.add("tunnel", entered_s, csv.t_s(), true);
      entered_s = NAN;
    }
  }
  if (!std::isnan(entered_s)) list.add("tunnel", entered_s, run.to_s, true);
}

void add_surroundings(const Run& run, const sim::SurroundingsConfig& around, EventList& list) {
  for (const sim::JammerConfig& given : around.interference)
    list.add(fmt::format("jammer, J/S {} dB", given.js_db), given.jammer.span, true);
  for (const sim::SpooferConfig& given : around.spoofers)
    list.add(given.spoofer.receives_ecef_m ? "repeater" : "spoofer", given.spoofer.span,
             given.spoofer.blocks_direct);
  for (const sim::SkyMask& mask : around.masks) list.add("mask", mask.span, true);
  for (const sim::EchoConfig& given : around.echoes)
    list.add("echo", given.echo.span, given.echo.blocks_direct);
  for (const sim::TunnelConfig& tunnel : around.tunnels) {
    if (tunnel.path_m.empty()) list.add("tunnel", tunnel.span, true);
  }
  add_passages(run, around.tunnels, list);
}

}  // namespace

std::vector<Event> events_of(const Run& run) {
  EventList list(run);
  add_sky(run.config.sky, list);
  if (run.config.surroundings) add_surroundings(run, *run.config.surroundings, list);
  if (const auto* gps = run.config.sensor<sim::GpsConfig>()) {
    for (const Interval& outage : gps->outages)
      list.add("outage of gps.csv", {outage.from_ns, outage.to_ns}, true);
  }
  std::ranges::stable_sort(list.events, {}, &Event::from_s);
  return std::move(list.events);
}

const Event* cause_of_outage(std::span<const Event> events, double from_s, double to_s) {
  constexpr double kSlackS = 2;  // a receiver may coast this long, and an antenna leads or trails the body
  const auto rank = [&](const Event& event) {
    const bool ends_within = event.to_s <= to_s;
    return std::tuple(event.weakens, ends_within, ends_within ? event.to_s : -event.to_s);
  };
  const Event* cause = nullptr;
  for (const Event& event : events) {
    const bool was_on = event.from_s <= std::min(from_s + kSlackS, to_s) && event.to_s >= from_s - kSlackS;
    if (was_on && (cause == nullptr || rank(event) > rank(*cause))) cause = &event;
  }
  return cause;
}

}  // namespace navforge::score
