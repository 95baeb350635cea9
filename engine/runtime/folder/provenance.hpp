#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "navforge/engine/config/keys.hpp"

namespace navforge::runtime {

/// A file as it was written: an entry of `files` in a manifest or a source note.
struct FileRecord {
  std::string name;
  uint64_t bytes = 0;
  std::optional<uint32_t> crc32;  // none for samples, which would take too long
};

/// Reads the whole file. Throws InputError.
uint32_t crc32_of_file(const std::filesystem::path& path);

/// Throws InputError if the file is missing, cut short or changed. Windows' line endings are no change.
void check_unchanged(const std::filesystem::path& path, const FileRecord& record);

nlohmann::ordered_json file_records_json(std::span<const FileRecord> records);
/// The `files` of a manifest or a source note.
std::vector<FileRecord> read_file_records(const config::Keys& holder);

// Which run a file belongs to. A run's manifest lists its own files. A command that derives files from a run
// lists them in a source note beside them, such as fused.source.json.
inline constexpr const char* kReceiverNote = "fixes.source.json";
inline constexpr const char* kFusionNote = "fused.source.json";
inline constexpr const char* kMapNote = "map.source.json";

struct Provenance {
  std::string run_id;  // empty if it was made from the user's own logs
  FileRecord record;
  bool is_of_run = false;  // the run itself wrote it
  std::string antenna;     // that a receiver listened to, if known
};

/// None for a file that no manifest or source note lists.
std::optional<Provenance> provenance_of(const std::filesystem::path& path);

/// An id may be only the first part of a run's, or empty; it then agrees with every run that starts so.
inline bool is_same_run(std::string_view one, std::string_view other) {
  return one.starts_with(other) || other.starts_with(one);
}

/// Throws InputError if one of the files is known to be cut short or changed, or two to be of different runs.
/// It passes over empty paths, pipes and the user's own files.
void check_logs_agree(std::span<const std::filesystem::path> paths);

/// The run of the first input that has one. Empty where the inputs do not tell, as with a pipe.
std::string source_run_id(std::span<const std::filesystem::path> inputs);

/// A note that lists those of `names` that are files in `folder`.
std::string source_note_text(const std::filesystem::path& folder, std::string_view source_id,
                             std::string_view antenna, std::span<const std::string> names);

}  // namespace navforge::runtime
