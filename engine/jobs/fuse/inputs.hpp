#pragma once

#include "navforge/engine/jobs/fuse/options.hpp"
#include "navforge/engine/jobs/fuse/settings.hpp"
#include "navforge/engine/measurements/log_files.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/nav/fusion/estimate.hpp"

namespace navforge::fuse {

/// The sensors, opened.
struct Inputs {
  Settings settings;
  std::optional<Geodetic> origin;
  std::string gnss_name;                     // for messages
  std::vector<std::filesystem::path> files;  // that are read

  // Each part below reads from those before it. The first two are set only for a scenario.
  std::shared_ptr<const sim::Scenario> scenario;
  std::unique_ptr<runtime::Simulation> simulation;
  std::shared_ptr<measurements::Source> source;
  streams::Reader<fusion::ImuSample> imu;
  streams::Reader<fusion::WheelSpeed> speeds;
  streams::Reader<measurements::ReceivedFix> fixes;  // only one of these two has values
  streams::Reader<fusion::RangeEpoch> ranges;
};

/// From a run's folder, a scenario, a bag or logs. Throws InputError.
Inputs open_inputs(const Options& options);
/// From a scenario that is already loaded, which `options.input` only names in messages.
Inputs open_inputs(std::shared_ptr<const sim::Scenario> scenario, const Options& options);

/// For deep coupling, whose GNSS is the receiver: the IMU of `scenario`, or of the run's folder
/// `options.input`, or else the log `options.imu`. With none, the result has no source.
Inputs open_imu_alone(std::shared_ptr<const sim::Scenario> scenario, const Options& options,
                      const measurements::LogContext& context);

struct Outcome {
  std::optional<fusion::Estimate> last;
  std::optional<int64_t> aligned_ns;
  int64_t too_late = 0;  // measurements that were dropped
};

/// Gives each measurement to the filter when it arrives, and reports `rate_hz` estimates a second. Call once.
/// Throws JobError if there is none.
Outcome run_filter(Inputs& inputs, const Options& options,
                   const std::function<void(const fusion::Estimate&)>& report);

}  // namespace navforge::fuse
