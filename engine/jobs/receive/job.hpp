#pragma once

#include "navforge/engine/jobs/receive/source.hpp"
#include "navforge/nav/receiver/receiver.hpp"

namespace navforge::reception {

/// What `navforge receive` does. A constructor checks the options and opens the inputs, or throws InputError.
class Job {
 public:
  /// Reads `options.inputs`: files or pipes of samples, or one run's folder, or one scenario's file.
  explicit Job(Options options);
  Job(Options options, sim::Scenario scenario);
  /// See memory_source().
  Job(Options options, const std::string& name, std::span<const std::byte> samples);

  kernels::Backend backend() const { return config_.backend; }
  bool has_imu() const { return config_.inertial.has_value(); }
  /// The share of the samples that lie before `t_ns`. None for a pipe.
  std::optional<double> share_before(int64_t t_ns) const;

  /// Runs the receiver to the end of the inputs, and writes `options.folder` if there is one. Call it once.
  /// `poll` is called often, even while a pipe is silent. It stops the job by throwing, and the folder then
  /// keeps the results so far.
  receiver::Summary run(receiver::Listener& listener, const std::function<void()>& poll);

 private:
  void prepare();

  Options options_;
  receiver::Config config_;
  Source source_;
};

}  // namespace navforge::reception
