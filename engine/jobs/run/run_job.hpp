#pragma once

#include "navforge/engine/jobs/live/live_scenario.hpp"
#include "navforge/engine/runtime/folder/run_folder.hpp"

namespace navforge::run {

/// Where a run goes. With none of them, everything is made and discarded.
struct Outputs {
  std::filesystem::path folder;
  bool force = false;
  std::vector<runtime::ExtraFile> extra_files;  // besides the streams' and the bag
  std::optional<std::string> stdout_channel;    // or a file that can be piped
  std::function<void(runtime::Simulation&)> attach_publisher;
  runtime::Simulation::Progress progress;
};

struct Result {
  std::vector<runtime::FileSize> files;
  int64_t duration_ns = 0;
  int64_t sample_count = 0;  // of all channels together
  kernels::Backend backend;
};

/// Claims the folder, if there is one. Throws InputError, and then touches nothing.
std::unique_ptr<runtime::OutputFolder> claim_folder(const sim::Scenario& scenario, const Outputs& outputs);

/// `claimed` is for a caller that had to claim the folder earlier.
Result run_scenario(const sim::Scenario& scenario, runtime::RunOptions options, const Outputs& outputs,
                    std::unique_ptr<runtime::OutputFolder> claimed = nullptr);

/// The same in real time, on poses as they arrive, until they end.
Result run_on_poses(config::Document document, const live::PoseInput& poses, runtime::RunOptions options,
                    const Outputs& outputs);

}  // namespace navforge::run
