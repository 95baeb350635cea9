#include <fmt/format.h>
#include <algorithm>

#include "navforge/engine/core/base/checked.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/sample_clock.hpp"
#include "navforge/engine/io/samples/recording_reader.hpp"
#include "navforge/engine/io/samples/sample_file.hpp"
#include "navforge/engine/jobs/receive/source.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"

namespace navforge::reception {
namespace {

namespace fs = std::filesystem;

struct RecordedInput {
  /// It has the signals that its metadata lists, or else all that fit in its band.
  receiver::Input input;
  bool lists_signals = false;
  std::optional<int64_t> end_sample;  // none for a pipe
  std::optional<GpsTime> first_sample_time;
  std::string antenna;
};

double checked_rate_hz(double rate_hz) { return checked("the sample rate", rate_hz, 1e6, 5e8); }
double checked_lo_hz(double lo_hz) { return checked("the LO", lo_hz, 0, 1e10); }
double checked_bandwidth_hz(std::optional<double> bandwidth_hz) {
  return checked("the bandwidth", bandwidth_hz.value_or(0), 0, 1e10);
}

void apply_flags(const Options& options, const io::SampleFile& file, io::RecordingFacts& facts) {
  if (options.format) {
    facts.layout = io::parse_sample_layout(*options.format);
    if (!facts.layout)
      throw InputError("--format is \"{}\"; it must be {}", excerpt(*options.format), io::kSampleLayoutNames);
    if (const auto other = io::likelier_format(*options.format, file.start()))
      warn(fmt::format("{} looks like {}, not {}; check --format", file.name(), *other, *options.format));
  }
  if (options.sample_rate_hz) facts.sample_rate_hz = options.sample_rate_hz;
  if (!facts.layout)
    throw InputError("no metadata describes {}, so it needs {}", file.name(),
                     facts.sample_rate_hz ? "--format" : "--format and --sample-rate");
  if (!facts.sample_rate_hz)
    throw InputError("nothing gives the rate of {}, so it needs --sample-rate", file.name());
  if (options.bandwidth_hz) facts.bandwidth_hz = options.bandwidth_hz;
  if (options.invert_spectrum) facts.inverted = true;
  for (io::Capture& capture : facts.captures) {
    if (options.lo_hz) capture.lo_hz = options.lo_hz;
  }
}

// Also drops the captures that a file cut short has lost.
std::optional<int64_t> count_samples(const io::SampleFile& file, io::RecordingFacts& facts) {
  if (!file.size()) return std::nullopt;
  const size_t stated_captures = facts.captures.size();
  std::erase_if(facts.captures,
                [&](const io::Capture& capture) { return capture.first_byte >= *file.size(); });
  int64_t count = 0;
  for (io::Capture& capture : facts.captures) {
    capture.byte_count = std::min(capture.byte_count.value_or(INT64_MAX), *file.size() - capture.first_byte);
    count += facts.layout->samples_in(*capture.byte_count);
  }
  if (count == 0) throw InputError("{} holds no samples", file.name());
  if (count < facts.sample_count.value_or(0)) {
    warn(fmt::format("{} is truncated: it has {} of its {} samples. The results go up to there", file.name(),
                     count, *facts.sample_count));
  } else if (facts.captures.size() < stated_captures) {
    warn(fmt::format("{} is truncated: it has {} of its {} captures. The results go up to there", file.name(),
                     facts.captures.size(), stated_captures));
  }
  return count;
}

struct Stretch {
  int64_t first_sample;
  int64_t end_sample;
  std::vector<io::Capture> captures;
};

// Joins captures into stretches of continuous tracking. A short gap is filled with zeros, through which the
// loops coast. A long gap, or a change of tuning, starts a new stretch.
std::vector<Stretch> stretches_of(const io::RecordingFacts& facts) {
  constexpr double kLongestBridgedS = 0.5;
  std::vector<Stretch> stretches;
  int64_t end = facts.first_sample;
  int64_t bridgeable = 0;  // so that no more is filled in than was recorded
  for (const io::Capture& capture : facts.captures) {
    const int64_t first = end + capture.lost_samples;
    const int64_t count = facts.layout->samples_in(capture.byte_count.value_or(0));
    end = first + count;
    checked("the time of a capture, in seconds,", static_cast<double>(first) / *facts.sample_rate_hz, 0, 1e7);
    if (stretches.empty() || capture.lo_hz != stretches.back().captures[0].lo_hz ||
        capture.lost_samples > bridgeable ||
        static_cast<double>(capture.lost_samples) > kLongestBridgedS * *facts.sample_rate_hz) {
      stretches.push_back({first, end, {}});
      bridgeable = 0;
    } else {
      bridgeable -= capture.lost_samples;
    }
    bridgeable += count;
    stretches.back().end_sample = end;
    stretches.back().captures.push_back(capture);
  }
  return stretches;
}

std::vector<const gnss::Signal*> signals_in_band(receiver::Input input,
                                                 std::span<const gnss::Signal* const> wanted) {
  std::vector<double> tunings_hz = {input.lo_hz};
  for (const receiver::Resumption& resumption : input.resumptions) tunings_hz.push_back(resumption.lo_hz);
  std::vector<const gnss::Signal*> signals;
  for (const gnss::Signal* signal : wanted) {
    const auto holds = [&](double lo_hz) {
      input.lo_hz = lo_hz;
      return receiver::holds_signal(input, *signal);
    };
    if (std::ranges::any_of(tunings_hz, holds)) signals.push_back(signal);
  }
  return signals;
}

// Opens one stream of a recording. The flags replace what its metadata says.
RecordedInput open_recorded_input(io::RecordingFacts facts, const Options& options) {
  const auto file = std::make_shared<io::SampleFile>(facts.samples);
  apply_flags(options, *file, facts);
  RecordedInput opened = {.lists_signals = !facts.signals.empty(),
                          .first_sample_time = facts.first_sample_time};
  receiver::Input& input = opened.input;
  input = {.name = facts.stream.empty() ? file->name()
                                        : fmt::format("{} of {}", excerpt(facts.stream), file->name()),
           .format = facts.layout->decoded_format(),
           .sample_rate_hz = checked_rate_hz(*facts.sample_rate_hz),
           .bandwidth_hz = checked_bandwidth_hz(facts.bandwidth_hz),
           .inverted = facts.inverted,
           .signals = signals_named(facts.signals),
           .first_sample = facts.first_sample};
  checked("the first sample's index", static_cast<double>(facts.first_sample), 0, 1e6 * input.sample_rate_hz);
  const bool counted = count_samples(*file, facts).has_value();

  std::vector<const gnss::Signal*> wanted =
      opened.lists_signals ? input.signals : signals_named(options.signals);
  const double usual_lo_hz = (wanted.empty() ? gnss::kGpsL1Hz : wanted[0]->centre_hz) -
                             (input.format.complex ? 0 : input.sample_rate_hz / 4);
  for (const Stretch& stretch : stretches_of(facts)) {
    const double lo_hz = checked_lo_hz(stretch.captures[0].lo_hz.value_or(usual_lo_hz));
    receiver::ByteSource read = [reader = std::make_shared<io::SampleReader>(
                                     file, *facts.layout, stretch.captures)](std::span<std::byte> out) {
      return reader->read(out);
    };
    if (input.read) {
      input.resumptions.push_back({stretch.first_sample, lo_hz, std::move(read)});
    } else {
      input.lo_hz = lo_hz;
      input.read = std::move(read);
    }
    if (counted) opened.end_sample = stretch.end_sample;
  }
  if (opened.lists_signals) return opened;
  if (wanted.empty()) {
    // The long codes of L1C and B1C take 16 times as long to search as their neighbours, and E5 is found by
    // its sidebands.
    for (const gnss::Signal& signal : gnss::signal_table()) {
      const bool is_long_on_l1 =
          signal.centre_hz == gnss::kGpsL1Hz && signal.main_component().code_period_ns >= 10'000'000;
      if (!is_long_on_l1 && signal.sideband_hz == 0) wanted.push_back(&signal);
    }
  }
  input.signals = signals_in_band(input, wanted);
  return opened;
}

// What a run's manifest says of the rig. Nothing of the trajectory or the sky is read.
struct Rig {
  std::optional<Geodetic> origin;
  std::vector<sim::Channel> channels;
  LeapTable leap_table;
};

Rig read_rig(const fs::path& folder) {
  Rig rig;
  const std::optional<runtime::RunFolder> run = runtime::RunFolder::find(folder);
  if (!run) return rig;
  const sim::ScenarioConfig scenario = run->scenario(runtime::ImuMounts::kNotNeeded);
  rig.origin = scenario.origin.value_or().place;
  rig.leap_table = LeapTable(scenario.sky.settings.extra_leap_second);
  rig.channels.assign(scenario.channels.begin(), scenario.channels.end());
  return rig;
}

std::vector<fs::path> channel_files(const fs::path& folder, const Rig& rig,
                                    std::span<const std::string> wanted) {
  if (!rig.origin)
    throw InputError("{} has no {} of a finished run; name its files", folder.string(),
                     runtime::RunFolder::kManifest);
  std::vector<fs::path> files;
  for (const size_t index : chosen_channels(rig.channels, wanted)) {
    const fs::path packed = folder / (rig.channels[index].name + ".sdrx");
    files.push_back(fs::exists(packed) ? packed : folder / (rig.channels[index].name + ".sigmf-meta"));
  }
  return files;
}

// Flags that describe a file of samples in full also stand in for metadata that cannot be read.
std::vector<io::RecordingFacts> streams_in(const fs::path& file, const Rig& rig, const Options& options) {
  if (file == "-") return {{.samples = file}};
  const bool described = options.format && options.sample_rate_hz;
  std::vector<io::RecordingFacts> streams;
  try {
    streams = io::read_recording_facts(file, rig.leap_table);
  } catch (const InputError& error) {
    if (!described || io::metadata_of_samples(file).value_or(file) == file) throw;
    warn(fmt::format("{}. The flags are used in its place", error.what()));
    return {{.samples = file}};
  }
  const auto is_absent = [](const io::RecordingFacts& facts) { return !fs::exists(facts.samples); };
  const auto absent = std::ranges::find_if(streams, is_absent);
  if (absent != streams.end() && !std::ranges::all_of(streams, is_absent)) {
    warn(fmt::format("{} of the {} streams of {} are left out, as their files are absent; the first is {}",
                     std::ranges::count_if(streams, is_absent), streams.size(), file.string(),
                     absent->samples.string()));
    std::erase_if(streams, is_absent);
  }
  if (options.format && streams.size() > 1 && streams[0].samples == streams[1].samples) {
    throw InputError(
        "{} has several streams, which --format cannot describe; leave it out, or pipe the file in",
        streams[0].samples.string());
  }
  return streams;
}

std::vector<io::RecordingFacts> chosen_streams(const std::vector<io::RecordingFacts>& streams,
                                               std::span<const std::string> wanted) {
  std::vector<std::string> names(streams.size());
  std::ranges::transform(streams, names.begin(), &io::RecordingFacts::stream);
  if (std::ranges::count(names, "") > 0)
    throw InputError(
        "--channels applies only to a scenario, a run's folder, or a recording of several streams");
  std::vector<io::RecordingFacts> chosen;
  for (const size_t index : chosen_channels(names, wanted)) chosen.push_back(streams[index]);
  return chosen;
}

// An input whose metadata lists no signals gets those of --signals, or else GPS L1 C/A, or else all that fit
// in its band. An input with no signal is dropped. If all would be, the receiver gets the first to refuse.
void choose_signals(std::vector<RecordedInput>& inputs, const Options& options) {
  const std::vector<const gnss::Signal*> usual = signals_named(std::vector<std::string>{"gps_l1ca"});
  const auto has_usual = [&](const RecordedInput& one) {
    return std::ranges::count(one.input.signals, usual[0]) > 0;
  };
  const auto has_none = [](const RecordedInput& one) { return one.input.signals.empty(); };
  if (options.signals.empty() && std::ranges::any_of(inputs, has_usual)) {
    for (RecordedInput& one : inputs) {
      if (!one.lists_signals) one.input.signals = has_usual(one) ? usual : std::vector<const gnss::Signal*>();
    }
  }
  if (std::ranges::all_of(inputs, has_none))
    inputs[0].input.signals = options.signals.empty() ? usual : signals_named(options.signals);
  for (const RecordedInput& one : inputs) {
    if (has_none(one) && options.signals.empty())
      warn(fmt::format("{} is not searched; --signals can name what it holds", one.input.name));
  }
  std::erase_if(inputs, has_none);
}

}  // namespace

Source recorded_source(const Options& options) {
  std::vector<fs::path> files(options.inputs.begin(), options.inputs.end());
  if (files.empty()) throw InputError("there are no inputs to receive");
  const bool whole_run = files.size() == 1 && fs::is_directory(files[0]);
  if (!options.settings.empty()) throw InputError("--set applies only to a scenario");
  const Rig rig =
      files[0] == "-" ? Rig() : read_rig(whole_run ? files[0] : fs::absolute(files[0]).parent_path());
  if (whole_run) files = channel_files(files[0], rig, options.channels);
  std::vector<io::RecordingFacts> streams;
  for (const fs::path& file : files)
    std::ranges::move(streams_in(file, rig, options), std::back_inserter(streams));
  if (!whole_run && !options.channels.empty()) streams = chosen_streams(streams, options.channels);
  if (!options.antennas_m.empty() && options.antennas_m.size() != streams.size())
    throw InputError("--antenna is given {} times, for {} inputs", options.antennas_m.size(), streams.size());

  std::vector<RecordedInput> inputs;
  for (const io::RecordingFacts& facts : streams) {
    receiver::Input& input = inputs.emplace_back(open_recorded_input(facts, options)).input;
    const auto channel = std::ranges::find(rig.channels, facts.samples.stem().string(), &sim::Channel::name);
    if (channel != rig.channels.end()) inputs.back().antenna = channel->antenna.name;
    if (!options.antennas_m.empty()) {
      input.antenna_body_m = Eigen::Vector3d(options.antennas_m[inputs.size() - 1].data());
      checked("an antenna's distance", input.antenna_body_m.norm(), 0, 1000);
    } else if (channel != rig.channels.end()) {
      input.antenna_body_m = channel->antenna.mount.position_body_m;
    }
  }
  choose_signals(inputs, options);

  const RecordedInput& first = inputs[0];
  const SampleClock clock(first.input.sample_rate_hz);
  Source source = {.origin = rig.origin,
                   .from_ns = clock.time_ns(first.input.first_sample),
                   .antenna = first.antenna,
                   .leaps = rig.leap_table};
  if (first.end_sample) source.to_ns = clock.time_ns(*first.end_sample);
  if (first.first_sample_time) source.start = *first.first_sample_time - source.from_ns;
  for (RecordedInput& one : inputs) source.inputs.push_back(std::move(one.input));
  return source;
}

Source memory_source(const std::string& name, std::span<const std::byte> samples, const Options& options) {
  const auto* format = std::ranges::find(kernels::kFormatNames, options.format.value());
  if (format == kernels::kFormatNames.end()) {
    throw InputError("\"{}\" is not one of the formats: {}", excerpt(*options.format),
                     fmt::join(kernels::kFormatNames, " "));
  }
  if (options.signals.empty()) throw InputError("signals must list at least one signal");
  if (!options.channels.empty() || !options.antennas_m.empty())
    throw InputError("channels and antennas do not apply to samples in memory, which are one stream");
  const receiver::Input input = {
      .name = name,
      .format = kernels::format_at(format - kernels::kFormatNames.begin()),
      .sample_rate_hz = checked_rate_hz(options.sample_rate_hz.value()),
      .lo_hz = checked_lo_hz(options.lo_hz.value()),
      .bandwidth_hz = checked_bandwidth_hz(options.bandwidth_hz),
      .inverted = options.invert_spectrum,
      .signals = signals_named(options.signals),
      .read = [samples](std::span<std::byte> out) mutable { return take_bytes(samples, out); }};
  const auto count = static_cast<int64_t>(8 * samples.size() / input.format.sample_bits());
  if (count == 0) throw InputError("there are no samples");
  return {.inputs = {input}, .to_ns = SampleClock(input.sample_rate_hz).time_ns(count)};
}

}  // namespace navforge::reception
