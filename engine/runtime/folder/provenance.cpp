#include "navforge/engine/runtime/folder/provenance.hpp"

#include <zlib.h>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "navforge/engine/config/document.hpp"
#include "navforge/engine/config/keys.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"

namespace navforge::runtime {
namespace {

uint32_t crc32_of_contents(const std::filesystem::path& path, bool as_unix_text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::ifstream file(path, std::ios::binary);
  std::string piece;
  uLong crc = 0;
  for (bool first = true; file; first = false) {
    piece.resize(size_t{1} << 16);
    piece.resize(file.read(piece.data(), std::ssize(piece)).gcount());
    if (as_unix_text && first && piece.starts_with(kByteOrderMark)) piece.erase(0, kByteOrderMark.size());
    if (as_unix_text) std::erase(piece, '\r');
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
  }
  if (!file.eof()) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  return static_cast<uint32_t>(crc);
}

// A damaged note vouches for nothing.
std::optional<Provenance> provenance_in_note(const std::filesystem::path& note, const std::string& name) {
  std::error_code unreadable;
  if (!is_regular_file(note, unreadable)) return std::nullopt;
  try {
    config::Document document = {config::parse_object(TextFile(note, 1).text(), note.string())};
    const config::Keys root(document);
    const auto named = [&](const char* key) {
      return root.has(key) ? root.name(key, config::kRequired) : "";
    };
    for (const FileRecord& record : read_file_records(root)) {
      if (record.name == name) return Provenance{named("run_id"), record, false, named("antenna")};
    }
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

uint32_t crc32_of_file(const std::filesystem::path& path) { return crc32_of_contents(path, false); }

void check_unchanged(const std::filesystem::path& path, const FileRecord& record) {
  if (!is_regular_file(path)) throw InputError("{} is missing", path.string());
  const uint64_t bytes = file_size(path);
  if (bytes < record.bytes) {
    throw InputError("{} is cut short or changed: it has {} of the {} bytes that were written", path.string(),
                     bytes, record.bytes);
  }
  if (record.crc32 && crc32_of_contents(path, bytes > record.bytes) != *record.crc32)
    throw InputError("{} has been changed or replaced since it was written", path.string());
}

nlohmann::ordered_json file_records_json(std::span<const FileRecord> records) {
  config::Json listed = config::Json::array();
  for (const FileRecord& record : records) {
    listed.push_back({{"name", record.name}, {"bytes", record.bytes}});
    if (record.crc32) listed.back()["crc32"] = *record.crc32;
  }
  return listed;
}

std::vector<FileRecord> read_file_records(const config::Keys& holder) {
  std::vector<FileRecord> records;
  for (const config::Keys& entry : holder.objects("files", 100'000)) {
    records.push_back({entry.text("name", config::kRequired),
                       static_cast<uint64_t>(entry.integer("bytes", config::kRequired, {0, 1e18}))});
    records.back().crc32 = entry.optional_integer("crc32", {0, UINT32_MAX});
  }
  return records;
}

std::optional<Provenance> provenance_of(const std::filesystem::path& path) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return std::nullopt;
  const std::filesystem::path folder = canonical(absolute(path).parent_path());
  const std::filesystem::path name = path.filename();
  // A bag's files lie one folder down.
  for (const auto& [top, below] :
       {std::pair(folder, name), {folder.parent_path(), folder.filename() / name}}) {
    const std::optional<RunFolder> run = RunFolder::find(top);
    if (const FileRecord* record = run ? run->record_of(below.string()) : nullptr)
      return Provenance{run->id, *record, true};
  }
  for (const char* note : {kReceiverNote, kFusionNote, kMapNote}) {
    if (std::optional<Provenance> found = provenance_in_note(folder / note, name)) return found;
  }
  return std::nullopt;
}

void check_logs_agree(std::span<const std::filesystem::path> paths) {
  std::string known_id;
  std::string known_from;
  for (const std::filesystem::path& path : paths) {
    const std::optional<Provenance> source = provenance_of(path);
    if (!source) continue;
    check_unchanged(path, source->record);
    if (!is_same_run(known_id, source->run_id))
      throw InputError("{} was made from another run than {}", path.string(), known_from);
    if (source->run_id.size() <= known_id.size()) continue;
    known_id = source->run_id;
    known_from = path.string();
  }
}

std::string source_run_id(std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (const std::optional<RunFolder> run = input.empty() ? std::nullopt : RunFolder::find(input))
      return run->id;
    if (const auto source = provenance_of(input); source && !source->run_id.empty()) return source->run_id;
  }
  return "";
}

std::string source_note_text(const std::filesystem::path& folder, std::string_view source_id,
                             std::string_view antenna, std::span<const std::string> names) {
  std::vector<FileRecord> records;
  for (const std::string& name : names) {
    const std::filesystem::path path = folder / name;
    if (is_regular_file(path)) records.push_back({name, file_size(path), crc32_of_file(path)});
  }
  config::Json json = {{"program", "navforge"},
                       {"version", NAVFORGE_VERSION},
                       {"run_id", nullptr},
                       {"files", file_records_json(records)}};
  if (!source_id.empty()) json["run_id"] = source_id;
  if (!antenna.empty()) json["antenna"] = antenna;
  return json.dump(2) + "\n";
}

}  // namespace navforge::runtime
