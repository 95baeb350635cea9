#pragma once

#include <cmath>
#include <cstddef>

#include "navforge/kernels/core/host_device.hpp"
#include "navforge/kernels/search/searcher.hpp"

// The steps either side of the inverse FFT, for one block. Complex values are pairs of floats.
namespace navforge::kernels {

NAVFORGE_HD int block_size(Blocks blocks, int cells) {
  return blocks == Blocks::kOnePeriod ? cells : 2 * cells;
}

/// Turning the code's spectrum, rather than the samples', changes only the phase of the result.
NAVFORGE_HD int spectrum_turn(int bin, int size) { return ((-bin) % size + size) % size; }

/// The delay in a block at which a code that started at cell 0 now starts.
NAVFORGE_HD int slid_cell(SearchBins bins, int bin, int block, int cells) {
  const auto gained = static_cast<int>(rintf(bins.slide * static_cast<float>(bin * block)));
  return ((-gained) % cells + cells) % cells;
}

// A row is one bin of one code. Spectra have 2 x cells frequencies, and one period's transform takes every
// second.
struct SearchLaunch {
  SearchBins bins;
  int cells;
  int size;  // of the inverse transform
  int block;
  int first_row;
  const float* spectrum;  // of the block
  const float* codes;     // their spectra
  float* lags;            // `size` for each row from the first
  float* power;

  NAVFORGE_HD int bin_of(int row) const { return bins.first + (first_row + row) % bins.count; }
};

/// The body of the first CUDA kernel: a thread for each row and frequency.
NAVFORGE_HD void product_thread(const SearchLaunch& launch, int row, int k) {
  const int frequencies = 2 * launch.cells;
  const int bin = launch.bin_of(row);
  const int frequency = launch.size == frequencies ? k : 2 * k + (bin & 1);
  const size_t code = (launch.first_row + row) / launch.bins.count;
  const float* a = launch.spectrum + 2 * frequency;
  const float* b =
      launch.codes + 2 * (code * frequencies + (frequency + spectrum_turn(bin, frequencies)) % frequencies);
  float* out = launch.lags + 2 * (static_cast<size_t>(row) * launch.size + k);
  out[0] = a[0] * b[0] + a[1] * b[1];
  out[1] = a[1] * b[0] - a[0] * b[1];
}

/// The body of the second: a thread for each row and cell.
NAVFORGE_HD void power_thread(const SearchLaunch& launch, int row, int cell) {
  const int cells = launch.cells;
  const int lag = (cell + slid_cell(launch.bins, launch.bin_of(row), launch.block, cells)) % cells;
  const float* value = launch.lags + 2 * (static_cast<size_t>(row) * launch.size + lag);
  launch.power[static_cast<size_t>(row) * cells + cell] += value[0] * value[0] + value[1] * value[1];
}

}  // namespace navforge::kernels
