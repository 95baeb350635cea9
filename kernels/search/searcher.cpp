#include "navforge/kernels/search/searcher.hpp"

#include <algorithm>
#include <optional>
#include <random>
#include <vector>

#include "navforge/kernels/core/first_difference.hpp"
#include "navforge/kernels/search/cells.hpp"
#include "navforge/kernels/search/fft.hpp"

namespace navforge::kernels {
namespace {

using Complex = std::complex<float>;

const float* floats_of(const Complex* values) { return reinterpret_cast<const float*>(values); }
float* floats_of(Complex* values) { return reinterpret_cast<float*>(values); }

// With no `steps`, it runs the CUDA kernels' bodies over their grid, which is also the reference.
class HostSearcher final : public Searcher {
 public:
  explicit HostSearcher(std::optional<SearchSteps> steps) : steps_(steps) {}

  void load(std::span<const Complex> samples, int cells) override {
    if (cells != cells_) {
      cells_ = cells;
      forward_.emplace(2 * cells, Fft::kForward);
      inverse_.emplace(2 * cells, Fft::kInverse);
    }
    blocks_ = static_cast<int>(samples.size() / cells) - 1;
    spectra_.clear();
    for (int block = 0; block < blocks_; ++block)
      append_spectrum(samples.subspan(block * cells, 2 * cells), spectra_);
  }

  void search(std::span<const Complex> code, SearchBins bins, std::span<float> power) override {
    // Twice over, so that any turn of it is contiguous.
    code_.clear();
    append_spectrum(code, code_);
    code_.resize(4 * cells_);
    std::copy_n(code_.begin(), 2 * cells_, code_.begin() + 2 * cells_);
    std::ranges::fill(power, 0.0F);
    for (int block = 0; block < blocks_; ++block) {
      const SearchLaunch launch = {
          bins,    cells_,      block, floats_of(&spectra_[block * 2 * cells_]), floats_of(code_.data()),
          nullptr, power.data()};
      steps_ ? search_by_rows(launch) : search_by_threads(launch);
    }
  }

 private:
  void append_spectrum(std::span<const Complex> values, std::vector<Complex>& out) {
    std::fill(std::ranges::copy(values, forward_->in().begin()).out, forward_->in().end(), Complex{});
    const std::span<const Complex> spectrum = forward_->transform();
    out.insert(out.end(), spectrum.begin(), spectrum.end());
  }

  void search_by_rows(const SearchLaunch& launch) {
    for (int row = 0; row < launch.bins.count; ++row) {
      const int bin = launch.bins.first + row;
      steps_->times_conjugate(launch.spectrum, launch.code + 2 * spectrum_turn(bin, 2 * cells_), 2 * cells_,
                              floats_of(inverse_->in().data()));
      const float* lags = floats_of(inverse_->transform().data());
      const int slid = slid_cell(launch.bins, bin, launch.block, cells_);
      float* power = launch.power + static_cast<size_t>(row) * cells_;
      steps_->add_power(lags + 2 * slid, cells_ - slid, power);
      steps_->add_power(lags, slid, power + cells_ - slid);
    }
  }

  void search_by_threads(SearchLaunch launch) {
    const size_t size = 2 * cells_;
    lags_.resize(launch.bins.count * size);
    launch.lags = floats_of(lags_.data());
    for (int row = 0; row < launch.bins.count; ++row) {
      for (int k = 0; k < 2 * cells_; ++k) product_thread(launch, row, k);
      std::copy_n(&lags_[row * size], size, inverse_->in().begin());
      std::ranges::copy(inverse_->transform(), &lags_[row * size]);
      for (int cell = 0; cell < cells_; ++cell) power_thread(launch, row, cell);
    }
  }

  std::optional<SearchSteps> steps_;
  int cells_ = 0;
  int blocks_ = 0;
  std::optional<Fft> forward_;
  std::optional<Fft> inverse_;
  std::vector<Complex> spectra_;
  std::vector<Complex> code_;
  std::vector<Complex> lags_;
};

}  // namespace

std::unique_ptr<Searcher> make_searcher(Backend backend) {
  if (backend.is_cuda()) return make_cuda_searcher(backend.first_gpu);
  if (backend.kind == BackendKind::kReference) return std::make_unique<HostSearcher>(std::nullopt);
  return std::make_unique<HostSearcher>(simd_search_steps(backend.simd_target));
}

std::optional<size_t> first_wrong_power(Backend backend, uint64_t seed) {
  constexpr int kCells = 320;
  constexpr SearchBins kBins = {-4, 7, 0.7F};
  std::mt19937_64 random(seed);
  std::vector<Complex> values(6 * kCells);
  std::ranges::generate(values, [&] { return std::polar(1.0F, static_cast<float>(random() % 1000)); });
  const auto powers = [&](Backend which) {
    const std::unique_ptr<Searcher> searcher = make_searcher(which);
    std::vector<float> power(kBins.count * kCells, 1);
    searcher->load(std::span(values).subspan(kCells), kCells);
    searcher->search(std::span(values).first(kCells), kBins, power);
    return power;
  };
  return first_difference(powers(backend), powers({BackendKind::kReference}),
                          [](float a, float b) { return std::abs(a - b) < 1e-3F * b; });
}

}  // namespace navforge::kernels
