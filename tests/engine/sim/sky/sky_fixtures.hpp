#pragma once

#include <gmock/gmock.h>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/sky/load_sky.hpp"
#include "navforge/tests/support/files.hpp"
#include "navforge/tests/support/scenario_text.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace sim;

inline const Systems kAllSystems = {System::kGps, System::kGalileo, System::kBeidou, System::kGlonass,
                                    System::kQzss};

inline GpsTime gps_time(std::string_view text) {
  return gps_time_from_gps_calendar(parse_calendar(text).value());
}

/// `keys` is the inside of the "sky" object.
inline LoadedSky load_sky(std::string_view keys, const std::filesystem::path& folder = ".",
                          std::optional<GpsTime> start = {}, int64_t duration_s = 60) {
  const ScenarioText scenario(fmt::format(R"({{"sky": {{{}}}}})", keys), folder);
  return sim::load_sky(scenario.config, scenario.root, start, duration_s * kNsPerSecond);
}

inline LoadedSky load_public_sky(std::string_view name, std::optional<GpsTime> start = {},
                                 int64_t duration_s = 60) {
  return load_sky(fmt::format(R"("ephemeris": "{}")", name), data_path("nav"), start, duration_s);
}

/// The same for a scenario that observes these signals.
inline LoadedSky load_sky_for(std::span<const Signal> signals, std::string_view keys,
                              const std::filesystem::path& folder, std::optional<GpsTime> start = {},
                              int64_t duration_s = 60) {
  std::string names;
  for (const Signal& signal : signals)
    names += fmt::format(R"({}"{}")", names.empty() ? "" : ", ", signal.name);
  const ScenarioText scenario(
      fmt::format(R"({{"observables": {{"signals": [{}]}}, "sky": {{{}}}}})", names, keys), folder);
  return sim::load_sky(scenario.config, scenario.root, start, duration_s * kNsPerSecond);
}

inline const Signal& signal_named(std::string_view name) {
  return *std::ranges::find(signal_table(), name, &Signal::name);
}

inline const Signal& first_signal_of(System system) {
  return *std::ranges::find(signal_table(), system, &Signal::system);
}

inline LoadedSky load_public_sky(System system, std::string_view name, std::optional<GpsTime> start = {},
                                 int64_t duration_s = 60) {
  return load_sky_for({&first_signal_of(system), 1}, fmt::format(R"("ephemeris": "{}")", name),
                      data_path("nav"), start, duration_s);
}

/// What `action` writes on standard error.
inline std::string warnings_of(const std::function<void()>& action) {
  ::testing::internal::CaptureStderr();
  const std::string error = input_error_of(action);
  EXPECT_EQ(error, "");
  return ::testing::internal::GetCapturedStderr();
}

}  // namespace navforge::testing
