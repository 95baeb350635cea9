#include "navforge/nav/receiver/target.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"

namespace navforge::receiver {

std::vector<float> levels_of(const gnss::Bits& bits) {
  std::vector<float> levels(bits.size());
  std::ranges::transform(bits, levels.begin(),
                         [](uint8_t bit) { return bit == gnss::kSilentChip ? 0.0F : 1.0F - 2 * bit; });
  return levels;
}

Target::Target(const Band& in_band, const gnss::Signal& of_signal, const gnss::Component& part, int prn,
               int channel)
    : band(&in_band),
      signal(&of_signal),
      component(&part),
      data(&part),
      satellite{of_signal.system, prn},
      frequency_channel(channel),
      carrier_hz(of_signal.channel_hz(channel) + component->offset_hz) {
  for (const gnss::Component& other : signal->components) {
    if (data->message == nullptr && other.message != nullptr && other.offset_hz == part.offset_hz)
      data = &other;
  }
  const Input& input = band->inputs()[0];
  // Complex samples were mirrored back as they were read. Real ones hold both images.
  if_hz = (carrier_hz - input.lo_hz) * (input.inverted && !input.format.complex ? -1 : 1);
  const double widest_hz = usable_bandwidth_hz(input, carrier_hz);
  bandwidth_hz =
      input.bandwidth_hz > 0 && input.bandwidth_hz <= widest_hz ? input.bandwidth_hz : 0.8 * widest_hz;
  double total = 0;
  for (const gnss::Component& other : signal->components) {
    if (&other == component || usable_bandwidth_hz(input, signal->channel_hz(channel) + other.offset_hz) > 0)
      total += other.power_share;
  }
  power_share = component->power_share / total;
}

std::shared_ptr<kernels::Replica> Target::replica(const gnss::Component& of_component) const {
  gnss::Bits chips = of_component.code(satellite.prn);
  chips.resize(component->code_length_chips);
  return std::make_shared<kernels::Replica>(levels_of(chips), of_component.chip_shape,
                                            sample_rate_hz() / of_component.chip_rate_hz(),
                                            bandwidth_hz / 2 / sample_rate_hz(), replica_rows());
}

std::vector<Target> targets_of(const Band& band, std::span<const gnss::SatelliteId> wanted) {
  constexpr int kLowestChannel = -7;
  constexpr int kHighestChannel = 6;
  const Input& input = band.inputs()[0];
  std::vector<Target> targets;
  for (const gnss::Signal* signal : input.signals) {
    std::vector<Target> all;
    const gnss::Component& main = signal->main_component();
    if (signal->channel_step_hz != 0) {
      for (int channel = kLowestChannel; channel <= kHighestChannel; ++channel)
        all.emplace_back(band, *signal, main, 0, channel);
    } else {
      const gnss::SystemFacts& facts = gnss::facts_of(signal->system);
      for (int prn = facts.first_prn; prn <= facts.last_prn; ++prn) {
        const gnss::SatelliteId satellite = {signal->system, prn};
        if (!signal->is_usually_sent_by(satellite) && std::ranges::count(wanted, satellite) == 0) continue;
        all.emplace_back(band, *signal, main, prn, 0);
        for (const gnss::Component& part : signal->components) {
          if (main.offset_hz != 0 && part.offset_hz == -main.offset_hz && part.message == nullptr)
            all.emplace_back(band, *signal, part, prn, 0);
        }
      }
    }
    std::erase_if(all,
                  [&](const Target& target) { return target.bandwidth_hz < 0.5 * signal->edge_rate_hz; });
    if (all.empty()) {
      throw InputError(
          "{} has no room for {} at {:.0f} Hz: it is {} at {:.0f} samples/s, with {:.0f} Hz at 0 Hz",
          input.name, signal->name, signal->centre_hz, input.format.complex ? "complex" : "real",
          input.sample_rate_hz, input.lo_hz);
    }
    std::ranges::copy_if(all, std::back_inserter(targets), [&](const Target& target) {
      return wanted.empty() || std::ranges::any_of(wanted, [&](gnss::SatelliteId satellite) {
               return satellite == target.satellite ||
                      (target.satellite.prn == 0 && satellite.system == signal->system);
             });
    });
  }
  return targets;
}

}  // namespace navforge::receiver
