#include "navforge/engine/gnss/sky/satellite_events.hpp"

#include <algorithm>

#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {
namespace {

class FlaggedConstellation final : public Constellation {
 public:
  FlaggedConstellation(std::shared_ptr<const Constellation> plain, std::vector<SatelliteEvent> flags)
      : plain_(std::move(plain)), flags_(std::move(flags)) {}

  std::span<const SatelliteId> satellites() const override { return plain_->satellites(); }

  Broadcast broadcast(SatelliteId satellite, GpsTime time) const override {
    Broadcast turn = plain_->broadcast(satellite, time);
    for (const SatelliteEvent& flag : flags_) {
      if (!flag.is_of(satellite)) continue;
      if (flag.from <= time && time < flag.to) turn.ephemeris.health = *flag.health;
      for (const GpsTime change : {flag.from, flag.to}) {
        if (change <= time) {
          turn.cutover = std::max(change, turn.cutover.value_or(change));
          turn.on_air.first = std::max(change, turn.on_air.first);
        } else {
          turn.next_cutover = std::min(change, turn.next_cutover.value_or(change));
          turn.on_air.last = std::min(change - 1, turn.on_air.last);
        }
      }
    }
    return turn;
  }

 private:
  std::shared_ptr<const Constellation> plain_;
  std::vector<SatelliteEvent> flags_;  // their times are starts of frames
};

}  // namespace

EventEffect effect_of(std::span<const SatelliteEvent> events, SatelliteId satellite, GpsTime time,
                      const Signal* signal) {
  EventEffect sum;
  for (const SatelliteEvent& event : events) {
    if (!event.is_of(satellite) || time < event.from) continue;
    if (event.signal != nullptr && (signal == nullptr || signal->name != event.signal->name)) continue;
    sum.ramped_m += event.clock_ramp_mps * seconds_from_ns(std::min(time, event.to) - event.from);
    if (time >= event.to) continue;
    sum.power_db += event.power_db_at(time);
    sum.outage = sum.outage || event.outage;
    sum.stepped_m += event.clock_step_m;
    sum.ramp_mps += event.clock_ramp_mps;
  }
  return sum;
}

// Power is made of straight lines, so it is highest at an end of one.
double most_added_power_db(std::span<const SatelliteEvent> events, std::span<const SatelliteId> satellites) {
  std::set<const Signal*> signals = {nullptr};
  for (const SatelliteEvent& event : events) signals.insert(event.signal);
  double most_db = 0;
  for (const SatelliteEvent& event : events) {
    for (const SatelliteId satellite : satellites) {
      for (const Signal* signal : signals) {
        if (!event.is_of(satellite) || (signal != nullptr && signal->system != satellite.system)) continue;
        for (const GpsTime time : {event.from - 1, event.from, event.to - 1, event.to})
          most_db = std::max(most_db, effect_of(events, satellite, time, signal).power_db);
      }
    }
  }
  return most_db;
}

std::shared_ptr<const Constellation> with_health_of(std::span<const SatelliteEvent> events,
                                                    std::shared_ptr<const Constellation> constellation,
                                                    const LeapTable& leaps) {
  std::vector<SatelliteEvent> flags;
  for (SatelliteEvent event : events) {
    if (!event.health) continue;
    const System system = event.satellite ? event.satellite->system : event.system.value_or(System::kGps);
    for (GpsTime* change : {&event.from, &event.to}) *change = next_frame_start(system, *change, leaps);
    if (event.from < event.to) flags.push_back(event);
  }
  if (flags.empty()) return constellation;
  return std::make_shared<FlaggedConstellation>(std::move(constellation), std::move(flags));
}

}  // namespace navforge::gnss
