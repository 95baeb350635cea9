#include "navforge/kernels/noise/monte_carlo.hpp"

#include <future>

namespace navforge::kernels {
namespace {

void fill_rows_on_host(Backend backend, const ErrorModel& model, const NoiseSlice& slice, double* out,
                       int64_t first_row, int64_t end_row) {
  std::vector<double> noise(model.processes.size() * kPieceSamples);
  for_each_piece(model, slice, [&](NoisePiece piece, int64_t samples_before) {
    piece.noise = noise.data();
    for (piece.seed = first_row; piece.seed < end_row; ++piece.seed) {
      const NoiseSlice one = {slice.first - model.history + piece.first, piece.samples,
                              slice.first_realisation + piece.seed};
      for (size_t i = 0; i < model.processes.size(); ++i)
        fill_noise(backend, model.processes[i], one,
                   std::span(noise).subspan(i * piece.samples, piece.samples));
      piece.out = out + (piece.seed * slice.samples + samples_before) * model.column_count();
      std::visit(
          [&](const auto& columns) {
            for (int column = 0; column < columns.kColumns; ++column)
              columns.column(piece, column, 0, piece.samples);
          },
          model.columns);
    }
  });
}

}  // namespace

void fill_errors(Backend backend, int threads, const ErrorModel& model, const NoiseSlice& slice,
                 const Destination& to, const Interrupt& interrupt) {
  if (slice.samples == 0) return;
  const bool stays_on_gpu = to.place.kind == Place::kGpu;
  const int workers = !backend.is_cuda() ? threads : stays_on_gpu ? 1 : backend.gpu_count;
  // A round is long enough to hide its start, and short enough to be interrupted.
  const int64_t round_samples = backend.is_cuda() ? int64_t{1} << 27 : int64_t{1} << 21;
  const int64_t rows =
      std::clamp<int64_t>(round_samples / slice.samples, 1, (slice.realisations + workers - 1) / workers);
  for (int64_t next_row = 0; next_row < slice.realisations;) {
    std::vector<std::future<void>> parts;
    for (int worker = 0; worker < workers && next_row < slice.realisations; ++worker, next_row += rows) {
      parts.push_back(std::async(std::launch::async, [&, worker, first_row = next_row] {
        const int64_t end_row = std::min(first_row + rows, slice.realisations);
        if (backend.is_cuda()) {
          fill_errors_cuda(stays_on_gpu ? to.place.gpu : backend.first_gpu + worker, model, slice, to,
                           first_row, end_row);
        } else {
          fill_rows_on_host(backend, model, slice, reinterpret_cast<double*>(to.bytes), first_row, end_row);
        }
      }));
    }
    for (std::future<void>& part : parts) part.get();
    if (interrupt) interrupt();
  }
}

}  // namespace navforge::kernels
