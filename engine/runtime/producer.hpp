#pragma once

#include "navforge/engine/runtime/gpu_queue.hpp"
#include "navforge/engine/runtime/ring_sizes.hpp"
#include "navforge/engine/sim/channels/plan/channel_planner.hpp"
#include "navforge/engine/sim/sensors/sensor.hpp"
#include "navforge/engine/streams/stream.hpp"
#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::runtime {

/// What a thread keeps from one block of samples to the next.
struct Workbench {
  std::unique_ptr<kernels::Synthesizer> synthesizer;
  kernels::Plan plan;
};

/// Cuts one stream into blocks, and makes them. The scheduler's lock guards every call but `make`.
class Producer {
 public:
  using Planners = std::vector<std::unique_ptr<sim::ChannelPlanner>>;  // one for each channel
  struct Block {
    int64_t number;
    int64_t first;  // record
    int64_t count;
    int64_t end;  // the record at which the stream ends, which may be within the block
    Planners planners;
  };

  /// The channels share a rate and a format. They, the stage, the options and `gpus` outlive it. `gpus` is
  /// null on the CPU. `on_room` is as for a Ring.
  Producer(const std::string& name, const sim::Stage& stage, std::vector<const sim::Channel*> channels,
           RingSize size, const RunOptions& options, GpuQueue* gpus, std::function<void()> on_room);
  Producer(const std::string& name, std::unique_ptr<streams::RecordSource> source, kernels::Place place,
           const RunOptions& options, std::function<void()> on_room);

  streams::Stream& stream() { return stream_; }
  bool is_sensor() const { return source_ != nullptr; }
  /// Of the next block's first record; none at the end.
  std::optional<int64_t> next_ns() const;
  /// Whether the next block has its motion settled, room in the ring, and a source that is free.
  bool is_ready(Reach reach) const;
  /// The stream ends there, if that is earlier than it would.
  void end_at(int64_t t_ns);
  /// The stream ends now if its last reader has left.
  void end_if_deserted();

  Block begin(Reach reach);
  /// A GPU commits the block later.
  void make(Block& block, Workbench& bench);
  void end(Block block);

 private:
  int64_t settled_count(Reach reach) const;
  std::shared_lock<std::shared_mutex> hold_motion() const;
  void plan(Block& block, size_t row, kernels::Plan& out) const;

  const RunOptions& options_;
  const sim::Stage* stage_ = nullptr;
  std::vector<const sim::Channel*> channels_;
  GpuQueue* gpus_ = nullptr;
  std::function<void()> on_room_;
  std::unique_ptr<streams::RecordSource> source_;
  std::vector<Planners> idle_planners_;
  int64_t grain_ = 1;  // blocks start and end on multiples of this
  RingSize size_;
  streams::Stream stream_;
  int64_t next_;
  int64_t end_;
  int64_t blocks_begun_ = 0;
  int in_progress_ = 0;
};

}  // namespace navforge::runtime
