#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <thread>

#include "navforge/kernels/synthesis/synthesizer.hpp"

namespace navforge::runtime {

/// Takes plans from the scheduler's workers, so that they go on planning while the GPUs work.
///
/// Each GPU has three lanes. A lane is a thread with a CUDA stream, which takes a batch, submits it, and
/// sleeps until it is done. One lane's copies thus overlap the others' kernels.
class GpuQueue {
 public:
  static constexpr int kLanes = 3;

  struct Part {
    kernels::FrontEnd front_end;
    kernels::Plan plan;
    kernels::Destination to;
  };
  struct Batch {
    std::vector<Part> parts;
    std::function<void()> on_done;  // called by the lane
  };

  /// If a GPU that the user did not name fails, the lanes make their batches on the CPU. After any other
  /// failure they call `on_failure`, and drop the rest.
  GpuQueue(kernels::Backend backend, std::function<void(std::exception_ptr)> on_failure);
  /// Drops the batches that have not begun, and waits for the others.
  ~GpuQueue();

  /// Its memory is that of an earlier plan.
  kernels::Plan spare_plan();
  void submit(int gpu, Batch batch);
  /// Waits until every batch is done or dropped.
  void drain();
  /// If so, the workers do better to make their own samples.
  bool has_fallen_back() const { return has_fallen_back_; }

 private:
  void serve(int gpu, const std::stop_token& stop);
  void make(const Part& part, int gpu, std::unique_ptr<kernels::Synthesizer>& synthesizer);

  const kernels::Backend backend_;
  const std::function<void(std::exception_ptr)> on_failure_;
  std::atomic<bool> has_fallen_back_ = false;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;  // for the rest
  struct Waiting {
    std::deque<Batch> batches;
    std::condition_variable_any added;
  };
  std::vector<Waiting> waiting_;  // for each GPU
  std::vector<kernels::Plan> spare_plans_;
  size_t unfinished_ = 0;
  std::condition_variable finished_;
  std::vector<std::jthread> lanes_;
};

}  // namespace navforge::runtime
