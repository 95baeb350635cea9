#include "navforge/engine/jobs/score/run.hpp"

#include <fmt/format.h>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"

namespace navforge::score {

void Warnings::add(std::string text) {
  warn(text);
  texts.push_back(std::move(text));
}

Run::Run(std::filesystem::path run_folder)
    : runtime::RunFolder(std::move(run_folder)),
      config(scenario(runtime::ImuMounts::kNotNeeded)),
      origin(config.origin.value_or().place),
      map(origin),
      leaps(config.sky.settings.extra_leap_second) {
  file("truth.csv");
}

bool Run::holds(const std::string& file_name) const {
  const auto [entry, is_new] = held_.emplace(file_name, false);
  if (!is_new) return entry->second;
  if (!is_regular_file(folder / file_name) || (!files.empty() && record_of(file_name) == nullptr))
    return false;
  try {
    // Samples are only surveyed, which any part of them serves.
    if (!file_name.ends_with(".sigmf-data") && !file_name.ends_with(".bin")) file(file_name);
    entry->second = true;
  } catch (const InputError& error) {
    warn(fmt::format("{} is skipped: {}", file_name, error.what()));
  }
  return entry->second;
}

bool Run::expect(const std::string& file_name, Warnings& warnings) const {
  if (!holds(file_name)) warnings.add(file_name + " is missing or damaged, so it is not shown");
  return holds(file_name);
}

// Where no mission drives the car, an IMU may have the name.
bool Run::is_drive() const {
  return std::ranges::count(imus(), "drive", &sim::ImuConfig::name) == 0 && holds("drive.csv");
}

// Only an IMU or a camera on one needs the IMUs' mounts, which may take a Kalibr file.
sim::SensorFrame Run::frame_of(const std::string& name) const {
  const std::vector<std::string> names = frame_names(config);
  if (std::ranges::count(names, name) == 0)
    throw InputError("the run has no frame \"{}\"; it has {}", excerpt(name), fmt::join(names, ", "));
  const bool needs_imus = name != "body" && name != "camera" &&
                          std::ranges::count(config.antennas, name, &sim::Antenna::name) == 0;
  return sensor_frame(needs_imus ? scenario() : config, name).value();
}

}  // namespace navforge::score
