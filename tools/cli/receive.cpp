#include <map>
#include <set>

#include "commands.hpp"
#include "navforge/engine/jobs/receive/job.hpp"
#include "progress.hpp"
#include "signals.hpp"

namespace navforge::cli {
namespace {

struct ReceiveArguments {
  reception::Options options;
  bool quiet = false;
};

struct Interruption {};

// Shows the progress, and counts the results for the summary.
class ReceiverDisplay final : public receiver::Listener {
 public:
  ReceiverDisplay(const reception::Job& job, bool quiet) : job_(job), quiet_(quiet) {}

  void acquired(const receiver::Acquisition& found) override {
    found_[found.signal->name].emplace(found.satellite.prn, found.frequency_channel);
  }
  void alerted(const receiver::Alert& alert) override {
    if (!alert.evidence.empty())
      first_alerts_ns_.emplace(alert.kind == receiver::Alert::Kind::kJamming ? "Jamming" : "Spoofing",
                               alert.t_ns);
  }
  void measured(const receiver::Epoch& /*epoch*/, const std::optional<receiver::Fix>& fix) override {
    if (!fix) return;
    if (fix_count_ == 0) first_fix_ns_ = fix->t_ns;
    ++fix_count_;
    last_place_ = fix->place;
  }
  void reached(int64_t t_ns) override {
    const std::optional<double> share = job_.share_before(t_ns);
    if (share && !quiet_) progress_.show(*share);
  }

  std::string alerts() const {
    std::string text;
    for (const auto& [kind, t_ns] : first_alerts_ns_)
      text += fmt::format("{} was first flagged at {:.1f} s; see alerts.csv\n", kind, seconds_from_ns(t_ns));
    return text;
  }

  std::string summary() const {
    if (found_.empty()) return "No satellite was found\nNo fix\n";
    std::string text;
    for (const auto& [signal, satellites] : found_)
      text += fmt::format("{}{} {}", text.empty() ? "Acquired " : ", ", satellites.size(), signal);
    if (fix_count_ == 0) return text + "\nNo fix: one takes four satellites for 20 to 40 s\n";
    return text + fmt::format("\n{} fixes from {:.1f} s on, the last at {:.6f}, {:.6f}, {:.1f} m\n",
                              fix_count_, seconds_from_ns(first_fix_ns_), last_place_.lat_deg,
                              last_place_.lon_deg, last_place_.height_m);
  }

 private:
  const reception::Job& job_;
  bool quiet_;
  Progress progress_;
  std::map<std::string_view, std::set<std::pair<int, int>>> found_;  // each signal's PRNs and FDMA channels
  std::map<std::string_view, int64_t> first_alerts_ns_;
  int64_t fix_count_ = 0;
  int64_t first_fix_ns_ = 0;
  Geodetic last_place_;
};

// Returns the summary.
std::string run_receiver_job(const ReceiveArguments& arguments) {
  const Stopwatch stopwatch;
  reception::Job job(arguments.options);
  ReceiverDisplay display(job, arguments.quiet);
  const std::atomic<bool>& stop = stop_on_first_signal();
  const receiver::Summary summary = job.run(display, [&] {
    if (stop) throw Interruption();
  });
  std::string text = display.summary() + display.alerts();
  if (job.has_imu())
    text += fmt::format("Tracking was coupled with the IMU for {:.1f} s\n", summary.coupled_s);
  if (summary.nulled_s > 0) text += fmt::format("A jammer was nulled for {:.1f} s\n", summary.nulled_s);
  if (!summary.corrected_troposphere && arguments.options.troposphere == "auto")
    text += "The ranges show no troposphere, so none was corrected for\n";
  const double wall_s = stopwatch.elapsed_s();
  return text + fmt::format("Received {:g} s in {:.2f} s: {:.1f}x real time ({})\n", summary.duration_s,
                            wall_s, summary.duration_s / wall_s, job.backend().name());
}

void receive(const ReceiveArguments& arguments) {
  try {
    const std::string summary = run_receiver_job(arguments);
    if (!arguments.quiet) fmt::print(stderr, "{}", summary);
  } catch (const Interruption&) {
    fmt::print(stderr, "navforge: interrupted\n");
    end_by_signal();
  }
}

void add_recording_options(CLI::App& command, reception::Options& options) {
  CLI::App& raw = *command.add_option_group(
      "Raw files", "These flags describe a raw file or a pipe, and replace what metadata says.");
  raw.add_option("--format", options.format,
                 "The samples' format, which a raw file needs: ci8, cu8, ci16, cu16, ci32, cu32, cf32, cf64, "
                 "ci4, ci2 or ci1. Write r in place of c for real samples, and add _be for big-endian");
  add_value(raw, "--sample-rate", options.sample_rate_hz, "HZ",
            "Samples a second, from 1e6 to 500e6, which a raw file needs");
  add_value(raw, "--lo", options.lo_hz, "HZ",
            "The radio frequency that lands on 0 Hz (default: as for a scenario's channel)");
  add_value(raw, "--bandwidth", options.bandwidth_hz, "HZ",
            "The front end's bandwidth around each carrier (default: as for a scenario's channel)");
  raw.add_flag("--invert-spectrum", options.invert_spectrum,
               "The spectrum is mirrored, as when Q is negated");
  add_value(raw, "--start", options.start, "YYYY-MM-DDThh:mm:ss",
            "The GPS time of the first sample, to within 3 s (default: from the first fix)");
  add_value(raw, "--antenna", options.antennas_m, "X,Y,Z",
            "Where an input's antenna is on the body; give it once for each input")
      ->delimiter(',');
}

}  // namespace

void add_receive_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("receive", "Acquire, track and fix from IF samples");
  auto& arguments = runs_with(command, receive);
  reception::Options& options = arguments.options;
  const auto add_list = [&](const char* name, std::vector<std::string>& list, const char* help) {
    command.add_option(name, list, help)->type_name("A,B")->delimiter(',')->allow_extra_args(false);
  };
  command
      .add_option("INPUT", options.inputs,
                  "Files of samples (- is standard input), or one run's folder, or one scenario")
      ->required();
  add_value(command, "-o,--output", options.folder, "DIR",
            "The folder to write, which is made if it is missing")
      ->required();
  add_set_option(command, options.settings);
  add_list("--channels", options.channels,
           "The channels to take from a scenario, a run or a recording of several streams, in this order "
           "(default: all)");
  add_list("--signals", options.signals,
           "The signals to search for (default: the input's own, or gps_l1ca; if no input has room for that, "
           "all that fit)");
  add_list("--satellites", options.satellites,
           "The satellites to search for, such as G01,E11. Any GLONASS slot stands for all 14 frequencies "
           "(default: all)");
  add_value(command, "--ephemeris", options.ephemerides, "FILE",
            "A RINEX navigation file, which gives an earlier first fix and serves until the satellites' own "
            "is decoded; may be repeated");
  command.add_option("--rate", options.rate_hz,
                     "Fixes and observations a second, from 1 to 25 (default: 10)");
  command.add_option(
      "--threads", options.threads,
      "The threads that search and track; any number gives the same results (default: one for each core)");
  command.add_option("--max-doppler", options.max_doppler_hz,
                     "The Doppler to search, in Hz either way, up to 200,000. Each ppm of error in the front "
                     "end's clock takes 1575 Hz (default: 6000)");
  command.add_option("--pll-bandwidth", options.pll_hz,
                     "The carrier loop's one-sided bandwidth, from 2 to 50 Hz (default: 15)");
  command.add_option("--dll-bandwidth", options.dll_hz,
                     "The code loop's one-sided bandwidth, from 0.01 to 10 Hz (default: 0.25)");
  command.add_option("--elevation-mask", options.elevation_mask_deg,
                     "The elevation of the lowest satellite to use, in degrees (default: 5)");
  command
      .add_option("--troposphere", options.troposphere,
                  "Whether to correct for the troposphere. auto corrects unless the residuals show that "
                  "there is none, as from gps-sdr-sim, and then says so")
      ->check(CLI::IsMember({"auto", "on", "off"}))
      ->capture_default_str();
  command.add_flag("--no-ionosphere", options.no_ionosphere, "Do not correct for the ionosphere");
  command.add_flag("--no-nulling", options.no_nulling, "Leave a jammer in an array's samples");
  command.add_flag("--vector", options.vector,
                   "Steer weak signals by a navigation filter. With the IMU of a scenario or a run, that is "
                   "deep coupling");
  add_value(command, "--imu", options.imu, "NAME",
            "The IMU for --vector: one of the scenario's (default: the first), or for files of samples a "
            "log, as for navforge fuse");
  add_value(command, "--filter", options.filter, "FILE",
            "A JSON file of the filter's keys, as for navforge fuse");
  command.add_flag("--no-imu", options.no_imu, "With --vector, leave out the scenario's IMU");
  command.add_option("--backend", options.backend, "Where to compute, as for navforge run")
      ->capture_default_str();
  command.add_flag("--force", options.force,
                   "Replace the receiver's earlier results in the folder, and no other file");
  command.add_flag("-q,--quiet", arguments.quiet,
                   "Print no progress or summary; warnings and errors still show");
  add_recording_options(command, options);
}

}  // namespace navforge::cli
