#pragma once

#include "navforge/engine/config/document.hpp"
#include "navforge/engine/sim/scenario/requirements.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"
#include "navforge/engine/sim/sensors/sensor_list.hpp"

namespace navforge::sim {

/// A scenario's keys as a plain value. Of the files that it names, only Kalibr's have been read.
struct ScenarioConfig : StageConfig {
  SensorConfigs sensor_configs;
  Requirements requirements;

  template <class Config>
  const std::vector<Config>& sensors() const {
    return std::get<std::vector<Config>>(sensor_configs);
  }
  /// The first of that kind, or null.
  template <class Config>
  const Config* sensor() const {
    return sensors<Config>().empty() ? nullptr : sensors<Config>().data();
  }
  /// `camera`, or else the first of `cameras` before its Kalibr file is read, or else null.
  const CameraConfig* first_camera() const {
    const auto* listed = sensor<ListedCameraConfig>();
    return sensor<CameraConfig>() != nullptr || listed == nullptr ? sensor<CameraConfig>() : &listed->config;
  }
};

/// The JSON with its settings applied, each "/json/pointer=VALUE". A run's manifest stands for its scenario.
/// Paths are relative to `file`, which is otherwise only named in messages.
config::Document parse_document(std::string_view text, std::span<const std::string> settings = {},
                                const std::filesystem::path& file = "scenario");
config::Document load_document(const std::filesystem::path& file, std::span<const std::string> settings = {});

/// Checks the keys, and writes their defaults back. Throws InputError.
ScenarioConfig read_config(config::Document& document);

/// From the same code that reads the keys: docs/scenario.schema.json, and docs/reference/keys.md.
std::string scenario_schema();
std::string scenario_key_reference();

}  // namespace navforge::sim
