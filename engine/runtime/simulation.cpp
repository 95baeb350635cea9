#include "navforge/engine/runtime/simulation.hpp"

#include "navforge/engine/core/base/prompt_rows.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "navforge/engine/runtime/producer.hpp"

namespace navforge::runtime {
namespace {

// About how long the CPU would take. A live run is judged by two seconds, as what matters is keeping up.
double synthesis_cpu_s(std::span<const sim::Channel> channels, const RunOptions& options) {
  constexpr double kSatellites = 12;
  constexpr double kSatelliteSampleS = 2e-10;
  const double duration_s = is_live(options) ? 2 : seconds_from_ns(*options.to_ns - options.from_ns);
  double rate_hz = 0;
  for (const sim::Channel& channel : channels)
    rate_hz += channel.sample_rate_hz * kSatellites * static_cast<double>(channel.signals.size());
  return duration_s * rate_hz * kSatelliteSampleS / options.threads;
}

}  // namespace

MemoryNeeds memory_needs(const sim::Scenario& scenario, const RunOptions& options,
                         std::span<const sim::Channel> channels) {
  // Of motion that is still arriving, only the start is known.
  const int64_t to_ns = options.horizon != nullptr ? 1 : options.to_ns.value_or(scenario.stage.duration_ns);
  MemoryNeeds needs = {table_memory(scenario.stage, channels, options.from_ns, to_ns),
                       options.threads + channels.size()};
  uint64_t ring_bytes = 0;
  for (const sim::Channel& channel : channels) {
    const RingSize size = ring_size(channel, 1, channels.size(), options);
    if (!options.samples_on_gpu) ring_bytes += channel.format.bytes(size.block_records) * size.slots;
  }
  for (size_t i = 0; options.all_streams && i < scenario.sensors.size(); ++i) {
    ring_bytes += kSensorRingBytes;
    needs.threads += scenario.sensors[i].files.size();
  }
  needs.parts.push_back({"the rings", ring_bytes});
  return needs;
}

int64_t slice_end_ns(const sim::Scenario& scenario, const RunOptions& options) {
  const bool in_lockstep = options.pace == Pace::kLockstep;
  if (scenario.car && !in_lockstep)
    throw InputError("this scenario has a mission, so its motion comes from `navforge drive`");
  // In lockstep the caller keeps to the duration, and may pass it by part of a step.
  const int64_t duration_ns = scenario.stage.duration_ns + (in_lockstep ? kNsPerSecond : 0);
  const int64_t to_ns = options.to_ns.value_or(duration_ns);
  if (options.from_ns < 0 || options.from_ns >= to_ns || to_ns > duration_ns) {
    throw InputError("the slice from {} s to {} s must run forwards, within the scenario's 0 to {} s",
                     seconds_from_ns(options.from_ns), seconds_from_ns(to_ns), seconds_from_ns(duration_ns));
  }
  return to_ns;
}

Simulation::Simulation(const sim::Scenario& scenario, RunOptions options)
    : scenario_(scenario), options_(std::move(options)) {
  options_.to_ns = slice_end_ns(scenario, options_);
  if (options_.pace != Pace::kLockstep && options_.horizon == nullptr) reach_ = {*options_.to_ns, true};
  if (!options_.all_streams) return;
  admit(scenario.channels);
  for (const sim::Channel& one : scenario.channels) channel(one.name);
  for (const sim::Sensor& one : scenario.sensors) sensor(one);
}

Simulation::~Simulation() {
  if (!threads_.empty()) stop();
  threads_.clear();
  gpus_.reset();  // its lanes call the producers
  readers_.clear();
}

Producer* Simulation::find(std::string_view name, bool is_channel) {
  for (const std::unique_ptr<Producer>& producer : producers_) {
    if (producer->stream().name == name && producer->is_sensor() != is_channel) return producer.get();
  }
  return nullptr;
}

// A live run has a worker that takes only sensors, so the first to wake may not be the one that is needed.
void Simulation::wake_a_worker() {
  if (is_live(options_)) {
    work_changed_.notify_all();
  } else {
    work_changed_.notify_one();
  }
}

// Taking the lock keeps the call from falling between a worker's look at the rings and its wait.
std::function<void()> Simulation::waker() {
  return [this] {
    mutex_.lock();
    mutex_.unlock();
    wake_a_worker();
  };
}

void Simulation::settle_backend() {
  const kernels::Backend chosen = options_.backend;
  options_.backend = backend_for(chosen, GpuWork::kSynthesis, synthesis_cpu_s(channels_, options_));
  // A GPU's rings are larger.
  if (chosen.is_auto && options_.backend.is_cuda() && memory_needs(scenario_, options_, channels_).shortage())
    options_.backend = chosen;
  const kernels::Backend backend = options_.backend;
  if (!backend.is_cuda()) return;
  gpus_ = std::make_unique<GpuQueue>(backend, [this](const std::exception_ptr& failure) { stop(failure); });
  // Opening a context takes too long to be done once a live run's clock has started.
  for (int i = 0; is_live(options_) && !backend.is_auto && i < backend.gpu_count; ++i)
    kernels::allocate_pinned(1, backend.first_gpu + i);
}

void Simulation::admit(std::span<const sim::Channel> channels) {
  if (channels.empty()) return;
  const bool are_first = channels_.empty();
  channels_.insert(channels_.end(), channels.begin(), channels.end());
  if (are_first) settle_backend();
  memory_needs(scenario_, options_, channels_).require();
}

streams::Stream& Simulation::channel(std::string_view name) { return array({std::string(name)}); }

streams::Stream& Simulation::array(const std::vector<std::string>& channel_names) {
  if (channel_names.empty()) throw InputError("the list of channels is empty");
  std::vector<const sim::Channel*> rows;
  std::vector<sim::Channel> wanted;
  for (const std::string& name : channel_names) {
    rows.push_back(&named(scenario_.channels, name, "channels"));
    wanted.push_back(*rows.back());
    if (rows.back()->sample_rate_hz != rows[0]->sample_rate_hz ||
        format_name(rows.back()->format) != format_name(rows[0]->format))
      throw InputError("channels {} and {} differ in sample rate or format, so they cannot share an array",
                       rows[0]->name, name);
  }
  const std::string name = fmt::format("{}", fmt::join(channel_names, ","));
  if (Producer* made = find(name, true)) return made->stream();
  if (!options_.all_streams) admit(wanted);
  const RingSize size = ring_size(*rows[0], rows.size(), channels_.size(), options_);
  return producers_
      .emplace_back(std::make_unique<Producer>(name, scenario_.stage, std::move(rows), size, options_,
                                               gpus_.get(), waker()))
      ->stream();
}

streams::Stream& Simulation::sensor(std::string_view name) {
  if (Producer* made = find(name, false)) return made->stream();
  return sensor(named(scenario_.sensors, name, "sensors"));
}

streams::Stream& Simulation::sensor(const sim::Sensor& sensor) {
  if (Producer* made = find(sensor.name, false)) return made->stream();
  // Pinning a live run's many small blocks would make its first records late.
  const kernels::Place place = {
      gpus_ && !is_live(options_) ? kernels::Place::kPinned : kernels::Place::kPageable,
      options_.backend.first_gpu};
  return producers_
      .emplace_back(std::make_unique<Producer>(sensor.name, sensor.make_source(options_.backend.on_host()),
                                               place, options_, waker()))
      ->stream();
}

void Simulation::attach(streams::Stream& stream, std::shared_ptr<streams::RecordSink> sink) {
  attach([&stream, sink = std::move(sink), reader = std::make_shared<kernels::Ring::Reader>(stream.ring)] {
    while (const auto block = reader->next()) sink->consume_bytes(block->bytes);
    if (!stream.ring.aborted()) sink->finish();
  });
}

void Simulation::attach(std::function<void()> reader) { readers_.push_back(std::move(reader)); }

Producer* Simulation::earliest_ready(Duty duty) {
  Producer* earliest = nullptr;
  for (const std::unique_ptr<Producer>& producer : producers_) {
    if (duty == Duty::kSensorsOnly && !producer->is_sensor()) continue;
    if ((earliest == nullptr || producer->next_ns() < earliest->next_ns()) && producer->is_ready(reach_))
      earliest = producer.get();
  }
  return earliest;
}

std::optional<int64_t> Simulation::earliest_unmade_ns() const {
  std::optional<int64_t> earliest_ns;
  for (const std::unique_ptr<Producer>& producer : producers_) {
    if (const std::optional<int64_t> t_ns = producer->next_ns())
      earliest_ns = std::min(earliest_ns.value_or(*t_ns), *t_ns);
  }
  return earliest_ns;
}

void Simulation::make_block(Producer& producer, Workbench& bench, std::unique_lock<std::mutex>& lock) {
  Producer::Block block = producer.begin(reach_);
  lock.unlock();
  wake_a_worker();  // more may be ready
  producer.make(block, bench);
  lock.lock();
  producer.end(std::move(block));
}

void Simulation::work(Duty duty) {
  Workbench bench;
  const auto due = [&](int64_t t_ns) {
    return options_.pace == Pace::kRealTime ? started_ + std::chrono::nanoseconds(t_ns - options_.from_ns)
                                            : started_;
  };
  std::unique_lock lock(mutex_);
  while (!failure_) {
    for (const std::unique_ptr<Producer>& producer : producers_) producer->end_if_deserted();
    if (!earliest_unmade_ns()) break;
    Producer* const producer = earliest_ready(duty);
    if (producer == nullptr) {
      work_changed_.wait(lock);
    } else if (const auto when = due(*producer->next_ns()); std::chrono::steady_clock::now() < when) {
      work_changed_.wait_until(lock, when);
    } else {
      make_block(*producer, bench, lock);
    }
  }
  work_changed_.notify_all();
  await_gpus(lock);
  work_changed_.wait_until(lock, due(*options_.to_ns), [&] { return failure_ != nullptr; });
}

void Simulation::advance_to(int64_t t_ns) {
  if (!lockstep_bench_) lockstep_bench_ = std::make_unique<Workbench>();
  std::unique_lock lock(mutex_);
  reach_ = {t_ns + 1, false};
  while (Producer* producer = earliest_ready(Duty::kAllStreams))
    make_block(*producer, *lockstep_bench_, lock);
  await_gpus(lock);
}

void Simulation::await_gpus(std::unique_lock<std::mutex>& lock) {
  if (!gpus_) return;
  lock.unlock();
  gpus_->drain();
  lock.lock();
}

void Simulation::follow_horizon() {
  for (Reach reach; !reach.is_end;) {
    reach = options_.horizon->await(reach.t_ns + 1);
    const std::scoped_lock lock(mutex_);
    reach_ = reach;
    for (size_t i = 0; reach.is_end && i < producers_.size(); ++i) producers_[i]->end_at(reach.t_ns);
    work_changed_.notify_all();
  }
}

void Simulation::stop(const std::exception_ptr& failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = failure;
  for (const std::unique_ptr<Producer>& producer : producers_) producer->stream().ring.abort();
  if (options_.horizon != nullptr) options_.horizon->fail(failure_);
  work_changed_.notify_all();
}

void Simulation::launch(std::function<void()> task) {
  const auto guarded = [this](std::function<void()>& own) {
    writes_rows_at_once = options_.horizon != nullptr;
    try {
      own();
    } catch (...) {
      stop(std::current_exception());
    }
    own = nullptr;  // its readers release their rings
    const std::scoped_lock lock(mutex_);
    --running_threads_;
    thread_ended_.notify_all();
  };
  // Not under the lock: if the thread cannot start, the task's readers call the waker as they go.
  threads_.emplace_back([guarded, own = std::move(task)]() mutable { guarded(own); });
  const std::scoped_lock lock(mutex_);
  ++running_threads_;
}

void Simulation::start() {
  started_ = std::chrono::steady_clock::now();
  try {
    for (std::function<void()>& reader : readers_) launch(std::move(reader));
    if (options_.horizon != nullptr) launch([this] { follow_horizon(); });
    for (int i = 0; i < options_.threads; ++i) launch([this] { work(Duty::kAllStreams); });
    // If the IF falls behind, it is always the earliest and takes all those workers. The sensors stay on
    // time.
    if (is_live(options_) && !channels_.empty()) launch([this] { work(Duty::kSensorsOnly); });
  } catch (...) {
    stop(std::current_exception());
  }
}

void Simulation::wait(const Progress& progress) {
  std::unique_lock lock(mutex_);
  while (
      !thread_ended_.wait_for(lock, std::chrono::milliseconds(250), [&] { return running_threads_ == 0; })) {
    const int64_t done_ns =
        std::max<int64_t>(0, earliest_unmade_ns().value_or(*options_.to_ns) - options_.from_ns);
    lock.unlock();
    try {
      if (progress)
        progress(static_cast<double>(done_ns) / static_cast<double>(*options_.to_ns - options_.from_ns));
    } catch (...) {
      stop(std::current_exception());
    }
    lock.lock();
  }
  lock.unlock();
  threads_.clear();
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (const std::bad_alloc&) {
    throw JobError("out of memory: {}", memory_needs(scenario_, options_, channels_).explanation());
  }
}

void Simulation::run_for(const std::function<void()>& read) {
  start();
  try {
    read();
  } catch (...) {
    stop(std::current_exception());
    wait();
  }
  stop();
}

}  // namespace navforge::runtime
