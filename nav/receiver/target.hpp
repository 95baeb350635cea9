#pragma once

#include <memory>

#include "navforge/kernels/correlation/replica.hpp"
#include "navforge/nav/receiver/band.hpp"

namespace navforge::receiver {

/// The chips of a component as +1, -1 or 0.
std::vector<float> levels_of(const gnss::Bits& bits);

/// One signal of one satellite in one band. For FDMA it is a frequency channel, and the PRN is 0.
/// AltBOC has one for each sideband.
struct Target {
  Target(const Band& in_band, const gnss::Signal& of_signal, const gnss::Component& part, int prn,
         int channel);

  const Band* band;
  const gnss::Signal* signal;
  const gnss::Component* component;  // to search for and track
  const gnss::Component* data;       // that has the message, which may be the same
  gnss::SatelliteId satellite;
  int frequency_channel;
  double carrier_hz;  // with any subcarrier of the component
  double if_hz;
  double bandwidth_hz;  // not above zero if the band does not hold it
  double power_share;   // the component's, of those in the band

  /// The signals of one satellite have the same.
  using Sender = std::pair<gnss::SatelliteId, int>;
  Sender sender() const { return {satellite, frequency_channel}; }

  double period_s() const { return seconds_from_ns(component->code_period_ns); }
  double sample_rate_hz() const { return band->inputs()[0].sample_rate_hz; }
  /// A replica's steps of delay in one sample: at least 32 to a chip, or to half a subcarrier's cycle.
  int replica_rows() const {
    return static_cast<int>(std::ceil(32 * signal->edge_rate_hz / sample_rate_hz()));
  }
  double steps_per_s() const { return sample_rate_hz() * replica_rows(); }
  /// Of the component's first period, or as much of a longer one.
  std::shared_ptr<kernels::Replica> replica(const gnss::Component& of_component) const;
};

/// Every satellite that the band's signals usually come from, or those in `wanted` if it has any.
/// Throws InputError for a signal outside the band.
std::vector<Target> targets_of(const Band& band, std::span<const gnss::SatelliteId> wanted);

}  // namespace navforge::receiver
