#include "navforge/nav/receiver/team.hpp"

#include <chrono>

namespace navforge::receiver {
namespace {

uint32_t await_change(const std::atomic<uint32_t>& value, uint32_t seen) {
  const auto sleep_at = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (value == seen && std::chrono::steady_clock::now() < sleep_at) std::this_thread::yield();
  value.wait(seen);
  return value;
}

std::exception_ptr error_of(const auto& call) {
  try {
    call();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

Team::Team(size_t size) {
  for (size_t member = 1; member < size; ++member) {
    helpers_.emplace_back([this, member] {
      for (uint32_t round = 0; !ending_; work(member)) round = await_change(round_, round);
    });
  }
}

Team::~Team() {
  ending_ = true;
  ++round_;
  round_.notify_all();
}

void Team::work(size_t member) {
  for (std::unique_lock lock(mutex_); next_ < end_; lock.lock()) {
    // From both ends, so that a task tends to stay with one core's cache from round to round.
    const size_t index = member % 2 == 0 ? next_++ : --end_;
    lock.unlock();
    errors_[index] = error_of([&] { (*task_)(index, member); });
    if (--unfinished_ == 0) unfinished_.notify_one();
  }
}

void Team::run(size_t count, const Task& task, const std::function<void()>& own) {
  {
    const std::scoped_lock lock(mutex_);
    task_ = &task;
    next_ = 0;
    end_ = count;
    errors_.assign(count, nullptr);
    unfinished_ = static_cast<uint32_t>(count);
  }
  if (count > 0) {
    ++round_;
    round_.notify_all();
  }
  const std::exception_ptr own_error = own ? error_of(own) : nullptr;
  work(0);
  for (uint32_t left = unfinished_; left > 0;) left = await_change(unfinished_, left);
  if (own_error) std::rethrow_exception(own_error);
  for (const std::exception_ptr& error : errors_) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace navforge::receiver
