#pragma once

#include <algorithm>
#include <functional>
#include <variant>
#include <vector>

#include "navforge/kernels/core/memory.hpp"
#include "navforge/kernels/noise/error_models.hpp"
#include "navforge/kernels/noise/noise.hpp"

namespace navforge::kernels {

/// A sensor's errors over one NoiseSlice.
struct ErrorModel {
  std::vector<NoiseProcess> processes;
  std::variant<PlainNoise, InertialErrors, FixErrors> columns;
  /// The samples before the slice that its tables have too, back to the start of a piece.
  int64_t history = 0;
  std::shared_ptr<const void> tables;  // keeps what `columns` views

  int column_count() const {
    return std::visit([](const auto& model) { return model.kColumns; }, columns);
  }
};

/// Is called between parts of the work, on the caller's thread. It stops the work by throwing.
using Interrupt = std::function<void()>;

/// Writes `[realisation][sample][column]`, as doubles, with the same values on every backend. The CPU uses
/// `threads`. Only CUDA can write to a GPU, and it then uses that GPU alone.
void fill_errors(Backend backend, int threads, const ErrorModel& model, const NoiseSlice& slice,
                 const Destination& to, const Interrupt& interrupt = {});

/// The same on one GPU, for the realisations from `first_row` up to `end_row`.
void fill_errors_cuda(int gpu, const ErrorModel& model, const NoiseSlice& slice, const Destination& to,
                      int64_t first_row, int64_t end_row);

/// Calls `use(piece, samples_before)` for each piece, with the number of the slice's samples before it.
template <class Use>
void for_each_piece(const ErrorModel& model, const NoiseSlice& slice, const Use& use) {
  const int64_t start = slice.first - model.history;
  for (int64_t first = start, end = slice.first + slice.samples; first < end;) {
    const int64_t samples = std::min(end - first, kPieceSamples - first % kPieceSamples);
    const int64_t skipped = std::max<int64_t>(0, slice.first - first);
    use(NoisePiece{.first = first - start, .samples = samples, .skipped = skipped},
        first + skipped - slice.first);
    first += samples;
  }
}

}  // namespace navforge::kernels
