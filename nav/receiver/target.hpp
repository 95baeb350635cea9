#pragma once

#include <memory>

#include "navforge/kernels/correlation/replica.hpp"
#include "navforge/nav/receiver/band.hpp"

namespace navforge::receiver {

/// The chips of a component as +1, -1 or 0.
std::vector<float> levels_of(const gnss::Bits& bits);

/// One signal of one satellite in one band. For FDMA it is a frequency channel, and the PRN is 0.
struct Target {
  Target(const Band& in_band, const gnss::Signal& of_signal, int prn, int channel);

  const Band* band;
  const gnss::Signal* signal;
  const gnss::Component* component;  // to search for and track
  gnss::SatelliteId satellite;
  int frequency_channel;
  double carrier_hz;  // with any subcarrier of the component
  double if_hz;
  double bandwidth_hz;  // not above zero if the band does not hold it

  double period_s() const { return seconds_from_ns(component->code_period_ns); }
  double sample_rate_hz() const { return band->inputs()[0].sample_rate_hz; }
  /// A replica's steps of delay in one sample: at least 32 to a chip, or to half a subcarrier's cycle.
  int replica_rows() const {
    return static_cast<int>(std::ceil(32 * signal->edge_rate_hz / sample_rate_hz()));
  }
  double steps_per_s() const { return sample_rate_hz() * replica_rows(); }
  std::shared_ptr<const kernels::Replica> replica(const gnss::Component& of_component) const;
};

/// Every satellite that the band's signals usually come from, or those in `wanted` if it has any.
/// Throws InputError for a signal outside the band.
std::vector<Target> targets_of(const Band& band, std::span<const gnss::SatelliteId> wanted);

}  // namespace navforge::receiver
