#include <unistd.h>

#include <csignal>
#include <cstring>

#include "commands.hpp"
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/jobs/selftest/selftest.hpp"
#include "navforge/kernels/core/gpu.hpp"
#include "navforge/tools/bench/bench.hpp"
#include "navforge/tools/gps_sdr_sim/command.hpp"
#include "progress.hpp"
#include "signals.hpp"

namespace navforge::cli {
namespace {

constexpr int kJobFailed = 1;
constexpr int kBadInput = 2;

void add_bench_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("bench", "Measure throughput and memory");
  auto& arguments = runs_with(command, bench::run);
  command.add_flag("--json", arguments.json, "Print JSON");
  command.add_flag("--gpu", arguments.gpu,
                   "Run only the GPU's cases, with a sweep of batch sizes and threads");
  command.add_option("--only", arguments.only,
                     "Run only the cases whose names hold this text, and those they are compared with");
  command.add_option("--repeats", arguments.repeats, "Runs of each case; the fastest counts")
      ->check(CLI::Range(1, 100))
      ->capture_default_str();
  command.add_option("--scale", arguments.scale, "Multiply each case's duration by this")
      ->check(CLI::Range(0.001, 100.0))
      ->capture_default_str();
  command.add_option("--map", arguments.map,
                     "A ROS map for the planning cases (default: a made-up warehouse)");
  auto* peer = command
                   .add_option("--gps-sdr-sim", arguments.gps_sdr_sim,
                               "The gps-sdr-sim program, to time in turn with navforge")
                   ->check(CLI::ExistingFile);
  auto* ephemeris =
      command.add_option("--ephemeris", arguments.ephemeris, "The brdc0010.22n that comes with gps-sdr-sim")
          ->check(CLI::ExistingFile);
  peer->needs(ephemeris);
  ephemeris->needs(peer);
}

void print_gpus() {
  const kernels::GpuStatus& status = kernels::gpu_status();
  if (status.gpus.empty()) fmt::print("GPU: none, as {}\n", status.why_none);
  for (size_t i = 0; i < status.gpus.size(); ++i) fmt::print("GPU {}: {}\n", i, status.gpus[i]);
}

int print_selftest() {
  bool all_same = true;
  selftest::check_backends([&](const selftest::Result& result) {
    const char* const passed = result.not_run.empty() ? "ok: same bytes as the reference" : "incomplete";
    fmt::print("{:16} {}\n", result.backend, result.failures.empty() ? passed : "FAILED");
    for (const std::string& failure : result.failures) fmt::print("  {}\n", failure);
    for (const std::string& skipped : result.not_run) fmt::print("  not run: {}\n", skipped);
    std::fflush(stdout);
    all_same = all_same && result.failures.empty();
  });
  print_gpus();
  return all_same ? 0 : kJobFailed;
}

// Campaigns are written in Python. A build in a checkout has their launcher beside the program.
[[noreturn]] void become_campaign(char** arguments) {
  const std::filesystem::path launcher =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("navforge-campaign");
  execv(launcher.c_str(), arguments);
  throw InputError("campaign comes with the Python package; install that with pip, and use its navforge");
}

int dispatch(int argc, char** argv) {
  // Its flags are getopt's, which CLI11 reads differently.
  if (argc > 1 && std::strcmp(argv[1], "gps-sdr-sim") == 0) {
    gps_sdr_sim::run_command(argc - 1, argv + 1, available_cores(), progress_line(false));
    return 0;
  }
  CLI::App app("Simulates what a ground vehicle senses, from one JSON scenario.", "navforge");
  app.formatter(help_formatter());
  app.set_version_flag("--version", "navforge " NAVFORGE_VERSION);
  app.require_subcommand(0, 1);
  RunArguments& run_arguments = add_run_command(app);
  add_check_command(app);
  add_bench_command(app);
  add_receive_command(app);
  add_report_command(app);
  add_fuse_command(app);
  add_map_command(app);
  add_drive_command(app);
  add_plan_command(app);
  app.add_subcommand("campaign", "Many runs, or slices of one, on Dask");
  add_ros_commands(app, run_arguments);
  app.add_subcommand("gps-sdr-sim", "Take that program's flags, and write its samples");
  add_examples_command(app);
  add_schema_command(app);
  app.add_subcommand("selftest", "Compare every backend on this machine with the reference");
  app.add_subcommand("gpus", "List the GPUs that navforge can use, or say why there is none")
      ->callback(print_gpus);
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& ended) {
    return ended.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  if (app.got_subcommand("selftest")) return print_selftest();
  if (!app.get_subcommands().empty()) return 0;  // it ran as it was parsed
  std::fputs(app.help().c_str(), stderr);
  return kBadInput;
}

}  // namespace
}  // namespace navforge::cli

int main(int argc, char** argv) {
  using namespace navforge;
  // A closed pipe or a file size limit then fails the write, which names the cause.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (argc > 1 && std::strcmp(argv[1], "campaign") == 0) cli::become_campaign(argv + 1);
    cli::end_on_signals();
    const int status = cli::dispatch(argc, argv);
    if (std::fflush(stdout) != 0) throw JobError("cannot write standard output: {}", std::strerror(errno));
    return status;
  } catch (const std::bad_alloc&) {
    std::fputs("navforge: error: out of memory\n", stderr);
    return cli::kJobFailed;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "navforge: error: %s\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? cli::kBadInput : cli::kJobFailed;
  }
}
