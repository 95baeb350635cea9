#include "navforge/kernels/search/searcher.hpp"

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "navforge/kernels/core/first_difference.hpp"
#include "navforge/kernels/search/cells.hpp"
#include "navforge/kernels/search/fft.hpp"
#include "navforge/kernels/search/simd_search.hpp"

namespace navforge::kernels {
namespace {

using Complex = std::complex<float>;

const float* floats_of(const Complex* values) { return reinterpret_cast<const float*>(values); }
float* floats_of(Complex* values) { return reinterpret_cast<float*>(values); }

// It runs the CUDA kernels' bodies over their grid, around Eigen's FFT.
class ReferenceSearcher final : public Searcher {
 public:
  void load(std::span<const Complex> samples, int cells, Blocks blocks) override {
    cells_ = cells;
    size_ = block_size(blocks, cells);
    spectra_ = spectra_of(samples, size_, samples.size() / cells - 1);
  }

  void search(std::span<const Complex> codes, SearchBins bins, std::span<float> power) override {
    const std::vector<Complex> code_spectra = spectra_of(codes, cells_, codes.size() / cells_);
    Fft inverse(size_, Fft::kInverse);
    std::ranges::fill(power, 0.0F);
    for (int block = 0; block < std::ssize(spectra_) / (2 * cells_); ++block) {
      for (int row = 0; row < std::ssize(power) / cells_; ++row) {
        const SearchLaunch launch = {bins,
                                     cells_,
                                     size_,
                                     block,
                                     row,
                                     floats_of(&spectra_[block * 2 * cells_]),
                                     floats_of(code_spectra.data()),
                                     floats_of(inverse.in().data()),
                                     &power[row * cells_]};
        for (int k = 0; k < size_; ++k) product_thread(launch, 0, k);
        std::ranges::copy(inverse.transform(), inverse.in().begin());
        for (int cell = 0; cell < cells_; ++cell) power_thread(launch, 0, cell);
      }
    }
  }

 private:
  // Of `length` values from the start of each period, and then zeros.
  std::vector<Complex> spectra_of(std::span<const Complex> values, size_t length, size_t count) const {
    Fft forward(2 * cells_, Fft::kForward);
    std::vector<Complex> spectra;
    for (size_t i = 0; i < count; ++i) {
      std::ranges::copy(values.subspan(i * cells_, length), forward.in().begin());
      std::ranges::copy(forward.transform(), std::back_inserter(spectra));
    }
    return spectra;
  }

  int cells_ = 0;
  int size_ = 0;
  std::vector<Complex> spectra_;
};

class SimdSearcher final : public Searcher {
 public:
  explicit SimdSearcher(size_t simd_target) : simd_target_(simd_target) {}

  // One period's even frequencies come first, and then its odd ones.
  void load(std::span<const Complex> samples, int cells, Blocks blocks) override {
    cells_ = cells;
    size_ = block_size(blocks, cells);
    blocks_ = static_cast<int>(samples.size() / cells) - 1;
    const SplitValues spectra = values_in(spectra_, blocks_ * 2 * cells);
    const SplitValues whole = values_in(code_, 2 * cells);
    for (int block = 0; block < blocks_; ++block) {
      const SplitValues spectrum = spectra + block * 2 * cells;
      transforms(2 * cells).spectrum(samples.subspan(block * cells, size_),
                                     size_ == cells ? whole : spectrum);
      if (size_ > cells) continue;
      for (const auto& [from, to] : {std::pair(whole.re, spectrum.re), {whole.im, spectrum.im}}) {
        for (int k = 0; k < cells; ++k)
          std::tie(to[k], to[cells + k]) = std::pair(from[2 * k], from[2 * k + 1]);
      }
    }
  }

  void search(std::span<const Complex> codes, SearchBins bins, std::span<float> power) override {
    SimdSearch& steps = transforms(size_);
    const SplitValues spectra = values_in(spectra_, blocks_ * 2 * cells_);
    const SplitValues code = values_in(code_, 2 * size_);  // twice over, so that any turn of it is contiguous
    for (; !codes.empty(); codes = codes.subspan(cells_)) {
      steps.spectrum(codes.first(cells_), code);
      for (float* part : {code.re, code.im}) std::copy_n(part, size_, part + size_);
      for (int bin = bins.first; bin < bins.first + bins.count; ++bin, power = power.subspan(cells_)) {
        const int odd = size_ == cells_ ? bin & 1 : 0;
        const int turn = spectrum_turn(size_ == cells_ ? (bin - odd) / 2 : bin, size_);
        std::ranges::fill(power.first(cells_), 0.0F);
        for (int block = 0; block < blocks_; ++block)
          steps.add_powers(spectra + (2 * block + odd) * cells_, code + turn,
                           slid_cell(bins, bin, block, cells_), power.first(cells_));
      }
    }
  }

 private:
  struct Buffer {
    Memory memory;
    int room = 0;
  };

  // The values stay while the count does.
  static SplitValues values_in(Buffer& buffer, int count) {
    if (buffer.room < count) buffer = {allocate(count * sizeof(Complex)), count};
    auto* const first = reinterpret_cast<float*>(buffer.memory.bytes.get());
    return {first, first + count};
  }
  SimdSearch& transforms(int size) { return transforms_.try_emplace(size, size, simd_target_).first->second; }

  size_t simd_target_;
  std::map<int, SimdSearch> transforms_;
  int cells_ = 0;
  int size_ = 0;
  int blocks_ = 0;
  Buffer spectra_;
  Buffer code_;
};

}  // namespace

std::unique_ptr<Searcher> make_searcher(Backend backend) {
  if (backend.is_cuda()) return make_cuda_searcher(backend.first_gpu);
  if (backend.kind == BackendKind::kReference) return std::make_unique<ReferenceSearcher>();
  return std::make_unique<SimdSearcher>(backend.simd_target);
}

std::optional<size_t> first_wrong_power(Backend backend, uint64_t seed) {
  constexpr SearchBins kBins = {-4, 7, 0.7F};
  const int cells = std::array{1280, 512, 4096}[seed % 3];
  std::mt19937_64 random(seed);
  std::vector<Complex> values(7 * cells);
  std::ranges::generate(values, [&] { return std::polar(1.0F, static_cast<float>(random() % 1000)); });
  const auto powers = [&](Backend which) {
    const std::unique_ptr<Searcher> searcher = make_searcher(which);
    const int count = 2 * kBins.count * cells;
    std::vector<float> power(2 * count, 1);
    for (const Blocks blocks : {Blocks::kTwoPeriods, Blocks::kOnePeriod}) {
      searcher->load(std::span(values).subspan(2 * cells), cells, blocks);
      searcher->search(std::span(values).first(2 * cells), kBins,
                       std::span(power).subspan(blocks == Blocks::kOnePeriod ? count : 0, count));
    }
    return power;
  };
  return first_difference(powers(backend), powers({BackendKind::kReference}),
                          [](float a, float b) { return std::abs(a - b) < 1e-3F * b; });
}

}  // namespace navforge::kernels
