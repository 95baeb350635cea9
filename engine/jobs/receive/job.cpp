#include "navforge/engine/jobs/receive/job.hpp"

#include <future>
#include <set>
#include <thread>

#include "navforge/engine/core/base/checked.hpp"
#include "navforge/engine/core/base/cores.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/jobs/receive/imu_source.hpp"
#include "navforge/engine/jobs/receive/output.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"

namespace navforge::reception {
namespace {

// About how long the first round of the search would take: 12 ms of samples for each of 32 satellites, with
// two bins for each cycle a period and four points of FFT for each edge of the code.
double search_cpu_s(const std::vector<receiver::Input>& inputs, const receiver::Config& config) {
  constexpr double kPointS = 1e-9;
  const double satellites = config.satellites.empty() ? 32 : static_cast<double>(config.satellites.size());
  std::set<const gnss::Signal*> signals;
  for (const receiver::Input& input : inputs) signals.insert(input.signals.begin(), input.signals.end());
  double points = 0;
  for (const gnss::Signal* signal : signals) {
    const double bins = 4 * config.max_doppler_hz * seconds_from_ns(signal->components[0].code_period_ns);
    points += satellites * bins * 4 * signal->edge_rate_hz * 0.012;
  }
  return points * kPointS;
}

receiver::Config config_of(const Options& options) {
  receiver::Config config = {.backend = runtime::choose_backend(options.backend),
                             .nulling = !options.no_nulling,
                             .vector = options.vector};
  const auto set = [](double& value, const char* flag, std::optional<double> given, double least,
                      double most) { value = checked(flag, given.value_or(value), least, most); };
  set(config.rate_hz, "--rate", options.rate_hz, 1, 25);
  set(config.max_doppler_hz, "--max-doppler", options.max_doppler_hz, 0, 200'000);
  set(config.loops.pll_hz, "--pll-bandwidth", options.pll_hz, 2, 50);
  set(config.loops.dll_hz, "--dll-bandwidth", options.dll_hz, 0.01, 10);
  set(config.fix.elevation_mask_deg, "--elevation-mask", options.elevation_mask_deg, -90, 90);
  config.threads =
      static_cast<size_t>(checked("--threads", options.threads.value_or(available_cores()), 1, 1024));
  config.fix.ionosphere = !options.no_ionosphere;
  if (options.troposphere == "on") {
    config.fix.troposphere = receiver::Troposphere::kOn;
  } else if (options.troposphere == "off") {
    config.fix.troposphere = receiver::Troposphere::kOff;
  } else if (options.troposphere != "auto") {
    throw InputError("--troposphere is \"{}\"; it must be auto, on or off", excerpt(options.troposphere));
  }
  for (const std::string& name : options.satellites) {
    const std::optional<gnss::SatelliteId> satellite = gnss::parse_satellite(name);
    if (!satellite)
      throw InputError("--satellites has \"{}\"; each must be like G01, E11 or C30", excerpt(name));
    config.satellites.push_back(*satellite);
  }
  return config;
}

// The ionosphere is that of the file nearest to the start, if that is known.
void add_assistance(const Options& options, receiver::Config& config) {
  io::NavigationData data;
  gnss::Systems systems;
  for (const gnss::SystemFacts& facts : gnss::kSystems) systems.insert(facts.system);
  for (const std::string& path : options.ephemerides) {
    const size_t earlier_count = data.records.size();
    TextFile file(path);
    io::read_rinex_nav(file, systems, data);
    if (data.records.size() == earlier_count) throw InputError("{} holds no ephemerides", path);
  }
  config.ephemerides = gnss::screen_records(std::move(data.records)).ephemerides;
  const auto age_ns = [&](GpsTime time) { return config.start ? std::abs(time - *config.start) : 0; };
  if (!options.ephemerides.empty() &&
      std::ranges::all_of(config.ephemerides, [&](const gnss::Ephemeris& given) {
        return age_ns(given.toe) > kSecondsPerDay * kNsPerSecond;
      })) {
    warn("--ephemeris has nothing usable within a day of the start");
  }
  const auto nearest =
      std::ranges::min_element(data.klobuchar, {}, [&](const auto& model) { return age_ns(model.time); });
  if (nearest != data.klobuchar.end()) config.klobuchar = nearest->value;
}

// A single input is searched for every wanted signal. Of several, each keeps the wanted ones that it has.
void narrow_signals(std::vector<receiver::Input>& inputs, const std::vector<const gnss::Signal*>& wanted) {
  if (wanted.empty()) return;
  if (inputs.size() == 1) inputs[0].signals = wanted;
  for (const gnss::Signal* signal : wanted) {
    if (std::ranges::none_of(
            inputs, [&](const auto& input) { return std::ranges::count(input.signals, signal) > 0; }))
      throw InputError("--signals has {}, which none of the inputs holds", signal->name);
  }
  for (receiver::Input& input : inputs)
    std::erase_if(input.signals,
                  [&](const gnss::Signal* signal) { return std::ranges::count(wanted, signal) == 0; });
}

Source open_inputs(const Options& options, kernels::Backend backend) {
  if (options.inputs.size() == 1) {
    const std::filesystem::path file = options.inputs[0];
    if (file.extension() == ".json" || file.extension() == ".jsonc")
      return simulated_source(sim::load_scenario(file, options.settings), options, backend);
  }
  return recorded_source(options);
}

// Reads on another thread, so that `poll` is called while a pipe is silent. If `poll` throws, that read is
// abandoned. It may then outlive the receiver, so it shares the source and has a buffer of its own.
receiver::ByteSource polled(receiver::ByteSource read, const std::function<void()>& poll) {
  return [source = std::make_shared<receiver::ByteSource>(std::move(read)),
          buffer = std::make_shared<std::vector<std::byte>>(), &poll](std::span<std::byte> out) {
    buffer->resize(out.size());
    std::packaged_task<size_t()> task([source, buffer] { return (*source)(*buffer); });
    std::future<size_t> filled = task.get_future();
    std::thread(std::move(task)).detach();
    while (filled.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) poll();
    const size_t count = filled.get();
    std::copy_n(buffer->begin(), count, out.begin());
    return count;
  };
}

// Passes each event on to several listeners, and polls.
struct Relay final : receiver::Listener {
  explicit Relay(const std::function<void()>& to_call) : poll(to_call) {}

  void started() override {
    for (Listener* listener : listeners) listener->started();
  }
  void acquired(const receiver::Acquisition& found) override {
    for (Listener* listener : listeners) listener->acquired(found);
  }
  void alerted(const receiver::Alert& alert) override {
    for (Listener* listener : listeners) listener->alerted(alert);
  }
  void measured(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) override {
    for (Listener* listener : listeners) listener->measured(epoch, fix);
  }
  void reached(int64_t t_ns) override {
    poll();
    for (Listener* listener : listeners) listener->reached(t_ns);
  }
  void stopped(const receiver::Broadcasts& broadcasts) override {
    for (Listener* listener : listeners) listener->stopped(broadcasts);
  }

  const std::function<void()>& poll;
  std::vector<Listener*> listeners;
};

}  // namespace

Job::Job(Options options)
    : options_(std::move(options)), config_(config_of(options_)), source_(open_inputs(options_, backend())) {
  prepare();
}

Job::Job(Options options, sim::Scenario scenario)
    : options_(std::move(options)),
      config_(config_of(options_)),
      source_(simulated_source(std::move(scenario), options_, backend())) {
  prepare();
}

Job::Job(Options options, const std::string& name, std::span<const std::byte> samples)
    : options_(std::move(options)),
      config_(config_of(options_)),
      source_(memory_source(name, samples, options_)) {
  prepare();
}

void Job::prepare() {
  config_.start = source_.start;
  config_.leaps = source_.leaps;
  if (options_.start) {
    const std::optional<CalendarTime> time = parse_calendar(*options_.start);
    if (!time)
      throw InputError("--start is \"{}\"; it must be like 2022-01-01T02:00:24", excerpt(*options_.start));
    config_.start = gps_time_from_gps_calendar(*time) - source_.from_ns;
  }
  narrow_signals(source_.inputs, signals_named(options_.signals));
  add_assistance(options_, config_);
  config_.inertial = open_imu(options_, source_, config_.start);
  config_.backend =
      backend_for(config_.backend, runtime::GpuWork::kSearch, search_cpu_s(source_.inputs, config_));
}

std::optional<double> Job::share_before(int64_t t_ns) const {
  if (!source_.to_ns) return std::nullopt;
  return seconds_from_ns(t_ns - source_.from_ns) / seconds_from_ns(*source_.to_ns - source_.from_ns);
}

receiver::Summary Job::run(receiver::Listener& listener, const std::function<void()>& poll) {
  Relay relay(poll);
  std::optional<Output> output;
  if (options_.folder) relay.listeners.push_back(&output.emplace(options_, source_, config_.rate_hz));
  relay.listeners.push_back(&listener);
  if (!source_.to_ns) {
    for (receiver::Input& input : source_.inputs) input.read = polled(std::move(input.read), poll);
  }
  receiver::Summary summary = run_receiver(std::move(source_.inputs), config_, relay);
  // A failed simulation looks like the end of the input. So does Ctrl-C, which also ends a pipe's writer.
  try {
    source_.wait();
    poll();
  } catch (...) {
    relay.stopped(summary.broadcasts);
    throw;
  }
  if (output) output->commit(summary.broadcasts);
  return summary;
}

}  // namespace navforge::reception
