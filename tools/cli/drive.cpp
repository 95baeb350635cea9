#include <thread>

#include "commands.hpp"
#include "keyboard.hpp"
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/jobs/drive/closed_loop.hpp"
#include "navforge/engine/jobs/run/run_job.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "progress.hpp"

namespace navforge::cli {
namespace {

struct DriveArguments {
  ScenarioArguments scenario;
  std::string folder;
  std::string backend = "auto";
  int threads = 0;  // all cores
  bool keyboard = false;
  bool discard = false;
  bool realtime = false;
  bool force = false;
  bool quiet = false;
};

void print_jobs(const drive::DriveLog& log, size_t& printed) {
  for (; printed < log.jobs.size(); ++printed) {
    const drive::DriveLog::Job& job = log.jobs[printed];
    fmt::print(stderr, "\r{:7.2f} s  [{:.2f}, {:.2f}, {:.0f}]: {}, {:.3f} m and {:.1f} deg away\n",
               seconds_from_ns(job.end_ns), job.goal.x_m, job.goal.y_m, job.goal.yaw_rad / kRadPerDeg,
               job.outcome.phrase, job.error_m(), job.error_deg());
  }
}

void print_state(const drive::DriveLog::Step& step) {
  fmt::print(stderr, "\r{:7.1f} s  [{:.2f}, {:.2f}, {:.0f}]  {:.2f} m/s  steering {:.0f} deg  {:16}",
             seconds_from_ns(step.t_ns), step.truth.x_m, step.truth.y_m, step.truth.yaw_rad / kRadPerDeg,
             step.speed_mps, step.steering_rad / kRadPerDeg, stack::name_of(step.activity));
}

// With a keyboard the drive outlasts its mission, until the driver ends it.
void drive_mission(const DriveArguments& arguments, sim::Scenario& scenario, drive::ClosedLoop& loop,
                   const drive::DriveLog& log) {
  std::optional<Keyboard> keyboard;
  if (arguments.keyboard) {
    keyboard.emplace(scenario.stage.vehicle, scenario.mission->max_speed_mps);
    if (!arguments.quiet) fmt::print(stderr, "{}", Keyboard::kHelp);
  }
  const auto started = std::chrono::steady_clock::now();
  size_t printed = 0;
  do {
    if (keyboard || arguments.realtime)
      std::this_thread::sleep_until(started + std::chrono::nanoseconds(loop.time_ns()));
    const std::optional<Command> by_hand = keyboard ? keyboard->poll(loop.time_ns()) : std::nullopt;
    loop.step(by_hand, keyboard && keyboard->is_guarded());
    if (arguments.quiet) continue;
    print_jobs(log, printed);
    if (keyboard && log.steps.size() % 10 == 0) print_state(log.steps.back());
  } while (keyboard ? !loop.must_end() && !(keyboard->quits() && scenario.car->state().forward_mps == 0)
                    : !loop.is_over());
  if (keyboard && !arguments.quiet) fmt::print(stderr, "\n");
  loop.finish();
}

void print_drive_summary(const sim::Scenario& scenario, const drive::DriveLog& log, double elapsed_s) {
  const double driven_s = seconds_from_ns(scenario.stage.duration_ns);
  fmt::print(stderr, "Drove {:g} s in {:.2f} s: {:.1f}x real time", driven_s, elapsed_s,
             driven_s / elapsed_s);
  if (const std::optional<double> rms_m = log.localization_rms_m())
    fmt::print(stderr, "; the pose was off by {:.3f} m RMS", *rms_m);
  fmt::print(stderr, "\n");
}

void drive(const DriveArguments& arguments) {
  if (arguments.folder.empty() && !arguments.discard) throw InputError("drive needs -o DIR or --discard");
  const runtime::RunOptions options = {
      .backend = runtime::choose_backend(arguments.backend),
      .threads = arguments.threads > 0 ? arguments.threads : available_cores()};
  sim::Scenario scenario =
      sim::load_scenario(arguments.scenario.file, arguments.scenario.settings_with_map());

  const Stopwatch stopwatch;
  drive::DriveLog log;
  drive::ClosedLoop loop(scenario, log);
  run::Outputs outputs = {arguments.discard ? "" : arguments.folder, arguments.force,
                          drive::drive_files(scenario, log)};
  // A folder that cannot be written should not cost a drive by hand.
  std::unique_ptr<runtime::OutputFolder> output = run::claim_folder(scenario, outputs);
  drive_mission(arguments, scenario, loop, log);
  if (!arguments.quiet) print_drive_summary(scenario, log, stopwatch.elapsed_s());

  if (output) {
    outputs.progress = progress_line(arguments.quiet);
    const std::vector<runtime::FileSize> files =
        run::run_scenario(scenario, options, outputs, std::move(output)).files;
    outputs.progress = nullptr;
    if (!arguments.quiet) print_files(arguments.folder, files);
  }
  if (!log.failure.empty()) throw JobError("{}", log.failure);
}

}  // namespace

void add_drive_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("drive", "Let the navigation stack drive the simulated car");
  auto& arguments = runs_with(command, drive);
  add_scenario_options(command, arguments.scenario);
  add_value(command, "-o,--output", arguments.folder, "DIR",
            "The folder to write. It is required, unless --discard is given");
  add_value(command, "--map", arguments.scenario.map, "MAP.yaml",
            "The map to navigate on, in place of the mission's");
  command.add_flag("--keyboard", arguments.keyboard, "Drive by hand, in real time, until you press Q");
  command.add_flag("--realtime", arguments.realtime, "Keep pace with the clock");
  command.add_flag("--discard", arguments.discard, "Drive, and write nothing");
  command.add_option("--backend", arguments.backend, "Where to compute, as for navforge run")
      ->capture_default_str();
  command
      .add_option("--threads", arguments.threads,
                  "The threads that make the sensors' files after the drive (default: one for each core)")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--force", arguments.force, "Replace an earlier run in the folder");
  command.add_flag("-q,--quiet", arguments.quiet,
                   "Print no progress or summary; warnings and errors still show");
}

}  // namespace navforge::cli
