#include "navforge/tools/bench/cases.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/engine/sim/sensors/imu/imu_workload.hpp"

namespace navforge::bench {
namespace {

using Json = nlohmann::ordered_json;

// A noisy, winding drive at 100 Hz, as a TUM file.
void write_poses(const std::filesystem::path& file, int64_t count) {
  OutputFile out(file);
  std::mt19937 random(1);
  std::normal_distribution<double> noise_m(0, 0.01);
  double x_m = 0;
  double y_m = 0;
  std::string lines;
  for (int64_t i = 0; i < count; ++i) {
    const double t_s = static_cast<double>(i) / 100;
    const double yaw_rad = t_s / 50 + std::sin(t_s / 7);
    x_m += 0.1 * std::cos(yaw_rad);
    y_m += 0.1 * std::sin(yaw_rad);
    lines +=
        fmt::format("{:.2f} {:.4f} {:.4f} {:.4f} 0 0 {:.7f} {:.7f}\n", t_s, x_m + noise_m(random),
                    y_m + noise_m(random), noise_m(random), std::sin(yaw_rad / 2), std::cos(yaw_rad / 2));
    if (i % 1000 == 0) out.write(std::exchange(lines, ""));
  }
  out.write(lines);
  out.close();
}

std::vector<BenchCase> sensor_cases(double scale, const std::filesystem::path& folder) {
  Json drive = Json::parse(R"({"version": 1, "trajectory": {"speed_mps": 15},
    "imus": [{"rate_hz": 200, "model": "automotive", "position_m": [1, 0, 0.5]}], "gps": {}, "odometer": {}})");
  const double duration_s = 3600 * scale;
  for (int i = 0; i * 30 < duration_s; ++i) {
    drive["trajectory"]["segments"].push_back(
        {{"duration_s", 30}, {"turn_deg", i % 2 == 0 ? 90 : -80}, {"to_speed_mps", 10 + i % 3 * 5}});
  }
  drive["duration_s"] = duration_s;
  write_file(folder / "sensors.json", drive.dump());
  const auto trajectory = sim::parse_scenario(drive.dump()).stage.trajectory;

  const int64_t poses = std::llround(1e6 * std::min(scale, 2.0));
  write_poses(folder / "poses.tum", poses);
  write_file(folder / "poses.json", R"({"version": 1, "trajectory": {"file": "poses.tum"}})");

  write_poses(folder / "few.tum", poses / 10);
  write_file(folder / "few.json", R"({"version": 1, "trajectory": {"file": "few.tum"}})");

  const int64_t noisy = std::llround(2e7 * scale);
  const int64_t moving = std::llround(200 * duration_s);
  return {{.name = "imu-errors",
           .samples = static_cast<double>(noisy),
           .work = [=] { sim::run_imu_errors_workload({}, noisy); }},
          {.name = "imu-on-spline",
           .samples = static_cast<double>(moving),
           .work = [=] { sim::run_imu_workload({}, moving, trajectory); }},
          {"sensors-to-files",
           {this_program(), "run", folder / "sensors.json", "-o", folder / "out", "--force", "--quiet",
            "--backend", "cpu"},
           static_cast<double>(moving)},
          {"report-sensors",
           {this_program(), "report", folder / "out", "--force", "--quiet"},
           static_cast<double>(moving)},
          {"fuse-files",
           {this_program(), "fuse", folder / "out", "-o", folder / "fused", "--force", "--quiet"},
           static_cast<double>(moving)},
          {"fuse-rings",
           {this_program(), "fuse", folder / "sensors.json", "-o", folder / "fused", "--force", "--quiet"},
           static_cast<double>(moving)},
          {"fit-poses", {this_program(), "check", folder / "poses.json"}, static_cast<double>(poses)},
          {"fit-poses/10x-shorter",
           {this_program(), "check", folder / "few.json"},
           static_cast<double>(poses) / 10,
           "fit-poses"}};
}

}  // namespace

std::vector<BenchCase> bench_cases(const Options& options, const std::filesystem::path& folder) {
  if (options.gpu) return gpu_cases(options);
  std::vector<BenchCase> cases = sample_cases(options, folder);
  std::ranges::move(gpu_cases(options), std::back_inserter(cases));
  std::ranges::move(planning_cases(options, folder), std::back_inserter(cases));

  std::ranges::move(sensor_cases(options.scale, folder), std::back_inserter(cases));
  std::ranges::move(scene_cases(options.scale, folder), std::back_inserter(cases));
  std::ranges::move(mapping_cases(options.scale, folder), std::back_inserter(cases));
  return cases;
}

}  // namespace navforge::bench
