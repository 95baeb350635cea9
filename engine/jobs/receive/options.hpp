#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace navforge::reception {

/// The flags of `navforge receive`, which docs/receiver.md describes. Job checks them.
struct Options {
  std::vector<std::string> inputs;
  std::optional<std::string> folder;  // none: no file is written
  std::vector<std::string> settings;
  std::vector<std::string> channels;

  // For files. They replace what the metadata says.
  std::optional<std::string> format;
  std::optional<double> sample_rate_hz;
  std::optional<double> lo_hz;
  std::optional<double> bandwidth_hz;
  std::optional<std::string> start;
  std::vector<std::array<double, 3>> antennas_m;
  bool invert_spectrum = false;

  std::vector<std::string> signals;
  std::vector<std::string> satellites;
  std::vector<std::string> ephemerides;
  std::optional<double> rate_hz;
  std::optional<double> max_doppler_hz;
  std::optional<double> pll_hz;
  std::optional<double> dll_hz;
  std::optional<double> elevation_mask_deg;
  std::string troposphere = "auto";
  bool no_ionosphere = false;
  bool no_nulling = false;
  bool vector = false;
  std::string imu;  // a scenario's, or a log
  bool no_imu = false;
  std::string filter;
  std::optional<int> threads;
  std::string backend = "auto";
  bool force = false;
};

}  // namespace navforge::reception
