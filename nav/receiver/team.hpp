#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace navforge::receiver {

/// Threads for rounds of tasks that last only tens of microseconds, which is less than it takes to wake one.
/// They spin briefly between rounds and then sleep. No round waits for a thread that has taken no task.
class Team {
 public:
  /// `member` is below size(), and is 0 on the caller's thread.
  using Task = std::function<void(size_t index, size_t member)>;

  /// The caller counts as one.
  explicit Team(size_t size);
  ~Team();
  Team(const Team&) = delete;

  size_t size() const { return helpers_.size() + 1; }
  /// The caller does `own` before it joins in. Once all have ended, it throws the error of `own`, or else
  /// that of the lowest task.
  void run(size_t count, const Task& task, const std::function<void()>& own = {});

 private:
  void work(size_t member);

  std::mutex mutex_;
  const Task* task_ = nullptr;
  size_t next_ = 0;
  size_t end_ = 0;
  std::vector<std::exception_ptr> errors_;  // for each task
  std::atomic<uint32_t> round_ = 0;
  std::atomic<uint32_t> unfinished_ = 0;
  std::atomic<bool> ending_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace navforge::receiver
