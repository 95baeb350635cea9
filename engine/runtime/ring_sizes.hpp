#pragma once

#include "navforge/engine/runtime/run_options.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::runtime {

/// The memory that a sensor's ring takes, unless its records are very large.
inline constexpr size_t kSensorRingBytes = size_t{1} << 20;

struct RingSize {
  int64_t block_records;
  size_t slots;
};

/// For a ring of `rows` such channels. `channel_count` is that of the whole run, whose channels share a
/// budget.
RingSize ring_size(const sim::Channel& channel, size_t rows, size_t channel_count, const RunOptions& options);
RingSize ring_size(const streams::RecordSource& source, const RunOptions& options);

/// Whether its records are wanted as soon as they are due.
bool is_live(const RunOptions& options);

}  // namespace navforge::runtime
