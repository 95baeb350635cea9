#pragma once

#include "navforge/engine/runtime/horizon.hpp"
#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"
#include "navforge/kernels/core/backend.hpp"

namespace navforge::runtime {

enum class Pace {
  kBatch,     // as fast as the readers take the blocks
  kRealTime,  // a block is made no sooner than its first record is due
  kLockstep,  // only in `Simulation::advance_to`, on the caller's thread
};

/// None of these changes a sample or a record.
struct RunOptions {
  kernels::Backend backend;
  int threads = 1;
  int64_t from_ns = 0;
  std::optional<int64_t> to_ns;  // none: the scenario's end
  int block_segments = 0;        // of IF in a block; 0 suits the backend
  Pace pace = Pace::kBatch;
  /// The IF stays in the memory of the backend's GPUs, which take the blocks in turn.
  bool samples_on_gpu = false;
  /// For motion that arrives as the run goes on, and so sets its pace and its end. It outlives the
  /// simulation.
  Horizon* horizon = nullptr;
  /// With false, only the streams that are asked for are made.
  bool all_streams = true;
  /// Simulations of one scenario may share their tables.
  std::shared_ptr<sim::WaveformBank> bank = std::make_shared<sim::WaveformBank>();
};

}  // namespace navforge::runtime
