#include "ideal_correlator.hpp"

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace runtime;
using namespace sim;

double value_at(const std::byte* bytes, size_t i, int bits) {
  if (bits == 32) return reinterpret_cast<const float*>(bytes)[i];
  if (bits == 16) return reinterpret_cast<const int16_t*>(bytes)[i];
  if (bits == 8) return reinterpret_cast<const int8_t*>(bytes)[i];
  const int field = std::to_integer<int>(bytes[i * bits / 8] >> (i * bits % 8)) % (1 << bits);
  return 2 * (field < 1 << (bits - 1) ? field : field - (1 << bits)) + 1;
}

Samples decode(const std::vector<std::byte>& bytes, kernels::SampleFormat format) {
  const int bits = format.value_bits();
  Samples samples;
  for (size_t i = 0; i < bytes.size() * 8 / bits; i += format.components()) {
    samples.emplace_back(value_at(bytes.data(), i, bits),
                         format.complex ? value_at(bytes.data(), i + 1, bits) : 0);
  }
  return samples;
}

// A component from `from` on, smoothed enough not to alias at two samples to an edge.
class Replica {
 public:
  Replica(const Sky& sky, const Signal& signal, const Component& component, SatelliteId satellite,
          GpsTime from, int64_t span_ns)
      : chip_rate_hz_(component.chip_rate_hz()), offset_hz_(component.offset_hz) {
    const Bits code = component.code(satellite.prn);
    const Bits secondary =
        component.secondary_code != nullptr ? component.secondary_code(satellite.prn) : Bits();
    const GpsTime epoch{satellite.system == System::kBeidou ? 14 * kNsPerSecond : 0};
    const int64_t first_period = (from - epoch) / component.code_period_ns;
    lead_s_ = seconds_from_ns((from - epoch) % component.code_period_ns);
    Frame frame;
    for (int64_t period = first_period; period <= (from + span_ns - epoch) / component.code_period_ns;
         ++period) {
      const GpsTime time = epoch + period * component.code_period_ns;
      int bit = secondary.empty() ? 0 : secondary[period % secondary.size()];
      if (component.message != nullptr) {
        if (!frame.contains(time)) frame = component.message(sky, satellite, time);
        bit ^= frame.symbol_at(time);
      }
      for (const uint8_t chip : code) levels_.push_back(chip == kSilentChip ? 0 : chip == bit ? 1 : -1);
    }

    const double edge_chips = 0.7 * chip_rate_hz_ / signal.edge_rate_hz;
    const auto smoothed = [&](std::span<const float> shape, double x_chips) {
      const auto parts = static_cast<double>(shape.size());
      double value = 0;
      for (const float level : shape) {
        value += level * (std::erf(x_chips / edge_chips) - std::erf((x_chips - 1 / parts) / edge_chips));
        x_chips -= 1 / parts;
      }
      return value;
    };
    // The smoothing leaves little of BOC(6, 1), which keeps the scale of the BOC(1, 1) beside it.
    const bool is_fast = std::ranges::equal(component.chip_shape, kBoc61Chip);
    double energy = 0;
    for (int i = 0; i <= (2 * kReach + 1) * kPoints; ++i) {
      const double x_chips = static_cast<double>(i) / kPoints - kReach;
      pulse_.push_back(smoothed(component.chip_shape, x_chips));
      energy += std::pow(is_fast ? smoothed(kBoc11Chip, x_chips) : pulse_.back(), 2) / kPoints;
    }
    weight_ = std::polar(std::sqrt(component.power_share / energy), component.phase_deg * kRadPerDeg);
  }

  std::complex<double> at(double since_from_s) const {
    const double chips = (lead_s_ + since_from_s) * chip_rate_hz_;
    const auto chip = static_cast<int>(chips);
    const double point = (chips - chip) * kPoints;
    const auto before = static_cast<int>(point);
    double sum = 0;
    for (int k = 0; k <= 2 * kReach; ++k) {
      const double* pair = &pulse_[k * kPoints + before];
      sum += levels_[chip + kReach - k] * (pair[0] + (point - before) * (pair[1] - pair[0]));
    }
    return offset_hz_ == 0
               ? sum * weight_
               : weight_ * sum *
                     std::polar(1.0, 2 * std::numbers::pi * offset_hz_ * (lead_s_ + since_from_s));
  }

 private:
  static constexpr int kReach = 2;
  static constexpr int kPoints = 512;
  double chip_rate_hz_;
  double offset_hz_;
  double lead_s_;
  std::complex<double> weight_;
  std::vector<int8_t> levels_;
  std::vector<double> pulse_;
};

}  // namespace

std::vector<Samples> simulate(const Scenario& scenario, double from_s, double to_s) {
  const auto streams =
      collect_streams(scenario, {.from_ns = ns_from_seconds(from_s), .to_ns = ns_from_seconds(to_s)});
  std::vector<Samples> channels;
  channels.reserve(scenario.channels.size());
  for (const Channel& channel : scenario.channels) {
    channels.push_back(decode(streams[channels.size()], channel.format));
  }
  return channels;
}

RangeErrors correlate(const Stage& stage, const Channel& channel, SatelliteId satellite, double from_s,
                      const Samples& samples) {
  constexpr int64_t kMs = 1'000'000;
  constexpr double kTwoPi = 2 * std::numbers::pi;
  const Signal& signal = *channel.signals[0];
  const double edge_s = 1 / std::max(signal.edge_rate_hz, 2 * signal.sideband_hz);
  const double probe_s = 0.01 * edge_s;
  const double carrier_hz = signal.carrier_hz(*stage.sky, satellite);
  const double if_hz = carrier_hz - channel.lo_hz;
  const int64_t from_ns = ns_from_seconds(from_s);

  // Straight lines over a millisecond are good to a micrometre.
  std::vector<std::array<double, 2>> ranges_m;
  const auto span_ms =
      static_cast<int>(static_cast<double>(samples.size()) / channel.sample_rate_hz * 1e3) + 3;
  for (int ms = 0; ms < span_ms; ++ms) {
    const Eigen::Vector3d antenna = stage.trajectory->state_at(from_ns + ms * kMs)
                                        .point_position_ecef_m(channel.antenna.mount.position_body_m);
    const Reception reception =
        receive(*stage.sky, signal, satellite, stage.start + from_ns + ms * kMs, antenna);
    ranges_m.push_back({reception.pseudorange_m(antenna), reception.carrier_range_m(antenna)});
  }
  constexpr int64_t kFlightNs = 160 * kMs;
  std::vector<Replica> replicas;
  for (const Component& component : signal.components) {
    // Only what lies in the main lobes, as faster subcarriers would alias.
    if (std::abs(component.offset_hz) > signal.sideband_hz) continue;
    replicas.emplace_back(*stage.sky, signal, component, satellite, stage.start + from_ns - kFlightNs,
                          kFlightNs + span_ms * kMs);
  }
  const auto replica_at = [&](double sent_s) {
    std::complex<double> sum;
    for (const Replica& replica : replicas) sum += replica.at(sent_s);
    return std::conj(sum);
  };

  const long double rate_hz = std::round(channel.sample_rate_hz * 10) / 10.0L;
  const long double slice_start_s = static_cast<long double>(from_ns) / 1e9L;
  const long double first_sample = std::ceil(slice_start_s * rate_hz - 1e-4L);
  const auto first_s = static_cast<double>(first_sample / rate_hz - slice_start_s);
  const auto first_cycles = static_cast<double>(std::fmod(first_sample * if_hz / rate_hz, 1.0L));

  std::complex<double> prompt;
  std::array<std::complex<double>, 2> early_minus_late;
  double sample_energy = 0;
  double replica_energy = 0;
  for (size_t n = 0; n < samples.size(); ++n) {
    const double since_first_s = static_cast<double>(n) / channel.sample_rate_hz;
    const double t_ms = std::max(0.0, first_s + since_first_s) * 1e3;
    const auto ms = static_cast<size_t>(t_ms);
    const auto range_m = [&](int kind) {
      return std::lerp(ranges_m[ms][kind], ranges_m[ms + 1][kind], t_ms - std::floor(t_ms));
    };
    const double sent_s = t_ms / 1e3 - range_m(0) / kSpeedOfLightMps + seconds_from_ns(kFlightNs);
    const double cycles = first_cycles + if_hz * since_first_s - range_m(1) * carrier_hz / kSpeedOfLightMps;
    const std::complex<double> baseband =
        samples[n] * std::polar(1.0, -kTwoPi * (cycles - std::floor(cycles)));
    const std::complex<double> on_time = replica_at(sent_s);
    prompt += baseband * on_time;
    sample_energy += std::norm(baseband);
    replica_energy += std::norm(on_time);
    for (const int probe : {0, 1}) {
      const double probed_s = sent_s - probe * probe_s;
      early_minus_late[probe] +=
          baseband * (replica_at(probed_s + edge_s / 4) - replica_at(probed_s - edge_s / 4));
    }
  }
  // The delay at which early equals late.
  const double late_s =
      probe_s * early_minus_late[0].real() / (early_minus_late[0] - early_minus_late[1]).real();
  return {late_s * kSpeedOfLightMps, -std::arg(prompt) / kTwoPi * kSpeedOfLightMps / carrier_hz,
          std::abs(prompt) / std::sqrt(sample_energy * replica_energy)};
}

}  // namespace navforge::testing
