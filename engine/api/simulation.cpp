#include "navforge/engine/api/state.hpp"

namespace navforge::api {

struct SimulationState {
  SimulationState(const Scenario& given, const RunOptions& options)
      : scenario(ScenarioState::of(given)),
        engine(scenario->scenario, with_no_streams(engine_options(options, *scenario))) {}

  static runtime::RunOptions with_no_streams(runtime::RunOptions options) {
    options.all_streams = false;
    return options;
  }

  void start() {
    const std::scoped_lock lock(mutex);
    if (!is_started) engine.start();
    is_started = true;
  }

  std::shared_ptr<const ScenarioState> scenario;
  std::mutex mutex;  // for the rest
  runtime::Simulation engine;
  bool is_started = false;
};

namespace {

using Names = std::vector<std::string>;

/// One reader of one ring. The blocks that it gives share in owning their memory.
class Tap {
 public:
  Tap(std::shared_ptr<SimulationState> state, const Names& channels)
      : state_(std::move(state)), rows_(channels.size()) {
    attach([&]() -> streams::Stream& { return state_->engine.array(channels); });
  }
  Tap(std::shared_ptr<SimulationState> state, std::string_view sensor) : state_(std::move(state)) {
    attach([&]() -> streams::Stream& { return state_->engine.sensor(sensor); });
  }

  std::optional<Samples> next(const Poll& poll) {
    state_->start();
    const std::scoped_lock lock(mutex_);
    if (const std::optional<kernels::Ring::Block> block = reader_->next(poll))
      return Samples{block->first_index,
                     {const_cast<std::byte*>(block->bytes.data()), block->bytes.size()},
                     reader_->keep(),
                     gpu_of(block->place)};
    const std::scoped_lock failing(state_->mutex);
    if (stream_->ring.aborted()) state_->engine.wait();  // which throws the cause
    return std::nullopt;
  }

  size_t byte_count() const { return rows_ * stream_->layout.byte_count(); }

  /// Makes all the blocks side by side in `memory`.
  Samples gather(const kernels::Memory& memory, const Poll& poll) {
    stream_->ring.fill_in_place(memory);
    while (next(poll)) {
      if (poll) poll();
    }
    return {stream_->layout.first_record(),
            {memory.bytes.get(), byte_count()},
            memory.bytes,
            gpu_of(memory.place)};
  }

  Samples whole(const Poll& poll) {
    return gather(allocate_result(byte_count(), state_->engine.options(), "read it in blocks, or a slice"),
                  poll);
  }

 private:
  void attach(const std::function<streams::Stream&()>& find) {
    const std::scoped_lock lock(state_->mutex);
    if (state_->is_started) throw InputError("a simulation's readers must be made before it starts");
    stream_ = &find();
    reader_.emplace(stream_->ring);
  }

  std::shared_ptr<SimulationState> state_;
  size_t rows_ = 1;
  streams::Stream* stream_ = nullptr;
  std::mutex mutex_;  // for the reader
  std::optional<kernels::Ring::Reader> reader_;
};

// A sensor is made in order, so one alone needs only one thread.
RunOptions for_one_sensor(RunOptions options) {
  if (options.device != "cpu")
    throw InputError("a sensor's records stay on the host, so they take no device");
  if (options.threads >= 0 && options.threads <= 1024) options.threads = 1;
  return options;
}

// The options, with the device narrowed to the GPU that holds `out`.
RunOptions for_memory(RunOptions options, std::span<const std::byte> out) {
  if (options.device == "cpu" || out.empty()) return options;
  const int gpu =
      kernels::gpu_holding(out.data(), runtime::choose_backend(options.device, "device").first_gpu);
  const std::string holder = "cuda:" + std::to_string(gpu);
  if (gpu < 0 || (options.device != "cuda" && options.device != holder))
    throw InputError("the output's memory is not on device " + options.device);
  options.device = holder;
  return options;
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, const RunOptions& options)
    : state_(translated([&] { return std::make_shared<SimulationState>(scenario, options); })) {}

Blocks<Samples> Simulation::sample_blocks(std::string_view channel) {
  return array_blocks({std::string(channel)});
}

Blocks<Samples> Simulation::array_blocks(const Names& channels) {
  const auto tap = translated([&] { return std::make_shared<Tap>(state_, channels); });
  return [tap](const Poll& poll) { return translated([&] { return tap->next(poll); }); };
}

Blocks<Table> Simulation::record_blocks(std::string_view sensor) {
  const auto tap = translated([&] { return std::make_shared<Tap>(state_, sensor); });
  return [tap, &rows = runtime::named(state_->scenario->scenario.sensors, sensor, "sensors").rows](
             const Poll& poll) {
    const std::optional<Samples> block = translated([&] { return tap->next(poll); });
    return block ? std::optional(table_of(rows, block->bytes, block->owner)) : std::nullopt;
  };
}

void Simulation::start() { state_->start(); }

Samples Scenario::samples(std::string_view channel, const RunOptions& options, const Poll& poll) const {
  return array_samples({std::string(channel)}, options, poll);
}

Samples Scenario::array_samples(const Names& channels, const RunOptions& options, const Poll& poll) const {
  return translated(
      [&] { return Tap(std::make_shared<SimulationState>(*this, options), channels).whole(poll); });
}

size_t Scenario::sample_bytes(std::string_view channel, const RunOptions& options) const {
  return translated([&] {
    const runtime::RunOptions slice = engine_options({options.from_s, options.to_s}, *state_);
    const sim::Channel& wanted = runtime::named(state_->scenario.channels, channel, "channels");
    return streams::StreamLayout(SampleClock(wanted.sample_rate_hz), wanted.format.sample_bits(),
                                 slice.from_ns, runtime::slice_end_ns(state_->scenario, slice))
        .byte_count();
  });
}

void Scenario::samples_into(const Names& channels, std::span<std::byte> out, const RunOptions& options,
                            const Poll& poll) const {
  translated([&] {
    const auto state = std::make_shared<SimulationState>(*this, for_memory(options, out));
    Tap tap(state, channels);
    if (tap.byte_count() != out.size())
      throw navforge::InputError("the output has {} bytes, and these samples take {}", out.size(),
                                 tap.byte_count());
    const runtime::RunOptions& run = state->engine.options();
    const kernels::Place place = {run.samples_on_gpu ? kernels::Place::kGpu : kernels::Place::kPageable,
                                  run.backend.first_gpu};
    tap.gather({{out.data(), [](std::byte* /*yours*/) {}}, place, kernels::LentUntil::clock::now()}, poll);
  });
}

Table Scenario::records(std::string_view sensor, const RunOptions& options, const Poll& poll) const {
  return translated([&] {
    const Samples all =
        Tap(std::make_shared<SimulationState>(*this, for_one_sensor(options)), sensor).whole(poll);
    return table_of(runtime::named(state_->scenario.sensors, sensor, "sensors").rows, all.bytes, all.owner);
  });
}

Blocks<Samples> Scenario::sample_blocks(std::string_view channel, const RunOptions& options) const {
  return array_blocks({std::string(channel)}, options);
}

Blocks<Samples> Scenario::array_blocks(const Names& channels, const RunOptions& options) const {
  Simulation simulation(*this, options);
  Blocks<Samples> blocks = simulation.array_blocks(channels);
  simulation.start();
  return blocks;
}

Blocks<Table> Scenario::record_blocks(std::string_view sensor, const RunOptions& options) const {
  Simulation simulation(*this, for_one_sensor(options));
  Blocks<Table> blocks = simulation.record_blocks(sensor);
  simulation.start();
  return blocks;
}

}  // namespace navforge::api
