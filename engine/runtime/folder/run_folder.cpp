#include "navforge/engine/runtime/folder/run_folder.hpp"

#include <nlohmann/json.hpp>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/runtime/folder/portable_scenario.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"
#include "navforge/engine/sim/channels/channel_gain.hpp"
#include "navforge/engine/sim/channels/recording.hpp"

namespace navforge::runtime {
namespace {

namespace fs = std::filesystem;

class SampleSink final : public streams::RecordSink {
 public:
  explicit SampleSink(OutputFile file) : file_(std::move(file)) {}
  void consume_bytes(std::span<const std::byte> samples) override {
    file_.write({reinterpret_cast<const char*>(samples.data()), samples.size()});
  }
  void finish() override { file_.close(); }

 private:
  OutputFile file_;
};

std::string meta_file_name(const sim::Channel& channel) {
  return channel.name + (channel.format.packed() ? ".sdrx" : ".sigmf-meta");
}

streams::StreamLayout layout_of(const sim::Channel& channel, int64_t from_ns, int64_t to_ns) {
  return {SampleClock(channel.sample_rate_hz), static_cast<size_t>(channel.format.sample_bits()), from_ns,
          to_ns};
}

std::string metadata_of(const sim::Stage& stage, const sim::Channel& channel,
                        const streams::StreamLayout& layout) {
  const sim::Recording recording = {channel,
                                    data_file_name(channel),
                                    layout.first_record(),
                                    stage.start + layout.clock().time_ns(layout.first_record()),
                                    layout.record_count(),
                                    stage.sky->leap_table()};
  if (channel.format.packed()) return sim::ion_metadata(recording);
  const sim::ChannelGain gain(channel, *stage.sky, stage.surroundings.get());
  const double noise_sigma = gain.noise_sigma() * gain.gain(0) * channel.format.full_scale();
  return sim::sigmf_metadata(recording, channel.agc ? std::nullopt : std::optional(noise_sigma));
}

}  // namespace

Manifest::Manifest(const sim::Scenario& scenario, const RunOptions& options, OutputFolder& output,
                   std::string_view live_poses)
    : scenario_(scenario), output_(output) {
  config::Json head = {{"program", "navforge"},
                       {"version", NAVFORGE_VERSION},
                       {"format_version", 1},
                       {"run_id", run_id(scenario)},
                       {"backend", options.backend.name()},
                       {"start_gps_time", to_string(scenario.stage.start)},
                       {"from_s", seconds_from_ns(options.from_ns)},
                       {"to_s", seconds_from_ns(*options.to_ns)}};
  head.update(portable_scenario(scenario, output.folder()));
  if (!live_poses.empty()) head["live_poses"] = live_poses;
  head_ = head.dump();
}

std::vector<FileSize> Manifest::commit(std::vector<FileSize> files) const {
  std::vector<FileRecord> records;
  for (FileSize& file : files) {
    file.bytes = 0;
    for (const std::string& name : files_named(output_.drafts(), file.name)) {
      const std::filesystem::path path = output_.drafts() / name;
      FileRecord& record =
          records.emplace_back(FileRecord{name, is_regular_file(path) ? file_size(path) : 0});
      file.bytes += record.bytes;
      if (record.bytes > 0 && std::ranges::count(scenario_.channels, name, data_file_name) == 0)
        record.crc32 = crc32_of_file(path);
    }
  }
  config::Json manifest = config::Json::parse(head_);
  manifest["files"] = file_records_json(records);
  output_.write(RunFolder::kManifest, manifest.dump(2) + "\n");
  output_.commit();
  return files;
}

std::string data_file_name(const sim::Channel& channel) {
  return channel.name + (channel.format.packed() ? ".bin" : ".sigmf-data");
}

void write_channel_metadata(const sim::Scenario& scenario, const fs::path& folder, int64_t from_ns,
                            int64_t to_ns) {
  for (const sim::Channel& channel : scenario.channels)
    write_file(folder / meta_file_name(channel),
               metadata_of(scenario.stage, channel, layout_of(channel, from_ns, to_ns)));
}

std::vector<FileSize> expected_files(const sim::Scenario& scenario, int64_t from_ns, int64_t to_ns,
                                     std::span<const ExtraFile> extras) {
  constexpr uint64_t kMetadataBytes = 800;
  std::vector<FileSize> files;
  for (const sim::Channel& channel : scenario.channels) {
    files.push_back({data_file_name(channel), layout_of(channel, from_ns, to_ns).byte_count()});
    files.push_back({meta_file_name(channel), kMetadataBytes});
  }
  const auto add = [&](const auto& file) {
    files.push_back({file.name, static_cast<uint64_t>(file.fixed_bytes +
                                                      file.bytes_per_s * seconds_from_ns(to_ns - from_ns))});
  };
  for (const sim::Sensor& sensor : scenario.sensors) std::ranges::for_each(sensor.files, add);
  std::ranges::for_each(extras, add);
  return files;
}

std::unique_ptr<streams::RecordSink> make_sample_sink(OutputFile file) {
  return std::make_unique<SampleSink>(std::move(file));
}

std::unique_ptr<OutputFolder> claim_run_folder(const sim::Scenario& scenario, const fs::path& folder,
                                               bool force, std::span<const ExtraFile> extras) {
  std::vector<std::string> names;
  for (const FileSize& file : expected_files(scenario, 0, 0)) names.push_back(file.name);
  for (const ExtraFile& extra : extras) {
    if (std::ranges::count(names, extra.name) > 0)
      throw InputError("a sensor would be written to {}, which is taken; rename it", extra.name);
    names.push_back(extra.name);
  }
  return std::make_unique<OutputFolder>(
      OutputFolder::Claim{folder, OutputFolder::Kind::kRun, names, scenario.document.inputs, force});
}

uint64_t total_bytes(std::span<const FileSize> files) {
  uint64_t bytes = 0;
  for (const FileSize& file : files) bytes += file.bytes;
  return bytes;
}

void attach_files(Simulation& simulation, OutputFolder& output, std::span<const ExtraFile> extras) {
  const sim::Scenario& scenario = simulation.scenario();
  const RunOptions& options = simulation.options();
  if (options.pace == Pace::kRealTime || options.horizon != nullptr) output.write_in_place_if_new();
  const fs::path& folder = output.drafts();
  for (const ExtraFile& extra : extras) {
    if (extra.write) extra.write(folder / extra.name, simulation);
  }
  write_channel_metadata(scenario, folder, options.from_ns, *options.to_ns);
  for (const sim::Channel& channel : scenario.channels)
    simulation.attach(simulation.channel(channel.name),
                      make_sample_sink(OutputFile(folder / data_file_name(channel))));
  for (const sim::Sensor& sensor : scenario.sensors) {
    for (const sim::SensorFile& file : sensor.files) {
      auto sink = file.make_sink({folder / file.name, options.from_ns, *options.to_ns});
      if (sink) simulation.attach(simulation.sensor(sensor), std::move(sink));
    }
  }
}

std::vector<FileSize> run_into_folder(Simulation& simulation, OutputFolder& output,
                                      const Simulation::Progress& progress,
                                      std::span<const ExtraFile> extras) {
  const RunOptions& options = simulation.options();
  std::vector<FileSize> files =
      expected_files(simulation.scenario(), options.from_ns, *options.to_ns, extras);
  const Manifest manifest(simulation.scenario(), options, output);
  output.make_room(total_bytes(files));
  attach_files(simulation, output, extras);
  simulation.run(progress);
  return manifest.commit(std::move(files));
}

}  // namespace navforge::runtime
