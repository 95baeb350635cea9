#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace navforge::score {

/// A user's estimate of the trajectory, and what its numbers mean.
struct ResultFile {
  std::filesystem::path path;
  std::string frame;   // empty: by the format
  std::string format;  // empty: from the extension or the content
  double time_offset_s = 0;
  std::optional<double> geoid_separation_m;
  bool align = false;      // moves the result so that its first scored pose is the truth's
  bool fit = false;        // or for the least squared error
  bool fit_scale = false;  // the same, with a scale
};

struct Options {
  std::filesystem::path folder;  // of a finished run
  std::vector<ResultFile> results;
  std::string receiver_antenna;  // empty: the one that the receiver listened to
  std::optional<double> from_s;  // the part that is scored
  std::optional<double> to_s;
  std::vector<std::filesystem::path> observations;  // RINEX files
};

/// Scores the estimates in a run's folder, and the user's results, against the run's truth. Returns the
/// content of report.json and writes no file. Throws InputError. Names in it are the files' own, so they may
/// not be UTF-8.
nlohmann::ordered_json score_run(const Options& options);

}  // namespace navforge::score
