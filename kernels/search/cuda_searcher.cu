#include <cufft.h>
#include <dlfcn.h>

#include <algorithm>
#include <list>

#include "navforge/kernels/core/cuda_lane.hpp"
#include "navforge/kernels/search/cells.hpp"

namespace navforge::kernels {
namespace {

constexpr int kSearchThreads = 256;
// The most memory for the lags of the rows that are transformed together. A plan's work area is as large.
constexpr size_t kMostLagBytes = size_t{64} << 20;
constexpr size_t kMostPlans = 8;
constexpr int kMostGridRows = 65535;

__global__ void product_kernel(const SearchLaunch launch) {
  const int k = static_cast<int>(blockIdx.x * kSearchThreads + threadIdx.x);
  if (k < launch.size) product_thread(launch, static_cast<int>(blockIdx.y), k);
}

__global__ void power_kernel(const SearchLaunch launch) {
  const int cell = static_cast<int>(blockIdx.x * kSearchThreads + threadIdx.x);
  if (cell < launch.cells) power_thread(launch, static_cast<int>(blockIdx.y), cell);
}

dim3 search_grid(int columns, int rows) {
  return dim3((columns + kSearchThreads - 1) / kSearchThreads, rows);
}

void check_cufft(cufftResult status, const char* call) {
  if (status != CUFFT_SUCCESS)
    throw GpuError(std::string("cuFFT: ") + call + " failed with status " + std::to_string(status));
}

// cuFFT is 0.3 GB, so it is opened when first needed rather than linked.
struct Cufft {
  Cufft() {
    const std::string name = "libcufft.so." + std::to_string(CUFFT_VER_MAJOR);
    void* const library = dlopen(name.c_str(), RTLD_NOW);
    if (library == nullptr) {
      why_not = "cuFFT cannot be opened: " + std::string(dlerror());
      return;
    }
    const auto find = [&]<class Function>(Function& function, const char* symbol) {
      function = reinterpret_cast<Function>(dlsym(library, symbol));
      if (function == nullptr) why_not = name + " has no " + symbol;
    };
    find(plan, "cufftPlan1d");
    find(set_stream, "cufftSetStream");
    find(execute, "cufftExecC2C");
    find(destroy, "cufftDestroy");
  }

  decltype(&cufftPlan1d) plan = nullptr;
  decltype(&cufftSetStream) set_stream = nullptr;
  decltype(&cufftExecC2C) execute = nullptr;
  decltype(&cufftDestroy) destroy = nullptr;
  std::optional<std::string> why_not;
};

const Cufft& cufft() {
  static const Cufft library;
  return library;
}

/// Transforms of `rows` rows in place, on one stream.
class CufftPlan {
 public:
  CufftPlan(int size, int rows) : size_(size), rows_(rows) {
    check_cufft(cufft().plan(&handle_, size, CUFFT_C2C, rows), "cufftPlan1d");
  }
  ~CufftPlan() { cufft().destroy(handle_); }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;

  bool has_shape(int size, int rows) const { return size == size_ && rows == rows_; }

  void transform(float* values, int direction, cudaStream_t stream) const {
    auto* const data = reinterpret_cast<cufftComplex*>(values);
    check_cufft(cufft().set_stream(handle_, stream), "cufftSetStream");
    check_cufft(cufft().execute(handle_, data, data, direction), "cufftExecC2C");
  }

 private:
  int size_;
  int rows_;
  cufftHandle handle_ = 0;
};

/// Every call is on a thread that has the GPU as its device, and ends with the stream empty.
class GpuSearch {
 public:
  explicit GpuSearch(int gpu)
      : staging_({Place::kPinned, gpu}),
        spectra_({Place::kGpu, gpu}),
        codes_({Place::kGpu, gpu}),
        lags_({Place::kGpu, gpu}),
        power_({Place::kGpu, gpu}),
        lane_(gpu) {}

  void load(std::span<const std::complex<float>> samples, int cells, Blocks blocks) {
    cells_ = cells;
    size_ = block_size(blocks, cells);
    blocks_ = static_cast<int>(samples.size() / cells) - 1;
    upload_spectra(samples, size_, blocks_, spectra_);
    lane_.wait();
  }

  // The rows of all the codes go through cuFFT together.
  void search(std::span<const std::complex<float>> codes, SearchBins bins, std::span<float> power) {
    const auto count = static_cast<int>(codes.size() / cells_);
    upload_spectra(codes, cells_, count, codes_);
    const int most_rows = static_cast<int>(
        std::clamp<size_t>(kMostLagBytes / (size_ * sizeof(cufftComplex)), 1, kMostGridRows));
    for (int done = 0; done < count * bins.count; done += most_rows) {
      const int rows = std::min(most_rows, count * bins.count - done);
      search_rows(bins, done, rows, power.subspan(size_t{1} * done * cells_, size_t{1} * rows * cells_));
    }
  }

 private:
  // Of `length` values from the start of each period, and then zeros.
  void upload_spectra(std::span<const std::complex<float>> values, size_t length, int count,
                      CudaBuffer& spectra) {
    const size_t size = 2 * static_cast<size_t>(cells_);
    auto* const rows = staging_.reserve<std::complex<float>>(count * size);
    for (int i = 0; i < count; ++i)
      std::fill(std::ranges::copy(values.subspan(i * size / 2, length), rows + i * size).out,
                rows + (i + 1) * size, 0);
    const size_t bytes = count * size * sizeof(cufftComplex);
    lane_.copy(spectra.reserve(bytes), staging_.data(), bytes, cudaMemcpyHostToDevice);
    transform(spectra, 2 * cells_, count, CUFFT_FORWARD);
  }

  void search_rows(SearchBins bins, int first_row, int rows, std::span<float> power) {
    lags_.reserve(sizeof(cufftComplex) * size_ * rows);
    check_cuda(cudaMemsetAsync(power_.reserve(power.size_bytes()), 0, power.size_bytes(), lane_.stream()),
               "cudaMemsetAsync");
    for (int block = 0; block < blocks_; ++block) {
      const SearchLaunch launch = {bins,
                                   cells_,
                                   size_,
                                   block,
                                   first_row,
                                   spectra_.data<float>() + size_t{4} * cells_ * block,
                                   codes_.data<float>(),
                                   lags_.data<float>(),
                                   power_.data<float>()};
      lane_.launch("product_kernel", product_kernel, search_grid(size_, rows), kSearchThreads, launch);
      transform(lags_, size_, rows, CUFFT_INVERSE);
      lane_.launch("power_kernel", power_kernel, search_grid(cells_, rows), kSearchThreads, launch);
    }
    lane_.deliver(power_.data(), {std::as_writable_bytes(power).data(), power.size_bytes()});
  }

  // The plans that were used last are kept, in that order.
  void transform(const CudaBuffer& values, int size, int rows, int direction) {
    const auto kept =
        std::ranges::find_if(plans_, [&](const CufftPlan& plan) { return plan.has_shape(size, rows); });
    if (kept != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, kept);
    } else {
      if (plans_.size() == kMostPlans) {
        lane_.wait();
        plans_.pop_back();
      }
      plans_.emplace_front(size, rows);
    }
    plans_.front().transform(values.data<float>(), direction, lane_.stream());
  }

  int cells_ = 0;
  int size_ = 0;
  int blocks_ = 0;
  CudaBuffer staging_;
  CudaBuffer spectra_;
  CudaBuffer codes_;
  CudaBuffer lags_;
  CudaBuffer power_;
  std::list<CufftPlan> plans_;
  CudaLane lane_;
};

class CudaSearcher final : public Searcher {
 public:
  explicit CudaSearcher(int gpu)
      : gpu_(gpu), search_(on_gpu(gpu, [&] { return std::make_unique<GpuSearch>(gpu); })) {}
  ~CudaSearcher() override {
    try {
      on_gpu(gpu_, [&] { search_.reset(); });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed GPU needs no tidying
    }
  }

  void load(std::span<const std::complex<float>> samples, int cells, Blocks blocks) override {
    on_gpu(gpu_, [&] { search_->load(samples, cells, blocks); });
  }
  void search(std::span<const std::complex<float>> codes, SearchBins bins, std::span<float> power) override {
    on_gpu(gpu_, [&] { search_->search(codes, bins, power); });
  }

 private:
  int gpu_;
  std::unique_ptr<GpuSearch> search_;
};

}  // namespace

std::optional<std::string> why_no_cufft() { return cufft().why_not; }

std::unique_ptr<Searcher> make_cuda_searcher(int gpu) {
  if (cufft().why_not) throw GpuError(*cufft().why_not);
  return std::make_unique<CudaSearcher>(gpu);
}

}  // namespace navforge::kernels
