#pragma once

#include <fmt/ranges.h>
#include <thread>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/runtime/memory_needs.hpp"
#include "navforge/engine/runtime/run_options.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/engine/streams/stream.hpp"

namespace navforge::runtime {

class GpuQueue;
class Producer;
struct Workbench;

/// The one scheduler. It runs a scenario's channels and sensors into typed and named rings.
///
/// Workers take the earliest block that is ready, of any stream, and never wait for one ring while another
/// has work. So readers may follow several rings in any order. Ask for streams and attach readers first; then
/// call `run`, or `start` and `wait`, or in lockstep `advance_to`. Destroying it stops it.
class Simulation {
 public:
  /// Is called a few times a second, with the share that is done. It stops the run by throwing.
  using Progress = std::function<void(double)>;

  /// The scenario outlives it. Throws InputError if the slice is not within the scenario, and JobError if the
  /// run cannot fit in memory.
  Simulation(const sim::Scenario& scenario, RunOptions options);
  ~Simulation();

  const sim::Scenario& scenario() const { return scenario_; }
  /// With the defaults filled in. The backend is settled once a channel has been asked for.
  const RunOptions& options() const { return options_; }

  // These throw InputError for a name that the scenario lacks.
  streams::Stream& channel(std::string_view name);
  /// Several channels of one rate and format, in one ring.
  streams::Stream& array(const std::vector<std::string>& channel_names);
  streams::Stream& sensor(std::string_view name);
  /// For a reader that needs a stream of its own. Readers that give the same name share it.
  streams::Stream& sensor(const sim::Sensor& sensor);

  /// Feeds the sink on a thread of its own.
  void attach(streams::Stream& stream, std::shared_ptr<streams::RecordSink> sink);
  /// Runs a task that reads rings on a thread of its own, and destroys it when it ends.
  void attach(std::function<void()> reader);

  void start();
  /// Until every stream and every task has ended. Rethrows the first failure, after stopping the rest.
  void wait(const Progress& progress = {});
  void run(const Progress& progress = {}) {
    start();
    wait(progress);
  }
  /// Runs `read` on this thread while the streams are made, and then stops them. Rethrows the first failure.
  void run_for(const std::function<void()>& read);
  /// The motion is settled up to and including `t_ns`. Makes all that is due, as far as the rings have room.
  void advance_to(int64_t t_ns);

  /// Wakes every reader, for good. `wait` then throws `failure`, unless there was an earlier one.
  void stop(const std::exception_ptr& failure = std::make_exception_ptr(JobError("the run was stopped")));

 private:
  enum class Duty { kAllStreams, kSensorsOnly };

  Producer* find(std::string_view name, bool is_channel);
  void settle_backend();
  void admit(std::span<const sim::Channel> channels);
  void await_gpus(std::unique_lock<std::mutex>& lock);
  std::function<void()> waker();
  void launch(std::function<void()> task);
  void follow_horizon();
  void wake_a_worker();
  void work(Duty duty);
  Producer* earliest_ready(Duty duty);
  void make_block(Producer& producer, Workbench& bench, std::unique_lock<std::mutex>& lock);
  std::optional<int64_t> earliest_unmade_ns() const;

  const sim::Scenario& scenario_;
  RunOptions options_;
  std::vector<sim::Channel> channels_;  // that are made
  std::chrono::steady_clock::time_point started_;

  std::mutex mutex_;  // for the rest
  std::condition_variable work_changed_;
  std::condition_variable thread_ended_;
  std::vector<std::unique_ptr<Producer>> producers_;
  std::unique_ptr<GpuQueue> gpus_;  // null on the CPU
  std::unique_ptr<Workbench> lockstep_bench_;
  std::vector<std::function<void()>> readers_;
  Reach reach_;
  int running_threads_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

/// The channel or the sensor of that name. Throws InputError, which lists the `what` that there are.
template <class Named>
const Named& named(const std::vector<Named>& all, std::string_view name, std::string_view what) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return *found;
  throw InputError("\"{}\" is not one of the {}: {}{}", excerpt(name), what,
                   fmt::join(sim::names_of(all), " "), all.empty() ? "there are none" : "");
}

/// Throws InputError if the options' slice cannot be made.
int64_t slice_end_ns(const sim::Scenario& scenario, const RunOptions& options);

/// What a run of these channels would take of memory, beyond what the process has now.
MemoryNeeds memory_needs(const sim::Scenario& scenario, const RunOptions& options,
                         std::span<const sim::Channel> channels);

}  // namespace navforge::runtime
