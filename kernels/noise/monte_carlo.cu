#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <deque>

#include "navforge/kernels/core/cuda_lane.hpp"
#include "navforge/kernels/noise/monte_carlo.hpp"
#include "navforge/kernels/noise/noise_tiles.hpp"

namespace navforge::kernels {
namespace {

// The most memory for the noise of the seeds that are made together, and for their errors.
constexpr int64_t kMostNoiseBytes = int64_t{512} << 20;
constexpr int64_t kMostErrorBytes = int64_t{128} << 20;

/// A thread for each seed, sample and column, unless each sample needs the one before.
template <class Columns>
struct ColumnThreads {
  Columns columns;
  NoisePiece first_piece;
  int64_t noise_per_seed;
  int64_t errors_per_seed;

  NAVFORGE_HD int64_t per_seed() const {
    return Columns::kColumns * (columns.carries ? 1 : first_piece.samples);
  }

  NAVFORGE_HD void operator()(int64_t thread) const {
    const int64_t row = thread / per_seed();
    const int64_t sample = thread % per_seed() / Columns::kColumns;
    NoisePiece piece = first_piece;
    piece.seed += row;
    piece.noise += row * noise_per_seed;
    piece.out += row * errors_per_seed;
    columns.column(piece, static_cast<int>(thread % Columns::kColumns), sample,
                   columns.carries ? piece.samples : sample + 1);
  }
};

template <class Columns>
class GpuErrors {
 public:
  GpuErrors(int gpu, const ErrorModel& model, const Columns& columns, const NoiseSlice& slice)
      : gpu_(gpu),
        model_(model),
        slice_(slice),
        columns_(columns),
        noise_({Place::kGpu, gpu}),
        errors_({Place::kGpu, gpu}),
        lane_(gpu) {
    processes_ = upload(std::span<const NoiseProcess>(model.processes));
    columns_.for_each_table([&](auto& table) { table = upload(table); });
  }

  void fill(const Destination& to, int64_t first_row, int64_t end_row) {
    const int64_t row_bytes = slice_.samples * Columns::kColumns * kValueBytes;
    const int64_t noise_bytes =
        noise_per_seed(std::min(kPieceSamples, slice_.samples + model_.history)) * kValueBytes;
    const bool is_direct = to.place.kind == Place::kGpu;
    int64_t most_rows = kMostNoiseBytes / std::max<int64_t>(1, noise_bytes);
    if (!is_direct) most_rows = std::min(most_rows, kMostErrorBytes / row_bytes);
    most_rows = std::clamp<int64_t>(most_rows, 1, end_row - first_row);
    noise_.reserve(most_rows * noise_bytes);
    if (!is_direct) errors_.reserve(most_rows * row_bytes);
    lane_.reclaim(to);
    for (int64_t row = first_row; row < end_row; row += most_rows) {
      const int64_t rows = std::min(most_rows, end_row - row);
      const Destination part = {to.bytes + row * row_bytes, static_cast<size_t>(rows * row_bytes), 0,
                                to.place};
      make(row, rows, reinterpret_cast<double*>(is_direct ? part.bytes : errors_.data()));
      if (!is_direct) lane_.deliver(errors_.data(), part);
    }
    lane_.wait();
  }

 private:
  static constexpr int64_t kValueBytes = sizeof(double);

  int64_t noise_per_seed(int64_t samples) const { return std::ssize(processes_) * samples; }

  template <class T>
  std::span<const T> upload(std::span<const T> table) {
    Upload& one = uploads_.emplace_back(gpu_);
    one.restart({table.size_bytes()});
    const T* const device = one.add(table).device;
    lane_.send(one);
    return {device, table.size()};
  }

  template <class Thread>
  void run(int64_t count, const Thread& thread) {
    try {
      thrust::for_each_n(thrust::cuda::par_nosync.on(lane_.stream()), thrust::counting_iterator<int64_t>(0),
                         count, thread);
    } catch (const thrust::system_error& error) {
      throw GpuError(std::string("CUDA: thrust::for_each_n failed: ") + error.what());
    }
  }

  void make(int64_t first_row, int64_t rows, double* out) {
    for_each_piece(model_, slice_, [&](NoisePiece piece, int64_t samples_before) {
      const NoiseTiles tiles = {processes_.data(),
                                std::ssize(processes_),
                                {slice_.first - model_.history + piece.first, piece.samples,
                                 slice_.first_realisation + first_row, rows},
                                noise_.data<double>()};
      run(tiles.threads(), tiles);
      piece.seed = first_row;
      piece.noise = tiles.out;
      piece.out = out + samples_before * Columns::kColumns;
      const ColumnThreads<Columns> threads = {columns_, piece, noise_per_seed(piece.samples),
                                              slice_.samples * Columns::kColumns};
      run(rows * threads.per_seed(), threads);
    });
  }

  int gpu_;
  const ErrorModel& model_;
  const NoiseSlice& slice_;
  // These two view the GPU's memory.
  Columns columns_;
  std::span<const NoiseProcess> processes_;
  std::deque<Upload> uploads_;
  CudaBuffer noise_;
  CudaBuffer errors_;
  CudaLane lane_;
};

}  // namespace

void fill_errors_cuda(int gpu, const ErrorModel& model, const NoiseSlice& slice, const Destination& to,
                      int64_t first_row, int64_t end_row) {
  on_gpu(gpu, [&] {
    std::visit(
        [&](const auto& columns) { GpuErrors(gpu, model, columns, slice).fill(to, first_row, end_row); },
        model.columns);
  });
}

}  // namespace navforge::kernels
