#pragma once

#include <cstdint>
#include <span>

#include "navforge/kernels/synthesis/sample_format.hpp"

// From a recording's bytes to what the correlators read.
namespace navforge::kernels {

/// Reads `count` samples at their own scale. Real ones get a Q of zero. `bytes` is aligned for its values.
void unpack_samples(SampleFormat format, const std::byte* bytes, size_t count, float* i, float* q);

/// Rounds each of `values` times `gain` to the nearest, and saturates.
void quantise_plane(std::span<const float> values, float gain, int16_t* out);

float sum_of_squares(std::span<const float> values);

}  // namespace navforge::kernels
