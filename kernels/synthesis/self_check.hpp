#pragma once

#include <optional>

#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::kernels {

/// The first byte in which two synthesizers differ for a plan drawn from `seed`, with any codes, rates,
/// phases, symbols and amplitudes, an empty segment, and sums that saturate.
std::optional<size_t> difference_on_random_plan(Synthesizer& a, Synthesizer& b, SampleFormat format,
                                                bool noise, uint64_t seed);

}  // namespace navforge::kernels
