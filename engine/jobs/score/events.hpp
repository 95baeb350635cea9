#pragma once

#include "navforge/engine/jobs/score/run.hpp"

namespace navforge::score {

/// A time in which the scenario does something to a receiver.
struct Event {
  std::string name;
  double from_s = 0;
  double to_s = 0;
  bool weakens = false;  // it takes signals away, and so explains an outage better than others do
};

/// Those that fall in the run, cut to it and in order of their start. A tunnel lasts while the track is in
/// it.
std::vector<Event> events_of(const Run& run);

/// The event that an outage is laid to, or null. Of those that were on when it began, or just before, it is
/// the last to end within it, or failing that the first to end after it.
const Event* cause_of_outage(std::span<const Event> events, double from_s, double to_s);

}  // namespace navforge::score
