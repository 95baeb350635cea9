#include "navforge/engine/sim/channels/filtered_jammer.hpp"

namespace navforge::sim {
namespace {

// The filter acts on the frequency of the moment, and the energy is that of the time spent in the band.
void filter_chirp(const Jammer& jammer, const Passband& band, FilteredJammer& out) {
  const auto crossing = [&](double edge_hz) {
    return std::clamp(0.5 + (edge_hz - jammer.centre_hz) / jammer.width_hz, 0.0, 1.0);
  };
  const auto [enters, leaves] = std::minmax({crossing(band.low_hz), crossing(band.high_hz)});
  out.power = leaves - enters;
  if (out.power == 0 || out.power == 1) return;
  const double ramp = std::max(band.rise_periods(jammer), band.transition_hz / std::abs(jammer.width_hz));
  out.open_periods = std::max(0.0, enters - ramp / 2);
  out.width_periods = std::min(1.0, leaves + ramp / 2) - out.open_periods;
  out.ramp_periods = std::min(ramp, out.width_periods / 2);
  out.power /= out.width_periods - 2 * out.ramp_periods * 5 / 8;  // sin^4 has a mean of 3/8
}

// A pulse shorter than the rise time keeps its area.
void filter_pulses(const Jammer& jammer, const Passband& band, FilteredJammer& out) {
  out.ramp_periods = band.rise_periods(jammer);
  const double on_periods = std::max(jammer.duty, out.ramp_periods);
  out.open_periods = -out.ramp_periods / 2;
  out.width_periods = std::min(1.0, on_periods + out.ramp_periods);
  out.power = band.contains(jammer.centre_hz) ? std::pow(jammer.duty / on_periods, 2) : 0;
}

}  // namespace

Passband::Passband(const Channel& channel) {
  for (const gnss::Signal* signal : channel.signals) {
    const double band_hz = channel.band_hz(*signal);
    low_hz = std::min(low_hz, signal->lowest_hz() - band_hz / 2);
    high_hz = std::max(high_hz, signal->highest_hz() + band_hz / 2);
    transition_hz = std::min(transition_hz, band_hz / 4);
    spare_hz = std::min(spare_hz, (channel.room_hz(*signal) - band_hz) / 2);
  }
}

FilteredJammer::FilteredJammer(const Jammer& jammer, const Channel& channel) : centre_hz(jammer.centre_hz) {
  if (channel.antenna.is_base) return;
  const Passband band(channel);
  switch (jammer.kind) {
    case Jammer::Kind::kTone:
      power = band.contains(centre_hz) ? 1 : 0;
      break;
    case Jammer::Kind::kChirp:
      filter_chirp(jammer, band, *this);
      break;
    case Jammer::Kind::kPulsed:
      filter_pulses(jammer, band, *this);
      break;
    case Jammer::Kind::kNoise:
      const double low_hz = std::max(band.low_hz, centre_hz - jammer.width_hz / 2);
      const double high_hz = std::min(band.high_hz, centre_hz + jammer.width_hz / 2);
      power = std::max(0.0, high_hz - low_hz) / jammer.width_hz;
      centre_hz = (low_hz + high_hz) / 2;
      noise_band_hz = std::max(high_hz - low_hz, channel.sample_rate_hz / 5000);  // bounds its table
  }
}

}  // namespace navforge::sim
