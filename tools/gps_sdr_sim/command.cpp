#include "navforge/tools/gps_sdr_sim/command.hpp"

#include <unistd.h>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "navforge/engine/runtime/folder/run_folder.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/tools/gps_sdr_sim/flags.hpp"

namespace navforge::gps_sdr_sim {
namespace {

namespace fs = std::filesystem;

// Our 1-bit values fill a byte from its lowest bit, which is set for -1. gps-sdr-sim's start at the highest,
// which is set for +1.
class OneBitSink final : public streams::RecordSink {
 public:
  explicit OneBitSink(OutputFile file) : file_(std::move(file)) {
    for (unsigned ours = 0; ours < theirs_.size(); ++ours) {
      unsigned theirs = 0;
      for (int bit = 0; bit < 8; ++bit) theirs = theirs << 1 | (~ours >> bit & 1);
      theirs_[ours] = static_cast<char>(theirs);
    }
  }
  void consume_bytes(std::span<const std::byte> samples) override {
    bytes_.resize(samples.size());
    std::ranges::transform(samples, bytes_.begin(),
                           [&](std::byte ours) { return theirs_[static_cast<size_t>(ours)]; });
    file_.write(bytes_);
  }
  void finish() override { file_.close(); }

 private:
  OutputFile file_;
  std::array<char, 256> theirs_;
  std::string bytes_;
};

// An existing file is replaced, since scripts count on that.
OutputFile open_output(const std::string& name, const sim::Scenario& scenario, uint64_t needed_bytes,
                       std::optional<runtime::OutputFolder>& output) {
  if (name == "-") {
    if (isatty(STDOUT_FILENO) != 0)
      throw InputError("-o - writes binary samples; send them to a pipe or a file");
    return OutputFile::standard_output();
  }
  if (fs::exists(name) && !fs::is_regular_file(name)) return OutputFile(name);  // a pipe or a device
  const fs::path path = fs::weakly_canonical(fs::absolute(name));
  if (!is_directory(path.parent_path())) throw JobError("cannot write {}: its folder does not exist", name);
  output.emplace(runtime::OutputFolder::Claim{.folder = path.parent_path(),
                                              .kind = runtime::OutputFolder::Kind::kLoneFile,
                                              .names = {path.filename().string()},
                                              .inputs = scenario.document.inputs,
                                              .force = true});
  output->make_room(needed_bytes);
  return OutputFile(output->drafts() / path.filename());
}

// gps-sdr-sim's columns: PRN, azimuth, elevation, distance and the ionosphere's delay.
void print_satellites(const sim::Stage& stage, int64_t t_ns) {
  const Eigen::Vector3d ecef_m = stage.trajectory->point_position_ecef_m(t_ns, Eigen::Vector3d::Zero());
  std::string rows = t_ns > 0 ? "\n" : "";
  for (const gnss::SatelliteId satellite : stage.sky->satellites()) {
    const gnss::Reception seen =
        gnss::receive(*stage.sky, gnss::kGpsL1Ca, satellite, stage.start + t_ns, ecef_m);
    if (!seen.visible) continue;
    rows += fmt::format("{:02} {:6.1f} {:5.1f} {:11.1f} {:5.1f}\n", satellite.prn, seen.azimuth_deg,
                        seen.elevation_deg, (seen.satellite_ecef_m - ecef_m).norm(),
                        (seen.code_excess_m - seen.carrier_excess_m) / 2);
  }
  std::fputs(rows.c_str(), stderr);
}

}  // namespace

void run_command(int argc, char** argv, int threads, const std::function<void(double)>& progress) {
  const Flags flags = parse_flags(argc, argv);
  if (flags.prints_help) return fmt::print("{}", kUsage);
  const std::string text = equivalent_scenario(flags);
  const sim::Scenario scenario = sim::parse_scenario(text);
  if (flags.prints_scenario) return fmt::print("{}", text);

  const sim::Stage& stage = scenario.stage;
  runtime::Simulation simulation(
      scenario, {.backend = runtime::choose_backend("auto"), .threads = threads, .all_streams = false});
  streams::Stream& stream = simulation.channel(scenario.channels[0].name);
  std::optional<runtime::OutputFolder> output;
  OutputFile file = open_output(flags.output, scenario, stream.layout.byte_count(), output);
  simulation.attach(stream, flags.bits == 1 ? std::make_unique<OneBitSink>(std::move(file))
                                            : runtime::make_sample_sink(std::move(file)));
  fmt::print(stderr, "Start {} GPS time, for {} s\n", to_string(stage.start),
             seconds_from_ns(stage.duration_ns));
  print_satellites(stage, 0);

  constexpr int64_t kListNs = 30 * kNsPerSecond;
  int64_t next_list_ns = kListNs - floor_mod(stage.start.ns, kListNs);
  const auto list_until = [&](double share) {
    for (; flags.verbose && next_list_ns <= std::llround(share * static_cast<double>(stage.duration_ns));
         next_list_ns += kListNs) {
      print_satellites(stage, next_list_ns);
    }
  };
  simulation.run(flags.verbose ? list_until : progress);
  if (output) output->commit();
  list_until(1);
}

}  // namespace navforge::gps_sdr_sim
