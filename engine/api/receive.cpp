#include "navforge/engine/api/state.hpp"
#include "navforge/engine/jobs/receive/job.hpp"

namespace navforge::api {
namespace {

// clang-format off
struct AcquisitionRow {
  receiver::Acquisition found;
  std::array<char, 4> satellite;
  std::array<char, 16> signal;

  static streams::RowLayout columns() {
    const AcquisitionRow r = {};
    return streams::layout_of(r, {{"t_ns", r.found.t_ns}, {"satellite", r.satellite}, {"signal", r.signal},
        {"frequency_channel", r.found.frequency_channel}, {"doppler_hz", r.found.doppler_hz},
        {"code_phase_chips", r.found.code_phase_chips}, {"cn0_dbhz", r.found.cn0_dbhz}});
  }
};

struct FixRow {
  receiver::Fix fix;
  Attitude attitude;

  static streams::RowLayout columns() {
    const FixRow r = {};
    const receiver::Fix& f = r.fix;
    return streams::layout_of(r, {{"t_ns", f.t_ns},
        {"lat_deg", f.place.lat_deg}, {"lon_deg", f.place.lon_deg}, {"height_m", f.place.height_m},
        {"position_ecef_m", f.position_ecef_m}, {"velocity_enu_mps", f.velocity_enu_mps},
        {"position_covariance_enu_m2", f.position_covariance_enu_m2},
        {"velocity_covariance_enu_m2ps2", f.velocity_covariance_enu_m2ps2},
        {"clock_m", f.clock_m}, {"clock_mps", f.clock_mps}, {"satellites", f.satellites},
        {"hdop", f.hdop}, {"vdop", f.vdop}, {"roll_deg", r.attitude.roll_deg},
        {"pitch_deg", r.attitude.pitch_deg}, {"heading_deg", r.attitude.heading_deg}});
  }
};
// clang-format on

struct Gatherer final : receiver::Listener {
  void acquired(const receiver::Acquisition& found) override {
    acquisitions.push_back(
        {found, streams::padded<4>(to_string(found.satellite)), streams::padded<16>(found.signal->name)});
  }
  void measured(const receiver::Epoch& /*epoch*/, const std::optional<receiver::Fix>& fix) override {
    if (fix) fixes.push_back({*fix, fix->array ? fix->array->attitude : Attitude{NAN, NAN, NAN}});
  }

  std::vector<AcquisitionRow> acquisitions;
  std::vector<FixRow> fixes;
};

reception::Options job_options(const ReceiveOptions& given, const std::optional<Channel>& channel) {
  reception::Options options = {.channels = given.channels,
                                .antennas_m = given.antennas_m,
                                .invert_spectrum = given.invert_spectrum,
                                .signals = given.signals,
                                .satellites = given.satellites,
                                .ephemerides = {given.ephemeris.begin(), given.ephemeris.end()},
                                .rate_hz = given.rate_hz,
                                .max_doppler_hz = given.max_doppler_hz,
                                .pll_hz = given.pll_bandwidth_hz,
                                .dll_hz = given.dll_bandwidth_hz,
                                .elevation_mask_deg = given.elevation_mask_deg,
                                .troposphere = given.troposphere,
                                .no_ionosphere = !given.ionosphere,
                                .no_nulling = !given.nulling,
                                .vector = given.vector,
                                .imu = given.imu,
                                .no_imu = !given.with_imu,
                                .filter = given.filter.string(),
                                .backend = given.backend,
                                .force = given.force};
  if (!given.output.empty()) options.folder = given.output.string();
  if (!given.start.empty()) options.start = given.start;
  if (!channel) return options;
  options.format = channel->format;
  options.sample_rate_hz = channel->sample_rate_hz;
  options.lo_hz = channel->lo_hz;
  if (channel->bandwidth_hz != 0) options.bandwidth_hz = channel->bandwidth_hz;
  if (options.signals.empty()) options.signals = channel->signals;
  return options;
}

template <class... JobArguments>
Reception run_reception(const Poll& poll, const JobArguments&... arguments) {
  Gatherer gatherer;
  translated([&] { reception::Job(arguments...).run(gatherer, poll ? poll : Poll([] {})); });
  return {table_of(std::move(gatherer.acquisitions)), table_of(std::move(gatherer.fixes))};
}

}  // namespace

Reception receive(const Scenario& scenario, const ReceiveOptions& options, const Poll& poll) {
  return run_reception(poll, job_options(options, std::nullopt), ScenarioState::of(scenario)->scenario);
}

Reception receive(std::span<const std::byte> samples, const Channel& channel, const ReceiveOptions& options,
                  const Poll& poll) {
  return run_reception(poll, job_options(options, channel), channel.name, samples);
}

Reception receive_files(const std::vector<std::filesystem::path>& inputs,
                        const std::optional<Channel>& channel, const ReceiveOptions& options,
                        const Poll& poll) {
  reception::Options with_inputs = job_options(options, channel);
  with_inputs.inputs.assign(inputs.begin(), inputs.end());
  return run_reception(poll, with_inputs);
}

}  // namespace navforge::api
