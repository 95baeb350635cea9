#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/noise/process.hpp"

namespace navforge::kernels {

/// The same samples of several Monte Carlo realisations. Realisation r is the process under its seed plus r.
struct NoiseSlice {
  int64_t first = 0;
  int64_t samples = 0;
  int64_t first_realisation = 0;
  int64_t realisations = 1;
};

/// Fills `out[realisation * slice.samples + sample]`. A value depends only on the process, the realisation
/// and the sample's number: not on the backend or the slice. Starting anywhere costs about 40 extra draws, so
/// ask for a few hundred samples or more at a time. Thread-safe.
void fill_noise(Backend backend, const NoiseProcess& process, const NoiseSlice& slice, std::span<double> out);

/// One run, from sample `first` on.
inline void fill_noise(Backend backend, const NoiseProcess& process, int64_t first, std::span<double> out) {
  fill_noise(backend, process, NoiseSlice{first, static_cast<int64_t>(out.size())}, out);
}

/// The first value that is not the reference's, in a trial of each kind of process.
std::optional<size_t> first_wrong_noise(Backend backend);

}  // namespace navforge::kernels
