#include "navforge/engine/gnss/signals/signal.hpp"

#include <algorithm>

#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::gnss {

double Signal::carrier_hz(const Sky& sky, SatelliteId satellite) const {
  return channel_step_hz == 0 ? centre_hz : channel_hz(sky.frequency_channel(satellite));
}

const Component& Signal::main_component() const {
  return *std::ranges::min_element(components, {}, [](const Component& part) {
    return std::tuple(part.code_period_ns, part.message != nullptr, -part.power_share);
  });
}

std::span<const Signal> signal_table() {
  static const std::vector<Signal> signals = [] {
    std::vector<Signal> all;
    for (const SystemFacts& facts : kSystems)
      std::ranges::copy(facts.model().signals(), std::back_inserter(all));
    return all;
  }();
  return signals;
}

}  // namespace navforge::gnss
