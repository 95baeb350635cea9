#include "navforge/engine/sim/world/tracking_loops.hpp"

#include <algorithm>
#include <complex>
#include <numeric>

namespace navforge::sim {
namespace {

using Phasor = std::complex<double>;

constexpr double kRadPerCycle = 2 * std::numbers::pi;

// A ray against the strongest one.
struct RelativeRay {
  double delay_chips;
  double doppler_hz;
  Phasor in_code_loop;
  Phasor in_carrier_loop;
};

// A first-order loop of noise bandwidth B has its corner at 2 B / pi. It averages away what beats faster.
Phasor loop_response(double beat_hz, double bandwidth_hz) {
  return 1.0 / Phasor(1, beat_hz * std::numbers::pi / (2 * bandwidth_hz));
}

// A subcarrier's half cycle counts as a chip.
double peak_rate_hz(const gnss::Signal& signal) {
  return std::max(signal.edge_rate_hz, 2 * signal.sideband_hz);
}

// Of random chips with the shape of the signal's main component. Offsets are in periods of its
// peak_rate_hz().
class CodeCorrelation {
 public:
  explicit CodeCorrelation(const gnss::Signal& signal) {
    const gnss::Component& component = signal.main_component();
    const std::span<const float> shape = component.chip_shape;
    parts_per_chip_ = component.chip_rate_hz() * static_cast<double>(shape.size()) / peak_rate_hz(signal);
    sideband_rad_per_chip_ = kRadPerCycle * signal.sideband_hz / peak_rate_hz(signal);
    const double power = std::inner_product(shape.begin(), shape.end(), shape.begin(), 0.0);
    for (auto from = shape.begin(); from != shape.end(); ++from)
      at_lags_.push_back(std::inner_product(from, shape.end(), shape.begin(), 0.0) / power);
    at_lags_.push_back(0);
  }

  double operator()(double offset_chips) const {
    const double parts = std::abs(offset_chips) * parts_per_chip_;
    const auto lag = static_cast<size_t>(parts);
    if (lag + 1 >= at_lags_.size()) return 0;
    const double envelope =
        at_lags_[lag] + (at_lags_[lag + 1] - at_lags_[lag]) * (parts - static_cast<double>(lag));
    return sideband_rad_per_chip_ == 0 ? envelope
                                       : envelope * std::cos(sideband_rad_per_chip_ * offset_chips);
  }

 private:
  double parts_per_chip_;
  double sideband_rad_per_chip_;
  std::vector<double> at_lags_;
};

// The first zero of the dot-product discriminator, Re((late - early) conj(prompt)), on the side it pulls to.
double settled_delay_chips(const std::vector<RelativeRay>& rays, const CodeCorrelation& code_correlation,
                           double spacing_chips) {
  const auto pull = [&](double delay_chips) {
    Phasor prompt;
    Phasor late_minus_early;
    for (const RelativeRay& ray : rays) {
      const double offset = delay_chips - ray.delay_chips;
      prompt += ray.in_code_loop * code_correlation(offset);
      late_minus_early += ray.in_code_loop * (code_correlation(offset + spacing_chips / 2) -
                                              code_correlation(offset - spacing_chips / 2));
    }
    return (late_minus_early * std::conj(prompt)).real();
  };
  const double side = pull(0) < 0 ? -1 : 1;
  const double step = side * spacing_chips / 8;
  double near = 0;
  while (side * pull(near + step) > 0) near += step;  // ends, as the pull is zero far beyond the last ray
  double far = near + step;
  for (int round = 0; round < 24; ++round) {
    const double middle = (near + far) / 2;
    (side * pull(middle) > 0 ? near : far) = middle;
  }
  return near;
}

}  // namespace

Tracked settle_loops(std::span<const ArrivingRay> arrivals, const gnss::Signal& signal, double carrier_hz,
                     const TrackingConfig& config) {
  const ArrivingRay& lead = arrivals.front();
  if (arrivals.size() == 1) return {lead.detour, lead.cn0_dbhz};
  const double wavelength_m = kSpeedOfLightMps / carrier_hz;
  const double chip_m = kSpeedOfLightMps / peak_rate_hz(signal);

  std::vector<RelativeRay> rays;
  rays.reserve(arrivals.size());
  for (const ArrivingRay& arrival : arrivals) {
    const Phasor phasor =
        std::polar(std::pow(10, (arrival.cn0_dbhz - lead.cn0_dbhz) / 20),
                   kRadPerCycle * (lead.detour.carrier_m - arrival.detour.carrier_m) / wavelength_m);
    const double doppler_hz = (lead.detour.carrier_mps - arrival.detour.carrier_mps) / wavelength_m;
    rays.push_back({(arrival.detour.code_m - lead.detour.code_m) / chip_m, doppler_hz,
                    phasor * loop_response(doppler_hz, config.code_bandwidth_hz),
                    phasor * loop_response(doppler_hz, config.carrier_bandwidth_hz)});
  }
  const CodeCorrelation code_correlation(signal);
  const double delay_chips = settled_delay_chips(rays, code_correlation, config.correlator_spacing_chips);

  Phasor prompt;
  Phasor turning_hz;  // the prompt's rate of change, over 2 pi j
  for (const RelativeRay& ray : rays) {
    const Phasor part = ray.in_carrier_loop * code_correlation(delay_chips - ray.delay_chips);
    prompt += part;
    turning_hz += part * ray.doppler_hz;
  }
  const double power = std::max(std::norm(prompt), 1e-12);  // two rays can cancel
  return {{lead.detour.code_m + delay_chips * chip_m,
           lead.detour.carrier_m - std::arg(prompt) / kRadPerCycle * wavelength_m,
           lead.detour.carrier_mps - (turning_hz * std::conj(prompt)).real() / power * wavelength_m},
          lead.cn0_dbhz + 10 * std::log10(power)};
}

}  // namespace navforge::sim
