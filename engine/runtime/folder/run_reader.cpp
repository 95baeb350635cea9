#include "navforge/engine/runtime/folder/run_reader.hpp"

#include <nlohmann/json.hpp>

#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/runtime/folder/portable_scenario.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"

namespace navforge::runtime {

RunFolder::RunFolder(std::filesystem::path run_folder) : folder(std::move(run_folder)) {
  if (!is_directory(folder))
    throw InputError("{} is not a folder; give the one that `navforge run` wrote", folder.string());
  if (!is_regular_file(folder / kManifest))
    throw InputError("{} has no {}, so it holds no finished run", folder.string(), kManifest);
  const TextFile text(folder / kManifest);
  manifest_ = config::parse_object(text.text(), text.name());
  try {
    read_manifest();
  } catch (const InputError& error) {
    throw InputError("{}: {}", text.name(), error.what());
  }
}

void RunFolder::read_manifest() {
  using config::kRequired;
  config::Document document = {manifest_};
  const config::Keys root(document);
  if (manifest_.value("format_version", config::Json()) != 1) throw root.error("format_version", "must be 1");
  results_are_noted_ = root.has("run_id");
  id = results_are_noted_ ? root.name("run_id", kRequired) : short_digest(manifest_.dump());
  version = root.text("version", kRequired);
  const std::optional<CalendarTime> calendar = parse_calendar(root.text("start_gps_time", kRequired));
  if (!calendar) throw root.error("start_gps_time", "must be a date and time");
  start = gps_time_from_gps_calendar(*calendar);
  from_s = root.number("from_s", kRequired, {0, kSecondsPerWeek});
  to_s = root.number("to_s", kRequired, {from_s, kSecondsPerWeek});
  files = read_file_records(root);
  root.object("scenario");
  manifest_ = std::move(document.json);
}

std::optional<RunFolder> RunFolder::find(const std::filesystem::path& run_folder) {
  std::error_code unreadable;
  if (!is_regular_file(run_folder / kManifest, unreadable)) return std::nullopt;
  try {
    return RunFolder(run_folder);
  } catch (const InputError&) {
    return std::nullopt;  // other programs use the name too
  }
}

sim::ScenarioConfig RunFolder::scenario(ImuMounts need) const try {
  return stored_config(manifest_, folder, need);
} catch (const InputError& error) {
  throw InputError("{}: {}", (folder / kManifest).string(), error.what());
}

const FileRecord* RunFolder::record_of(std::string_view name) const {
  const auto found = std::ranges::find(files, name, &FileRecord::name);
  return found == files.end() ? nullptr : &*found;
}

std::filesystem::path RunFolder::file(std::string_view name) const {
  const FileRecord* record = record_of(name);
  check_unchanged(folder / name, record != nullptr ? *record : FileRecord());
  return folder / name;
}

bool RunFolder::has_result(const std::string& name) const {
  const std::filesystem::path path = folder / name;
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return false;
  const std::optional<Provenance> source = provenance_of(path);
  if (source && source->is_of_run) return false;  // such as the log of an IMU that is called "fixes"
  try {
    if (results_are_noted_ && (!source || source->run_id.empty()))
      throw InputError("nothing shows that {} was made from this run", path.string());
    check_result(path);
    return true;
  } catch (const InputError& error) {
    warn(fmt::format("{} is skipped: {}", name, error.what()));
    return false;
  }
}

void RunFolder::check_result(const std::filesystem::path& path) const {
  const std::optional<Provenance> source = provenance_of(path);
  if (!source) return;
  check_unchanged(path, source->record);
  if (!is_same_run(id, source->run_id)) {
    throw InputError("{} was made from another run, {}, and {} holds {}", path.string(), source->run_id,
                     folder.string(), id);
  }
}

const sim::Antenna& antenna_of_result(const sim::ScenarioConfig& scenario,
                                      const std::filesystem::path& run_folder,
                                      const std::filesystem::path& result) {
  const std::string noted = provenance_of(result).value_or(Provenance()).antenna;
  std::error_code missing;
  const std::filesystem::path folder = absolute(result, missing).parent_path();
  for (const sim::Channel& channel : scenario.channels) {
    if (noted.empty() ? equivalent(folder, run_folder / channel.name, missing)
                      : noted == channel.antenna.name)
      return channel.antenna;
  }
  const auto named = std::ranges::find(scenario.antennas, noted, &sim::Antenna::name);
  if (named != scenario.antennas.end()) return *named;
  return scenario.channels.empty() ? scenario.antennas[0] : scenario.channels[0].antenna;
}

}  // namespace navforge::runtime
