#pragma once

#include "navforge/engine/jobs/score/score.hpp"

namespace navforge::report {

struct Options : score::Options {
  std::filesystem::path output_folder;  // empty: the run's
  bool force = false;
};

struct Outcome {
  std::string summary;  // a few lines
  std::string unmet;    // a line for each requirement that fails
};

/// Writes report.html and report.json. Bad input changes neither file.
Outcome write_report(const Options& options);

}  // namespace navforge::report
