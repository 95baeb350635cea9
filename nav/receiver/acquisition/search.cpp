#include "navforge/nav/receiver/acquisition/search.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/kernels/core/gpu.hpp"

namespace navforge::receiver {
namespace {

using Complex = std::complex<float>;

// The code-phase cells of one period: two or more to a chip or subcarrier edge, in a size that suits an FFT.
int cell_count(const Target& target) {
  const auto least = static_cast<unsigned>(2 * target.signal->edge_rate_hz * target.period_s());
  const unsigned power_of_two = std::bit_ceil(least);
  return static_cast<int>(power_of_two / 8 * 5 >= least ? power_of_two / 8 * 5 : power_of_two);
}

kernels::SearchBins bins_of(const Target& target, const SearchPlan& plan) {
  const double bin_hz = 0.5 / target.period_s();
  const auto first = static_cast<int>(std::lround((plan.doppler_hz - plan.doppler_reach_hz) / bin_hz));
  const auto last = static_cast<int>(std::lround((plan.doppler_hz + plan.doppler_reach_hz) / bin_hz));
  return {first, last - first + 1, static_cast<float>(cell_count(target) * bin_hz / target.carrier_hz)};
}

// Resamples by averaging: each of `count` cells is the mean of `width` inputs, which `next` gives in turn.
template <class Next>
std::vector<Complex> resampled(size_t count, double width, Next next) {
  std::vector<Complex> cells(count);
  Complex level;
  double left = 0;  // of the present step
  for (Complex& cell : cells) {
    double wanted = width;
    while (wanted > left + 1e-6) {
      cell += level * static_cast<float>(left);
      wanted -= left;
      left = 1;
      level = next();
    }
    cell = (cell + level * static_cast<float>(wanted)) / static_cast<float>(width);
    left -= wanted;
  }
  return cells;
}

std::vector<Complex> baseband(const Target& target, int64_t first, int periods) {
  const kernels::SamplePlanes planes = target.band->planes()[0];
  const int cells = cell_count(target);
  const std::complex<double> turn =
      std::polar(1.0, -2 * std::numbers::pi * target.if_hz / target.sample_rate_hz());
  std::complex<double> mixer = 1e-6;  // keeps powers well within a float's range
  int64_t n = first - target.band->origin();
  return resampled(static_cast<size_t>(periods) * cells, target.period_s() * target.sample_rate_hz() / cells,
                   [&] {
                     mixer *= turn;
                     const std::complex<double> sample(planes.i[n], planes.q[n]);
                     ++n;
                     return Complex(mixer * sample);
                   });
}

std::vector<Complex> code_cells(const Target& target) {
  const std::vector<float> chips = levels_of(target.component->code(target.satellite.prn));
  const std::span<const float> shape = target.component->chip_shape;
  const int cells = cell_count(target);
  size_t n = 0;
  return resampled(cells, static_cast<double>(chips.size() * shape.size()) / cells, [&] {
    const float level = chips[n / shape.size() % chips.size()] * shape[n % shape.size()];
    ++n;
    return Complex(level);
  });
}

// Relative to the mean. A noise cell is a gamma variate, whose cube root is close to normal (Wilson and
// Hilferty). About one search in a thousand passes on noise, and the check that follows rejects those.
double detection_threshold(size_t cells, int periods) {
  const double deviations = std::sqrt(2 * std::log(100.0 * static_cast<double>(cells)));
  return std::pow(1 - 1.0 / (9 * periods) + deviations / (3 * std::sqrt(periods)), 3);
}

}  // namespace

double search_cost(const Target& target, const SearchPlan& plan) {
  return 2.0 * cell_count(target) * (bins_of(target, plan).count + 1) * plan.periods;
}

void Search::fill_power(const Target& target, int64_t first, int periods, kernels::SearchBins bins) {
  const int cells = cell_count(target);
  const decltype(loaded_) wanted = {target.band, target.signal, target.frequency_channel, first, periods};
  if (!searcher_) searcher_ = kernels::make_searcher(backend_);
  if (loaded_ != wanted) searcher_->load(baseband(target, first, periods + 1), cells);
  loaded_ = wanted;
  power_.resize(static_cast<size_t>(bins.count) * cells);
  searcher_->search(code_cells(target), bins, power_);
}

std::optional<Detection> Search::find(const Target& target, int64_t first, const SearchPlan& plan) {
  const int cells = cell_count(target);
  const kernels::SearchBins bins = bins_of(target, plan);
  try {
    fill_power(target, first, plan.periods, bins);
  } catch (const kernels::GpuError& error) {
    if (!backend_.is_auto) throw;
    warn(fmt::format("searching on the CPU, as the GPU failed: {}", error.what()));
    *this = Search(backend_.on_host());
    fill_power(target, first, plan.periods, bins);
  }

  // Each bin is judged against its own mean, since a tone lifts only some.
  Eigen::Map<Eigen::ArrayXXf> grid(power_.data(), cells, bins.count);
  const Eigen::ArrayXf means = grid.colwise().mean() + 1e-30F;
  const Eigen::ArrayXf peaks = grid.colwise().maxCoeff();
  int bin = 0;
  const double peak = (peaks / means).maxCoeff(&bin);
  if (peak < detection_threshold(power_.size(), plan.periods)) return std::nullopt;

  // The cross-correlation of strong satellites has many peaks of about one height, at any delay.
  int cell = 0;
  grid.col(bin).maxCoeff(&cell);
  const int reach = 2 * cells / target.component->code_length_chips + 2;
  for (int near = cell - reach; near <= cell + reach; ++near) grid.row((near + cells) % cells) = 0;
  const double second = (grid.colwise().maxCoeff().transpose() / means).maxCoeff();
  if (peak - 1 < 1.5 * (second - 1)) return std::nullopt;

  // A sample stands for the time around it, so the first cell began half a sample before the first.
  const double start_s = cell * target.period_s() / cells - 0.5 / target.sample_rate_hz();
  const Oscillator found = {.target = &target,
                            .sample = first,
                            .code_s = -start_s,
                            .doppler_hz = (bins.first + bin) * 0.5 / target.period_s()};
  return Detection{found, peak - 1};
}

}  // namespace navforge::receiver
