#pragma once

#include "navforge/engine/sim/channels/filtered_jammer.hpp"
#include "navforge/kernels/synthesis/chip_pulse.hpp"

namespace navforge::sim {

/// Flat noise in a band, made of filtered random chips.
struct NoiseBand {
  static constexpr double kChipsPerBand = 1.25;
  /// Equally likely. Their moments are a Gaussian's up to the fifth.
  static constexpr std::array<uint8_t, 6> kLevels = {
      0, 1, gnss::kSilentChip, gnss::kSilentChip, gnss::kSilentChip, gnss::kSilentChip};

  /// A channel's own noise after its filter.
  static NoiseBand of(const Channel& channel) {
    const Passband band(channel);
    return {band.width_hz(), std::min(band.spare_hz, band.transition_hz / 2)};
  }

  double width_hz;                 // between its -6 dB points
  double skirt_hz = width_hz / 8;  // from each of those to the stop band

  int64_t chip_rate_hz() const { return std::llround(kChipsPerBand * width_hz); }
  kernels::ChipPulse pulse() const {
    constexpr std::array<float, 8> kImpulse = {0, 0, 0, 0, 1};  // a square chip's spectrum would droop
    return {0.5 / kChipsPerBand, (0.5 + skirt_hz / width_hz) / kChipsPerBand, kImpulse};
  }
  /// Of a band with square edges that has the same density and power. The pulse has an area of 1/8.
  double equivalent_width_hz() const { return 64 * pulse().energy() * static_cast<double>(chip_rate_hz()); }
};

}  // namespace navforge::sim
