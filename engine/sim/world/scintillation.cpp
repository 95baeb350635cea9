#include "navforge/engine/sim/world/scintillation.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {
namespace {

constexpr int kStepsInTau0 = 8;
constexpr size_t kScatterTaps = 6 * kStepsInTau0;

// The filter's response is exp(-x) sin x, and the autocorrelation exp(-x) (cos x + sin x), where x = beta t /
// tau0.
const std::array<double, kScatterTaps>& scatter_taps() {
  static const auto taps = [] {
    constexpr double kBeta = 1.2396464;
    std::array<double, kScatterTaps> response{};
    for (size_t i = 0; i < response.size(); ++i) {
      const double x = kBeta * static_cast<double>(i + 1) / kStepsInTau0;
      response[i] = std::exp(-x) * std::sin(x);
    }
    const double norm =
        std::sqrt(std::inner_product(response.begin(), response.end(), response.begin(), 0.0));
    for (double& tap : response) tap /= norm;
    return response;
  }();
  return taps;
}

}  // namespace

ScintillationTrack::ScintillationTrack(const Site& site, gnss::SatelliteId satellite, double carrier_hz)
    : start_(site.start) {
  const gnss::TrueSky* truth = site.sky->truth();
  for (size_t i = 0; truth != nullptr && i < truth->scintillation.size(); ++i) {
    const gnss::Scintillation& given = truth->scintillation[i];
    if (std::ranges::count(given.satellites, satellite) == 0) continue;
    const std::string name = fmt::format("scintillation/{}/{}/{}", site.antenna.is_base ? "base" : "vehicle",
                                         to_string(satellite), i);
    screens_.push_back({&given, kernels::named_stream(truth->seed, name), given.scattered_share(carrier_hz)});
  }
}

std::complex<double> ScintillationTrack::Screen::scatter_at(int64_t step) {
  auto& [kept_step, value] = kept[static_cast<size_t>(step) % kept.size()];
  if (std::exchange(kept_step, step) == step) return value;
  value = 0;
  for (const double tap : scatter_taps()) {
    const auto words = kernels::random_words(stream, step--);
    value += std::polar(tap * std::sqrt(-std::log((words.v[0] + 0.5) * 0x1p-32)),
                        words.v[1] * 0x1p-31 * std::numbers::pi);
  }
  return value *= std::min(1.0, gnss::Scintillation::kPeakScatter / std::abs(value));
}

Fade ScintillationTrack::at(int64_t t_ns) {
  constexpr int64_t kFirstStep = int64_t{1} << 32;
  Fade fade;
  for (Screen& screen : screens_) {
    const double strength = screen.given->episode.strength_at(start_ + t_ns);
    if (strength == 0) continue;
    const double steps = seconds_from_ns(t_ns) / screen.given->tau0_s * kStepsInTau0;
    const double u = steps - std::floor(steps);
    const int64_t step = kFirstStep + std::llround(steps - u);
    // Catmull and Rom's cubic, whose slope has no jump.
    const std::complex<double> scatter = screen.scatter_at(step - 1) * (u * (u * (2 - u) - 1) / 2) +
                                         screen.scatter_at(step) * (u * u * (3 * u - 5) / 2 + 1) +
                                         screen.scatter_at(step + 1) * (u * (u * (4 - 3 * u) + 1) / 2) +
                                         screen.scatter_at(step + 2) * (u * u * (u - 1) / 2);
    fade.factor += strength * (std::sqrt(1 - screen.scattered_share) +
                               std::sqrt(screen.scattered_share) * scatter - 1.0);
  }
  return fade;
}

}  // namespace navforge::sim
