#pragma once

#include <memory>
#include <vector>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/sky/constellation.hpp"

namespace navforge::gnss {

/// Something that satellites do for a time. Only their health is told in their messages.
struct SatelliteEvent {
  // Each of these that is set narrows what it applies to.
  std::optional<SatelliteId> satellite;
  std::optional<System> system;
  const Signal* signal = nullptr;  // only for power and outages

  GpsTime from;
  GpsTime to;  // the first instant after it
  double power_db = 0;
  double power_dbps = 0;  // from `from` on
  bool outage = false;
  std::optional<int> health;
  // The clock goes ahead, as a range. A step is taken back at the end; what a ramp has gained stays.
  double clock_step_m = 0;
  double clock_ramp_mps = 0;

  bool is_of(SatelliteId id) const {
    return satellite.value_or(id) == id && system.value_or(id.system) == id.system;
  }
  double power_db_at(GpsTime time) const { return power_db + power_dbps * seconds_from_ns(time - from); }
};

/// The sum of a satellite's events at one time.
struct EventEffect {
  double power_db = 0;
  bool outage = false;
  double stepped_m = 0;
  double ramped_m = 0;
  double ramp_mps = 0;
};

/// With no signal, the events of single signals are left out.
EventEffect effect_of(std::span<const SatelliteEvent> events, SatelliteId satellite, GpsTime time,
                      const Signal* signal = nullptr);

/// The most that the events add to any satellite's power at any time; at least zero.
double most_added_power_db(std::span<const SatelliteEvent> events, std::span<const SatelliteId> satellites);

/// The same orbits with the events' health, which starts a new turn wherever it changes. A message carries
/// it from the first frame that starts in the event. Of two at once, the later in the list counts.
std::shared_ptr<const Constellation> with_health_of(std::span<const SatelliteEvent> events,
                                                    std::shared_ptr<const Constellation> constellation,
                                                    const LeapTable& leaps = {});

}  // namespace navforge::gnss
