#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/temp_folder.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/stopwatch.hpp"
#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/core/gpu.hpp"
#include "navforge/tools/bench/cases.hpp"
#include "navforge/tools/bench/child_process.hpp"

namespace navforge::bench {
namespace {

using Report = nlohmann::ordered_json;

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

// gps-sdr-sim lists each satellite on a line that starts with its two-digit PRN.
void check_peer_satellites(const std::string& output) {
  std::istringstream lines(output);
  int count = 0;
  for (std::string line; std::getline(lines, line);)
    count += line.size() > 2 && line[2] == ' ' && parse_number(line.substr(0, 2)) ? 1 : 0;
  if (count != kBenchSatellites) {
    throw InputError("gps-sdr-sim saw {} satellites, not {}; --ephemeris must be its brdc0010.22n", count,
                     kBenchSatellites);
  }
}

ProcessCost cost_of(const BenchCase& bench_case) {
  const std::shared_ptr<void> sweeper(nullptr, [&](void*) {
    std::error_code ignored;
    if (!bench_case.litter.empty()) remove_all(bench_case.litter, ignored);
  });
  if (!bench_case.work) return measure_process(bench_case.command);
  const Stopwatch stopwatch;
  bench_case.work();
  return {stopwatch.elapsed_s()};
}

void add_figures(Report& result, const BenchFigures& figures) {
  if (result.is_null()) result = Report::object();
  for (const auto& [name, value] : figures)
    result[name] =
        name.ends_with("_ms") && result.contains(name) ? std::min(value, result[name].get<double>()) : value;
}

std::vector<BenchCase> chosen_cases(std::vector<BenchCase> cases, const std::string& only) {
  // A baseline stands before the cases that name it.
  std::set<std::string> wanted;
  for (size_t i = cases.size(); i-- > 0;) {
    if (cases[i].name.find(only) != std::string::npos || wanted.contains(cases[i].name))
      wanted.insert({cases[i].name, cases[i].baseline});
  }
  std::erase_if(cases, [&](const BenchCase& one) { return !wanted.contains(one.name); });
  if (cases.empty()) throw InputError("--only {} is in the name of no case", excerpt(only));
  return cases;
}

// Each round runs every case once, so that a slow spell of the machine does not fall on one case alone.
Report measure_cases(const std::vector<BenchCase>& cases, int repeats) {
  Report results = Report::object();
  for (int round = 1; round <= repeats; ++round) {
    fmt::print(stderr, "round {} of {}\n", round, repeats);
    for (const BenchCase& bench_case : cases) {
      if (bench_case.figures) {
        add_figures(results[bench_case.name]["figures"], bench_case.figures());
        continue;
      }
      const ProcessCost cost = cost_of(bench_case);
      if (bench_case.name == kPeerCase) check_peer_satellites(cost.output);
      Report& result = results.emplace(bench_case.name, Report::object()).first.value();
      const double wall_s = std::min(cost.wall_s, result.value("wall_s", cost.wall_s));
      result["wall_s"] = wall_s;
      result["samples_per_s"] = bench_case.samples / wall_s;
      if (bench_case.work) continue;
      result["peak_memory_mb"] = std::max(cost.peak_memory_mb, result.value("peak_memory_mb", 0.0));
    }
  }
  for (const BenchCase& bench_case : cases) {
    if (bench_case.baseline.empty()) continue;
    Report& result = results[bench_case.name];
    result["baseline"] = bench_case.baseline;
    result["ratio"] =
        result.value("samples_per_s", 0.0) / results[bench_case.baseline].value("samples_per_s", 0.0);
  }
  return results;
}

void print_report(const Report& report) {
  fmt::print("{}, {} cores, {}; GPU: {}\n", report.value("processor", ""), report.value("cores", 0),
             report.value("backend", ""), report.value("gpu", ""));
  fmt::print("IF cases are channels x MS/s: {} satellites, ci8, whole process, one thread unless named.\n\n",
             kBenchSatellites);
  fmt::print("{:28} {:>8} {:>11} {:>8}  {}\n", "case", "seconds", "Msamples/s", "peak MB", "speed");
  for (const auto& [name, result] : report["cases"].items()) {
    if (result.contains("figures")) {
      fmt::print("{:28}", name);
      for (const auto& [figure, value] : result["figures"].items())
        fmt::print(" {} {:.4g}", figure, value.get<double>());
      fmt::print("\n");
      continue;
    }
    const std::string ratio = result.contains("ratio") ? fmt::format("{:.2f}x {}", result.value("ratio", 0.0),
                                                                     result.value("baseline", ""))
                                                       : "";
    const std::string memory =
        result.contains("peak_memory_mb") ? fmt::format("{:.0f}", result.value("peak_memory_mb", 0.0)) : "";
    fmt::print("{:28} {:8.3f} {:11.1f} {:>8}  {}\n", name, result.value("wall_s", 0.0),
               result.value("samples_per_s", 0.0) / 1e6, memory, ratio);
  }
}

}  // namespace

void run(const Options& options) {
  const TempFolder scratch;
  const kernels::GpuStatus& gpu = kernels::gpu_status();
  if (options.gpu && gpu.gpus.empty())
    throw InputError("--gpu needs a GPU, and there is none: {}", gpu.why_none);
  const Report report = {
      {"version", NAVFORGE_VERSION},
      {"processor", processor_name()},
      {"cores", available_cores()},
      {"backend", kernels::Backend{}.name()},
      {"gpu", gpu.gpus.empty() ? "none" : gpu.gpus[0]},
      {"cases",
       measure_cases(chosen_cases(bench_cases(options, scratch.path()), options.only), options.repeats)}};
  if (options.json) {
    fmt::print("{}\n", report.dump(2));
  } else {
    print_report(report);
  }
}

}  // namespace navforge::bench
