#include "navforge/kernels/noise/noise.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "navforge/kernels/core/first_difference.hpp"
#include "navforge/kernels/noise/bisection.hpp"
#include "navforge/kernels/noise/monte_carlo.hpp"
#include "navforge/kernels/noise/noise_simd.hpp"

namespace navforge::kernels {
namespace {

void fill_noise_reference(const NoiseProcess& process, RandomStream stream, int64_t index,
                          std::span<double> out) {
  for (double& value : out) {
    value = process.kind == NoiseProcess::Kind::kWhite ? white_sample(process, stream, index)
                                                       : noise_ends(process, stream, index, 0).left;
    ++index;
  }
}

}  // namespace

void fill_noise(Backend backend, const NoiseProcess& process, const NoiseSlice& slice,
                std::span<double> out) {
  if (slice.first < 0 || slice.samples < 0 || slice.samples > kNoiseSamples - slice.first) {
    throw std::out_of_range("noise samples are numbered from 0 to 2^40 - 1");
  }
  if (slice.samples * slice.realisations != std::ssize(out)) {
    throw std::invalid_argument("the noise buffer must hold samples times realisations values");
  }
  if (out.empty() || process.kind == NoiseProcess::Kind::kZero) {
    std::ranges::fill(out, 0.0);
    return;
  }
  if (backend.is_cuda()) {
    const ErrorModel plain = {{process}, PlainNoise{}};
    fill_errors(backend, 1, plain, slice, {std::as_writable_bytes(out).data(), out.size_bytes()});
    return;
  }
  for (int64_t row = 0; row < slice.realisations; ++row) {
    const RandomStream stream = realisation_stream(process, slice.first_realisation + row);
    const std::span<double> values = out.subspan(row * slice.samples, slice.samples);
    if (backend.kind == BackendKind::kSimd) {
      fill_noise_simd(backend.simd_target, process, stream, slice.first, values);
    } else {
      fill_noise_reference(process, stream, slice.first, values);
    }
  }
}

std::optional<size_t> first_wrong_noise(Backend backend) {
  const RandomStream stream = named_stream(1, "selftest");
  // Unaligned at both ends, and across sample 2^32.
  const NoiseSlice slice = {(int64_t{1} << 32) - 2500, 5003, 7, 3};
  std::vector<double> expected(slice.samples * slice.realisations);
  std::vector<double> actual(expected.size());
  for (const NoiseProcess& process :
       {white_noise(stream, 0.3), gauss_markov(stream, 0.3, 170, 2), random_walk(stream, 0.01, 0.3)}) {
    fill_noise({BackendKind::kReference}, process, slice, expected);
    fill_noise(backend, process, slice, actual);
    if (const std::optional<size_t> wrong = first_difference(expected, actual)) return wrong;
  }
  return std::nullopt;
}

}  // namespace navforge::kernels
