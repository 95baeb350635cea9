#include "navforge/engine/runtime/gpu_queue.hpp"

#include "navforge/engine/runtime/choose_backend.hpp"

namespace navforge::runtime {

GpuQueue::GpuQueue(kernels::Backend backend, std::function<void(std::exception_ptr)> on_failure)
    : backend_(backend), on_failure_(std::move(on_failure)), waiting_(backend.gpu_count) {
  for (int lane = 0; lane < kLanes * backend.gpu_count; ++lane) {
    lanes_.emplace_back(
        [this, gpu = backend.first_gpu + lane / kLanes](const std::stop_token& stop) { serve(gpu, stop); });
  }
}

GpuQueue::~GpuQueue() {
  for (std::jthread& lane : lanes_) lane.request_stop();
}

kernels::Plan GpuQueue::spare_plan() {
  const std::scoped_lock lock(mutex_);
  if (spare_plans_.empty()) return {};
  kernels::Plan plan = std::move(spare_plans_.back());
  spare_plans_.pop_back();
  return plan;
}

void GpuQueue::submit(int gpu, Batch batch) {
  const std::scoped_lock lock(mutex_);
  Waiting& waiting = waiting_[gpu - backend_.first_gpu];
  waiting.batches.push_back(std::move(batch));
  ++unfinished_;
  waiting.added.notify_one();
}

void GpuQueue::drain() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return unfinished_ == 0; });
}

void GpuQueue::make(const Part& part, int gpu, std::unique_ptr<kernels::Synthesizer>& synthesizer) {
  try {
    if (!synthesizer) synthesizer = kernels::make_cuda_synthesizer(gpu);
    synthesizer->deliver(part.front_end, part.plan, part.to);
  } catch (const kernels::GpuError& error) {
    synthesizer.reset();  // which waits for what it had submitted
    if (!backend_.is_auto) throw;
    give_up_on_gpu(error);
    has_fallen_back_ = true;
    synthesizer = kernels::make_synthesizer(backend_.on_host());
    synthesizer->deliver(part.front_end, part.plan, part.to);
  }
}

void GpuQueue::serve(int gpu, const std::stop_token& stop) {
  Waiting& waiting = waiting_[gpu - backend_.first_gpu];
  std::unique_ptr<kernels::Synthesizer> synthesizer;
  std::unique_lock lock(mutex_);
  while (waiting.added.wait(lock, stop, [&] { return !waiting.batches.empty(); }) && !stop.stop_requested()) {
    Batch batch = std::move(waiting.batches.front());
    waiting.batches.pop_front();
    lock.unlock();
    try {
      if (!has_failed_) {
        for (const Part& part : batch.parts) make(part, gpu, synthesizer);
        batch.on_done();
      }
    } catch (...) {
      synthesizer.reset();
      has_failed_ = true;
      on_failure_(std::current_exception());
    }
    // Only now may a table go whose satellite has set.
    for (Part& part : batch.parts) part.plan.restart(0);
    lock.lock();
    for (Part& part : batch.parts) spare_plans_.push_back(std::move(part.plan));
    if (--unfinished_ == 0) finished_.notify_all();
  }
}

}  // namespace navforge::runtime
