#pragma once

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/runtime/folder/portable_scenario.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"

namespace navforge::runtime {

/// A finished run's folder, as its manifest describes it. The scenario's input files are not needed.
class RunFolder {
 public:
  static constexpr const char* kManifest = "manifest.json";

  /// Throws InputError unless the folder holds a finished run.
  explicit RunFolder(std::filesystem::path run_folder);
  /// None where the constructor would throw.
  static std::optional<RunFolder> find(const std::filesystem::path& run_folder);

  /// The scenario's keys, with every default filled in. Throws InputError.
  sim::ScenarioConfig scenario(ImuMounts need = ImuMounts::kNeeded) const;

  /// Null if the run wrote no such file.
  const FileRecord* record_of(std::string_view name) const;
  /// The path of one of the run's files. Throws InputError if it is missing, cut short or changed.
  std::filesystem::path file(std::string_view name) const;

  /// Whether `name` is there as a whole result that a command, such as receive or fuse, made from this run.
  /// It warns of one that is cut short or of another run.
  bool has_result(const std::string& name) const;
  /// For a file that the user names. Throws InputError if it is known to be cut short or of another run.
  void check_result(const std::filesystem::path& path) const;

  std::filesystem::path folder;
  std::string id;
  std::string version;
  GpsTime start;
  double from_s = 0;
  double to_s = 0;
  std::vector<FileRecord> files;

 private:
  void read_manifest();

  config::Json manifest_;
  bool results_are_noted_ = false;  // in release 0.1.0 they were not
};

/// The antenna that a receiver's result follows: the one in its source note, or that of the channel that its
/// folder in the run is named after, or else the first channel's. It may be the base's.
const sim::Antenna& antenna_of_result(const sim::ScenarioConfig& scenario,
                                      const std::filesystem::path& run_folder,
                                      const std::filesystem::path& result);

}  // namespace navforge::runtime
