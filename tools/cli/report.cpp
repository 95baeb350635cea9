#include "navforge/tools/report/report.hpp"
#include "commands.hpp"
#include "navforge/engine/core/base/errors.hpp"

namespace navforge::cli {
namespace {

struct ReportArguments {
  report::Options options;
  std::vector<std::string> results;
  // Each holds nothing, one value for all results, or one for each.
  std::vector<std::string> frames;
  std::vector<std::string> formats;
  std::vector<double> time_offsets_s;
  std::vector<double> geoid_separations_m;
  bool align = false;
  bool fit = false;
  bool fit_scale = false;
  bool quiet = false;
};

void make_report(const ReportArguments& arguments) {
  report::Options options = arguments.options;
  const size_t count = arguments.results.size();
  for (size_t i = 0; i < count; ++i) {
    const auto take = [&](std::string_view flag, const auto& values, auto& setting) {
      if (values.size() > 1 && values.size() != count) {
        throw InputError("{} is given {} times for {} result(s); give it once, or once for each", flag,
                         values.size(), count);
      }
      if (!values.empty()) setting = values[values.size() == 1 ? 0 : i];
    };
    score::ResultFile result = {.path = arguments.results[i],
                                .align = arguments.align,
                                .fit = arguments.fit,
                                .fit_scale = arguments.fit_scale};
    take("--frame", arguments.frames, result.frame);
    take("--format", arguments.formats, result.format);
    take("--time-offset", arguments.time_offsets_s, result.time_offset_s);
    take("--geoid-separation", arguments.geoid_separations_m, result.geoid_separation_m);
    options.results.push_back(std::move(result));
  }
  constexpr int kRequirementsUnmet = 3;
  const auto [summary, unmet] = report::write_report(options);
  fmt::print(stderr, "{}{}", arguments.quiet ? "" : summary, unmet);
  if (!unmet.empty()) throw CLI::RuntimeError(kRequirementsUnmet);
}

}  // namespace

void add_report_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("report", "Score estimates against the truth, and draw the run");
  auto& arguments = runs_with(command, make_report);
  report::Options& options = arguments.options;
  add_value(command, "RUN_DIR", options.folder, "DIR", "The folder that a run wrote")->required();
  add_value(command, "-o,--output", options.output_folder, "DIR", "The folder to write (default: RUN_DIR)");
  add_value(command, "--from", options.from_s, "SECONDS", "Score only from this time on");
  add_value(command, "--to", options.to_s, "SECONDS", "Score only before this time");
  add_value(
      command, "--receiver-antenna", options.receiver_antenna, "NAME",
      "The antenna of fixes.csv and of --observations (default: the one that the receiver listened to)");
  add_value(command, "--observations", options.observations, "FILE",
            "A receiver's RINEX 3 or 4 observations, to score against satellites.csv; may be repeated");
  command.add_flag("--force", options.force, "Replace an earlier report");
  command.add_flag("-q,--quiet", arguments.quiet, "Print no summary; warnings and errors still show");

  CLI::App& own = *command.add_option_group("Your own results",
                                            "Give each setting once for all results, or once for each.");
  CLI::Option* result = add_value(own, "--result", arguments.results, "FILE",
                                  "A file, not a pipe, of CSV, NMEA, RTKLIB .pos, TUM or any other "
                                  "trajectory format with times; may be repeated");
  add_value(own, "--frame", arguments.frames, "NAME",
            "What the result follows: body, lidar, camera, or the name of an antenna, an IMU or a camera "
            "(default: an antenna "
            "for NMEA, .pos, GPX, KML, a fixes.csv and the run's gps.csv; otherwise body)")
      ->needs(result);
  add_value(own, "--format", arguments.formats, "NAME",
            "The result's format, such as csv, nmea, pos or tum (default: from the file)")
      ->needs(result);
  add_value(own, "--time-offset", arguments.time_offsets_s, "SECONDS",
            "Add this to the result's times (default: 0)")
      ->needs(result);
  add_value(own, "--geoid-separation", arguments.geoid_separations_m, "METRES",
            "Add this to heights above sea level, where the file states no separation (default: that of the "
            "scenario's gps, or EGM96)")
      ->needs(result);
  own.add_flag("--align", arguments.align,
               "Move each result rigidly so that its first scored pose is the truth's, as for odometry. A "
               "result with no heading is only shifted")
      ->needs(result);
  own.add_flag("--fit", arguments.fit, "Move each result rigidly for the least squared error of position")
      ->needs(result);
  own.add_flag("--fit-scale", arguments.fit_scale, "The same, and scale it too, as for a single camera")
      ->needs(result);
}

}  // namespace navforge::cli
