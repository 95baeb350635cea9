#include "navforge/nav/receiver/acquisition/search.hpp"

#include <fmt/core.h>

#include <bit>
#include <numbers>
#include <numeric>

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

// Of the signals with short codes and no secondary one, only SBAS changes its sign every few periods.
kernels::Blocks blocks_of(const Target& target) {
  const gnss::Component& part = *target.component;
  return part.code_length_chips <= 1023 && part.secondary_code == nullptr &&
                 target.satellite.system != gnss::System::kSbas
             ? kernels::Blocks::kOnePeriod
             : kernels::Blocks::kTwoPeriods;
}

// Resamples by averaging: each of `count` cells is the mean of `width` inputs. It is the difference of the
// running sum between a cell's ends, so no step depends on where an input ends.
template <class Value, class Fill>
std::vector<Value> resampled(size_t count, double width, Fill fill) {
  constexpr size_t kBlock = 512;  // cells, over which a float's sum stays exact enough
  std::vector<Value> cells(count);
  std::vector<Value> inputs(static_cast<size_t>(kBlock * width) + 3);
  std::vector<Value> sums(inputs.size());
  for (size_t first = 0; first < count; first += kBlock) {
    const size_t size = std::min(kBlock, count - first);
    const auto first_input = static_cast<int64_t>(static_cast<double>(first) * width);
    const double start = static_cast<double>(first) * width - static_cast<double>(first_input);
    const auto used = static_cast<size_t>(start + static_cast<double>(size) * width) + 1;
    fill(first_input, std::span(inputs).first(used));
    std::exclusive_scan(inputs.begin(), inputs.begin() + static_cast<ptrdiff_t>(used), sums.begin(), Value());
    Value before = inputs[0] * static_cast<float>(start);
    for (size_t i = 0; i < size; ++i) {
      const double end = start + static_cast<double>(i + 1) * width;
      const auto whole = static_cast<int>(end);
      const Value sum = sums[whole] + inputs[whole] * static_cast<float>(end - whole);
      cells[first + i] = (sum - before) * static_cast<float>(1 / width);
      before = sum;
    }
  }
  return cells;
}

std::vector<Complex> baseband(const Target& target, int64_t first, int periods) {
  const kernels::SamplePlanes planes = target.band->planes()[0];
  const int cells = cell_count(target);
  const double turn_rad = -2 * std::numbers::pi * target.if_hz / target.sample_rate_hz();
  const int64_t origin = first - target.band->origin();
  std::vector<Complex> mixer;  // from the start of a block
  const auto times = [](Complex a, Complex b) {
    return Complex(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  };
  return resampled<Complex>(
      static_cast<size_t>(periods) * cells, target.period_s() * target.sample_rate_hz() / cells,
      [&](int64_t from, std::span<Complex> out) {
        while (mixer.size() < out.size())
          mixer.emplace_back(std::polar(1.0, turn_rad * static_cast<double>(mixer.size())));
        const Complex start(
            std::polar(1e-6, turn_rad * static_cast<double>(from)));  // keeps powers within a float
        const int16_t* i = planes.i + origin + from;
        const int16_t* q = planes.q + origin + from;
        for (size_t n = 0; n < out.size(); ++n) out[n] = times(times(start, mixer[n]), Complex(i[n], q[n]));
      });
}

std::vector<int8_t> code_cells(const Target& target) {
  const std::vector<float> chips = levels_of(target.component->code(target.satellite.prn));
  const std::span<const float> shape = target.component->chip_shape;
  const int cells = cell_count(target);
  const std::vector<float> levels =
      resampled<float>(cells, static_cast<double>(chips.size() * shape.size()) / cells,
                       [&](size_t from, std::span<float> out) {
                         for (size_t n = from; n < from + out.size(); ++n)
                           out[n - from] = chips[n / shape.size() % chips.size()] * shape[n % shape.size()];
                       });
  std::vector<int8_t> rounded(cells);
  std::ranges::transform(levels, rounded.begin(), [](float level) { return std::lrint(64 * level); });
  return rounded;
}

// Relative to the mean. A noise cell is a gamma variate, whose cube root is close to normal (Wilson and
// Hilferty). About one search in a thousand passes on noise, and the check that follows rejects those.
double detection_threshold(size_t cells, int periods) {
  const double deviations = std::sqrt(2 * std::log(100.0 * static_cast<double>(cells)));
  return std::pow(1 - 1.0 / (9 * periods) + deviations / (3 * std::sqrt(periods)), 3);
}

std::optional<Detection> detect(const Target& target, int64_t first, const SearchPlan& plan, float* power) {
  const int cells = cell_count(target);
  const kernels::SearchBins bins = bins_of(target, plan);
  Eigen::Map<Eigen::ArrayXXf> grid(power, cells, bins.count);
  // Each bin is judged against its own mean, since a tone lifts only some.
  const Eigen::ArrayXf means = grid.colwise().mean() + 1e-30F;
  const Eigen::ArrayXf peaks = grid.colwise().maxCoeff();
  int bin = 0;
  const double peak = (peaks / means).maxCoeff(&bin);
  if (peak < detection_threshold(grid.size(), plan.periods)) return std::nullopt;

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

}  // namespace

double search_cost(const Target& target, const SearchPlan& plan) {
  const double transforms = (blocks_of(target) == kernels::Blocks::kOnePeriod ? 1.0 : 2.0) *
                            cell_count(target) * (bins_of(target, plan).count + 1);
  // Each frequency channel has samples of its own to mix down, and one costs about as much as eight points.
  const double mixing =
      target.signal->channel_step_hz != 0 ? 8 * target.period_s() * target.sample_rate_hz() : 0;
  return (transforms + mixing) * plan.periods;
}

size_t largest_batch(const Target& target, const SearchPlan& plan) {
  constexpr size_t kMostCells = 16 << 20;
  return std::max<size_t>(1, kMostCells / cell_count(target) / bins_of(target, plan).count);
}

void Search::fill_power(std::span<const Target* const> targets, int64_t first, const SearchPlan& plan) {
  const Target& any = *targets[0];
  const int cells = cell_count(any);
  const kernels::SearchBins bins = bins_of(any, plan);
  const decltype(loaded_) wanted = {any.band, any.carrier_hz, any.period_s(), first,
                                    cells,    plan.periods,   blocks_of(any)};
  if (!searcher_) searcher_ = kernels::make_searcher(backend_);
  if (loaded_ != wanted) searcher_->load(baseband(any, first, plan.periods + 1), cells, blocks_of(any));
  loaded_ = wanted;
  std::vector<Complex> codes;
  for (const Target* target : targets) {
    std::vector<int8_t>& code = codes_[target];
    if (code.empty()) code = code_cells(*target);
    codes.insert(codes.end(), code.begin(), code.end());
  }
  power_.resize(std::max(power_.size(), codes.size() * bins.count));
  searcher_->search(codes, bins, std::span(power_).first(codes.size() * bins.count));
}

std::vector<std::optional<Detection>> Search::find(std::span<const Target* const> targets, int64_t first,
                                                   const SearchPlan& plan) {
  try {
    fill_power(targets, first, plan);
  } catch (const kernels::GpuError& error) {
    if (!backend_.is_auto) throw;
    warn(fmt::format("searching on the CPU, as the GPU failed: {}", error.what()));
    *this = Search(backend_.on_host());
    fill_power(targets, first, plan);
  }
  const size_t each = static_cast<size_t>(cell_count(*targets[0])) * bins_of(*targets[0], plan).count;
  std::vector<std::optional<Detection>> found(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) found[i] = detect(*targets[i], first, plan, &power_[i * each]);
  return found;
}

}  // namespace navforge::receiver
