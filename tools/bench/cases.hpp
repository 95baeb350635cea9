#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "navforge/tools/bench/bench.hpp"

namespace navforge::bench {

/// Named results. Of those that end in "_ms", the least over the rounds counts.
using BenchFigures = std::vector<std::pair<std::string, double>>;

/// A command to time as a whole process, or else `work` to time within this one.
struct BenchCase {
  std::string name;
  std::vector<std::string> command;
  double samples = 0;    // channel-samples, IMU samples or poses
  std::string baseline;  // the case that its speed is compared with, if any
  std::function<void()> work;
  std::function<BenchFigures()> figures;  // instead of either, for a case that times its own steps
  std::filesystem::path litter;           // removed after the command, off the clock
};

inline std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

/// Writes the cases' scenarios into `folder`.
std::vector<BenchCase> bench_cases(const Options& options, const std::filesystem::path& folder);

std::vector<BenchCase> sample_cases(const Options& options, const std::filesystem::path& folder);
/// None without a GPU.
std::vector<BenchCase> gpu_cases(const Options& options);
std::vector<BenchCase> mapping_cases(double scale, const std::filesystem::path& folder);
std::vector<BenchCase> scene_cases(double scale, const std::filesystem::path& folder);
std::vector<BenchCase> planning_cases(const Options& options, const std::filesystem::path& folder);

/// The server and the vehicle as two programs, on a scenario's mission.
BenchFigures time_link(const std::filesystem::path& scenario, double duration_s);

inline constexpr const char* kPeerCase = "gps-sdr-sim";
inline constexpr int kBenchSatellites = 12;

}  // namespace navforge::bench
