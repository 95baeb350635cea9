#include "commands.hpp"
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/jobs/run/run_job.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "progress.hpp"
#include "signals.hpp"

namespace navforge::cli {
namespace {

int64_t flag_time_ns(const char* flag, double seconds) {
  if (!(std::abs(seconds) < 1e9))
    throw InputError("{} {} must be a number of seconds within the scenario", flag, seconds);
  return ns_from_seconds(seconds);
}

runtime::RunOptions options_of(const RunArguments& arguments) {
  runtime::RunOptions options = {
      .backend = runtime::choose_backend(arguments.backend),
      .threads = arguments.threads > 0 ? arguments.threads : available_cores(),
      .from_ns = flag_time_ns("--from", arguments.from_s),
      .block_segments = arguments.block_segments,
      .pace = arguments.realtime ? runtime::Pace::kRealTime : runtime::Pace::kBatch};
  if (arguments.to_s) options.to_ns = flag_time_ns("--to", *arguments.to_s);
  return options;
}

void print_summary(const run::Result& result, const runtime::RunOptions& options, double elapsed_s) {
  const double simulated_s = seconds_from_ns(result.duration_ns);
  const std::string sample_rate =
      result.sample_count == 0 ? ""
                               : fmt::format(", {:.0f} million channel-samples/s",
                                             static_cast<double>(result.sample_count) / elapsed_s / 1e6);
  fmt::print(stderr, "Simulated {:g} s in {:.2f} s: {:.1f}x real time{} ({}, {} thread{})\n", simulated_s,
             elapsed_s, simulated_s / elapsed_s, sample_rate, result.backend.name(), options.threads,
             options.threads == 1 ? "" : "s");
}

live::PoseInput pose_input(const RunArguments& arguments) {
  const auto announce = [quiet = arguments.quiet](const std::string& port) {
    if (!quiet) fmt::print(stderr, "Waiting for poses on {}\n", port);
  };
  // A sender on UDP never closes, so a signal is the usual end.
  return {*arguments.poses, arguments.smoothing_hz, announce, &stop_on_first_signal()};
}

void run(const RunArguments& arguments) {
  const Stopwatch stopwatch;
  const bool to_folder = !arguments.discard && !arguments.stdout_channel;
  if (to_folder && arguments.folder.empty())
    throw InputError("run needs -o DIR, --stdout CHANNEL or --discard");
  const runtime::RunOptions options = options_of(arguments);
  config::Document document = sim::load_document(arguments.scenario.file, arguments.scenario.settings);
  run::Outputs outputs = {.folder = to_folder ? arguments.folder : "",
                          .force = arguments.force,
                          .stdout_channel = arguments.stdout_channel};
  if (arguments.make_publisher) outputs.attach_publisher = arguments.make_publisher();
  if (!arguments.poses) outputs.progress = progress_line(arguments.quiet);

  const run::Result result =
      arguments.poses ? run::run_on_poses(std::move(document), pose_input(arguments), options, outputs)
                      : run::run_scenario(sim::build_scenario(std::move(document)), options, outputs);
  outputs.progress = nullptr;  // which clears its line
  if (arguments.quiet) return;
  if (to_folder) print_files(arguments.folder, result.files);
  if (arguments.poses) {
    fmt::print(stderr, "Followed the poses for {:g} s\n", seconds_from_ns(result.duration_ns));
  } else {
    print_summary(result, options, stopwatch.elapsed_s());
  }
}

}  // namespace

void print_files(const std::string& folder, const std::vector<runtime::FileSize>& files) {
  fmt::print(stderr, "Wrote {} to {}:\n", byte_count_text(runtime::total_bytes(files)), folder);
  for (const runtime::FileSize& file : files)
    fmt::print(stderr, "  {:>9}  {}\n", byte_count_text(file.bytes), file.name);
}

RunArguments& add_run_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("run", "Simulate a scenario");
  auto& arguments = runs_with(command, run);
  add_scenario_options(command, arguments.scenario);
  add_value(command, "-o,--output", arguments.folder, "DIR",
            "The folder to write, which is made if it is missing. It is required, unless --stdout or "
            "--discard takes its place");
  auto* to_pipe = add_value(command, "--stdout", arguments.stdout_channel, "CHANNEL",
                            "Write only this channel's samples, to standard output, and no files. It also "
                            "takes gps.nmea, or a base's .rtcm3 file");
  command.add_flag("--discard", arguments.discard, "Synthesise everything and write nothing")
      ->excludes(to_pipe);
  command
      .add_option("--backend", arguments.backend,
                  "Where to compute: auto, cpu, cuda, cuda:N for one GPU, cuda:all, reference, or a name "
                  "that selftest "
                  "lists, such as cpu:avx2")
      ->capture_default_str();
  command
      .add_option("--threads", arguments.threads,
                  "The threads that make samples and records, besides one that writes each file (default: "
                  "one for each core)")
      ->check(CLI::Range(1, 1024));
  command
      .add_option("--block-segments", arguments.block_segments,
                  "The size of a ring slot, in segments of 65,536 samples (default: 4, or up to 16 MiB on a "
                  "GPU, or 1 in real time)")
      ->check(CLI::Range(1, 256));
  add_value(command, "--from", arguments.from_s, "SECONDS",
            "Produce only the samples and records from this time on (default: 0)");
  add_value(command, "--to", arguments.to_s, "SECONDS",
            "Produce only the samples and records before this time (default: the run's end)");
  auto* realtime =
      command.add_flag("--realtime", arguments.realtime, "Make each block when its first sample is due");
  auto* poses = add_value(command, "--poses", arguments.poses, "-|udp:PORT",
                          "Follow CSV or NMEA poses as they arrive, on standard input or in datagrams of "
                          "whole lines sent to 127.0.0.1. Port 0 takes a free one and prints it")
                    ->needs(realtime)
                    ->excludes("--from", "--to", "--block-segments");
  command
      .add_option("--smoothing-hz", arguments.smoothing_hz,
                  "The bandwidth with which poses are followed, from 0.1 to 10. Lower it if the IMU shows "
                  "their noise or rounding (default: 3, or 1 for NMEA)")
      ->needs(poses);
  command.add_flag("--force", arguments.force, "Replace an earlier run in the folder");
  command.add_flag("-q,--quiet", arguments.quiet,
                   "Print no progress or summary; warnings and errors still show");
  return arguments;
}

}  // namespace navforge::cli
