#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/sim/channels/plan/channel_planner.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/kernels/core/backend.hpp"
#include "navforge/tools/bench/cases.hpp"
#include "navforge/tools/bench/child_process.hpp"

namespace navforge::bench {
namespace {

using Json = nlohmann::ordered_json;

// With its own brdc0010.22n, gps-sdr-sim has these twelve in view here for longer than its 300 s limit.
// The nominal constellation has its own twelve, five hours later.
Json twelve_satellites(const Options& options) {
  Json scenario = Json::parse(R"({
    "version": 1, "start_gps_time": "2022-01-01T04:00:24",
    "origin": {"lat_deg": 39.96, "lon_deg": 116.31, "height_m": 50},
    "trajectory": {"speed_mps": 15, "segments": [{"duration_s": 20, "turn_deg": 90}]},
    "sky": {"elevation_mask_deg": 0, "cn0_dbhz": 45,
            "satellites": ["G01", "G03", "G10", "G12", "G21", "G22", "G23", "G25", "G26", "G29", "G31", "G32"]}})");
  if (options.ephemeris.empty()) {
    scenario["start_gps_time"] = "2022-01-01T09:00:24";
    scenario["sky"]["satellites"] = {"G01", "G04", "G06", "G08", "G12", "G14",
                                     "G20", "G21", "G22", "G27", "G29", "G31"};
  } else {
    scenario["sky"]["ephemeris"] = std::filesystem::absolute(options.ephemeris).string();
  }
  return scenario;
}

// From far above the pole the Earth hides no satellite, however many are listed and however long the run.
Json with_all_in_view(Json scenario) {
  scenario["origin"] = {{"lat_deg", 89}, {"lon_deg", 0}, {"height_m", 9e7}};
  scenario["sky"]["elevation_mask_deg"] = -90;
  return scenario;
}

struct Workload {
  std::string file;
  double samples;
};

Workload write_workload(const std::filesystem::path& file, Json scenario, double duration_s, int antennas,
                        double rate_hz, bool noise) {
  scenario["duration_s"] = duration_s;
  for (int i = 0; i < antennas; ++i) {
    const std::string name = fmt::format("a{}", i);
    scenario["antennas"].push_back({{"name", name}, {"position_m", {i / 2, i % 2, 1.2}}});
    scenario["channels"].push_back({{"antenna", name}, {"sample_rate_hz", rate_hz}, {"noise", noise}});
  }
  write_file(file, scenario.dump());
  return {file, duration_s * antennas * rate_hz};
}

// The fastest stream of bytes into a pipe and into memory, each beside a plain copy of as many.
void add_outputs(const Workload& workload, std::vector<BenchCase>& cases) {
  const std::string bytes = fmt::format("{:.0f}", 2 * workload.samples);
  const std::string copy = "dd if=/dev/zero bs=512K iflag=count_bytes status=none count=$2";
  const std::string run = R"("$0" run "$1" --quiet --backend cpu --threads 1)";
  const std::string drain = " | dd of=/dev/null bs=512K status=none";
  const std::filesystem::path tmpfs = fmt::format("/dev/shm/navforge-bench-{}", getpid());
  const auto add = [&](const std::string& name, const std::string& script, const std::string& baseline) {
    cases.push_back({.name = name,
                     .command = {"/bin/sh", "-c", script, this_program(), workload.file, bytes, tmpfs},
                     .samples = workload.samples,
                     .baseline = baseline,
                     .litter = tmpfs});
  };
  add("copy/pipe", copy + drain, "1x2.6");
  add("1x2.6/pipe", run + " --stdout ch0" + drain, "1x2.6");
  std::error_code absent;
  const uintmax_t free_bytes = space(tmpfs.parent_path(), absent).available;
  if (absent || static_cast<double>(free_bytes) < 4 * workload.samples) return;
  add("copy/tmpfs", copy + " of=$3 conv=excl", "1x2.6");
  add("1x2.6/tmpfs", run + " -o $3", "1x2.6");
}

// What the host must do to feed a GPU.
void plan_only(const std::string& file) {
  constexpr int64_t kSegments = 128;
  const sim::Scenario scenario = sim::load_scenario(file);
  sim::WaveformBank bank;
  kernels::Plan plan;
  for (const sim::Channel& channel : scenario.channels) {
    sim::ChannelPlanner planner(scenario.stage, channel, bank);
    const double samples = seconds_from_ns(scenario.stage.duration_ns) * channel.sample_rate_hz;
    for (int64_t first = 0; static_cast<double>(first * kernels::kSegmentSamples) < samples;
         first += kSegments)
      planner.plan(first, kSegments, plan);
  }
}

Workload with_satellites(const std::filesystem::path& folder, int count, double duration_s) {
  Json scenario = with_all_in_view(twelve_satellites({}));
  Json& satellites = scenario["sky"]["satellites"] = Json::array();
  for (int prn = 1; prn <= count; ++prn) satellites.push_back(fmt::format("G{:02}", prn));
  Workload workload =
      write_workload(folder / fmt::format("{}.json", count), scenario, duration_s, 1, 2.6e6, false);
  workload.samples *= count;
  return workload;
}

std::vector<BenchCase> if_cases(const Options& options, const std::filesystem::path& folder) {
  const Json scenario = twelve_satellites(options);
  const double single_s = std::clamp(std::round(120 * options.scale), 1.0, 300.0);
  const Workload clean = write_workload(folder / "clean.json", scenario, single_s, 1, 2.6e6, false);
  const Workload noisy = write_workload(folder / "noisy.json", scenario, single_s, 1, 2.6e6, true);
  const Workload array =
      write_workload(folder / "array.json", scenario, 15 * options.scale, 4, 16.368e6, true);
  const Workload longer =
      write_workload(folder / "long.json", scenario, 150 * options.scale, 4, 16.368e6, true);

  std::vector<BenchCase> cases;
  std::string peer;
  if (!options.gps_sdr_sim.empty()) {
    peer = kPeerCase;
    // It leaves out its first 0.1 s.
    cases.push_back(
        {peer,
         {options.gps_sdr_sim, "-e", options.ephemeris, "-l", "39.96,116.31,50", "-t", "2022/01/01,04:00:24",
          "-d", fmt::format("{}", single_s), "-s", "2600000", "-b", "8", "-o", "/dev/null"},
         (single_s - 0.1) * 2.6e6});
  }
  const auto add = [&](const std::string& name, const Workload& workload, const std::string& backend,
                       int threads, const std::string& baseline) {
    cases.push_back({name,
                     {this_program(), "run", workload.file, "--discard", "--quiet", "--backend", backend,
                      "--threads", std::to_string(threads)},
                     workload.samples,
                     baseline});
  };
  add("1x2.6", clean, "cpu", 1, peer);
  add("1x2.6/10x-longer",
      write_workload(folder / "clean-long.json", with_all_in_view(scenario), 10 * single_s, 1, 2.6e6, false),
      "cpu", 1, "1x2.6");
  add("1x2.6/first-sample", write_workload(folder / "first.json", scenario, 0.02, 1, 2.6e6, true), "cpu", 1,
      "");
  add_outputs(clean, cases);
  add("3-satellites", with_satellites(folder, 3, single_s), "cpu", 1, "");
  add("30-satellites", with_satellites(folder, 30, single_s), "cpu", 1, "3-satellites");
  add("1x2.6+noise", noisy, "cpu", 1, peer);
  add("1x2.6+noise/2threads", noisy, "cpu", 2, "1x2.6+noise");
  const std::string four = "4x16.368+noise";
  add(four, array, "cpu", 1, peer);
  add(four + "/2threads", array, "cpu", 2, four);
  cases.push_back({.name = four + "/planning", .samples = longer.samples, .baseline = four, .work = [=] {
                     plan_only(longer.file);
                   }});
  const std::vector<std::string> targets = kernels::simd_target_names();
  for (size_t i = 1; i < targets.size(); ++i)
    add("1x2.6+noise/" + targets[i], noisy, "cpu:" + targets[i], 1, "1x2.6+noise");
  return cases;
}

// As many signals, in as wide a channel, as SignalSim's example of the upper L band. Its samples are counted
// once for each signal; the data and pilot of E1 are one.
std::vector<BenchCase> wide_cases(double scale, const std::filesystem::path& folder) {
  constexpr double kRateHz = 46e6;
  Json scenario = with_all_in_view(twelve_satellites({}));
  Json& satellites = scenario["sky"]["satellites"];
  for (const auto& [letter, count] : {std::pair('E', 12), {'C', 14}, {'R', 8}}) {
    for (int prn = 1; prn <= count; ++prn) satellites.push_back(fmt::format("{}{:02}", letter, prn));
  }
  const double samples = 10 * scale * kRateHz * static_cast<double>(satellites.size());
  scenario["duration_s"] = 10 * scale;
  scenario["channels"].push_back({{"signals", {"gps_l1ca", "galileo_e1", "beidou_b1i", "glonass_g1"}},
                                  {"sample_rate_hz", kRateHz},
                                  {"lo_hz", 1582.95e6}});
  write_file(folder / "wide.json", scenario.dump());
  return {{"46-signals-at-46",
           {this_program(), "run", folder / "wide.json", "--discard", "--quiet", "--backend", "cpu",
            "--threads", "1"},
           samples}};
}

// Ten seconds of an example, on two threads.
BenchCase example_case(const std::string& name, double scale, const std::filesystem::path& folder) {
  measure_process({this_program(), "examples", folder / "examples"});
  const std::filesystem::path file = folder / "examples" / (name + ".json");
  const double duration_s = 10 * std::min(scale, 1.0);
  double samples = 0;
  for (const sim::Channel& channel : sim::load_scenario(file).channels)
    samples += duration_s * channel.sample_rate_hz;
  return {name,
          {this_program(), "run", file, "--to", fmt::format("{}", duration_s), "--discard", "--quiet",
           "--backend", "cpu", "--threads", "2"},
          samples};
}

// A cold start on a file: the search for all 32 satellites and the writing of results are counted.
BenchCase receiver_case(double scale, const std::filesystem::path& folder) {
  const Workload workload = write_workload(folder / "receive.json", twelve_satellites({}),
                                           std::clamp(60 * scale, 1.0, 120.0), 1, 4e6, true);
  measure_process({this_program(), "run", workload.file, "-o", folder / "samples", "--quiet"});
  return {"receive-12-at-4",
          {this_program(), "receive", folder / "samples", "-o", folder / "fixes", "--force", "--quiet",
           "--backend", "cpu"},
          workload.samples};
}

}  // namespace

std::vector<BenchCase> sample_cases(const Options& options, const std::filesystem::path& folder) {
  std::vector<BenchCase> cases = if_cases(options, folder);
  std::ranges::move(wide_cases(options.scale, folder), std::back_inserter(cases));
  cases.push_back(example_case("whole_sky", options.scale, folder));
  cases.push_back(receiver_case(options.scale, folder));
  return cases;
}

}  // namespace navforge::bench
