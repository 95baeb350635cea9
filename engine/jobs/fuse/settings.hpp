#pragma once

#include "navforge/engine/measurements/source.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/nav/fusion/config.hpp"

namespace navforge::fuse {

/// All that is known of the sensors. The defaults suit a real car with cheap ones.
struct Settings {
  Settings();

  /// `filter`, with the IMU's model made from `imu`.
  fusion::Config config() const;
  measurements::FixAssumptions fix_assumptions() const { return {gnss, fix_delay_s, filter.longest_delay_s}; }

  sim::ImuConfig imu;
  fusion::Config filter;
  measurements::GnssNoise gnss;
  double fix_delay_s = 0;  // by which the fixes' time stamps are late
};

/// Only the sizes of the errors are taken over: a known bias becomes a standard deviation.
fusion::ImuModel imu_model_of(const sim::ImuConfig& imu);

// Each sets what a scenario's keys say of a sensor.
void adopt_vehicle(const sim::ScenarioConfig& scenario, Settings& settings);
void adopt_fixes(const sim::GpsConfig& gps, const sim::TrueSkyConfig& sky, Settings& settings);
void adopt_receiver_fixes(const sim::TrueSkyConfig& sky, Settings& settings);
void adopt_observables(const sim::ScenarioConfig& scenario, Settings& settings);

/// Applies the JSON file, if one is named, and then each "/json/pointer=VALUE".
void apply_filter_keys(const std::string& file, std::span<const std::string> changes, Settings& settings);

}  // namespace navforge::fuse
