#include <memory>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/io/products/truth_files.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"
#include "navforge/engine/sim/sensors/truth/spoofer_truth.hpp"
#include "navforge/engine/sim/sensors/truth/truth_config.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {
namespace {

/// The body's true state.
struct TruthRecord {
  int64_t t_ns;
  Geodetic place;
  Eigen::Vector3d position_ecef_m;
  Eigen::Vector3d position_map_m;    // east, north and up at the origin
  Eigen::Vector3d velocity_enu_mps;  // east, north and up where the body is
  Attitude attitude;
};

class TruthSource final : public streams::SourceOf<TruthRecord> {
 public:
  TruthSource(std::shared_ptr<const Trajectory> trajectory, const Geodetic& origin, double rate_hz)
      : trajectory_(std::move(trajectory)), map_frame_(origin), clock_(rate_hz) {}

  SampleClock clock() const override { return clock_; }

  void produce(int64_t first, std::span<TruthRecord> out) override {
    for (TruthRecord& record : out) {
      const int64_t t_ns = clock_.time_ns(first++);
      const BodyState state = trajectory_->state_at(t_ns);
      const Geodetic place = geodetic_from_ecef(state.position_ecef_m);
      const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(place).transpose();
      record = {.t_ns = t_ns,
                .place = place,
                .position_ecef_m = state.position_ecef_m,
                .position_map_m = map_frame_.position_m(state.position_ecef_m),
                .velocity_enu_mps = enu_R_ecef * state.velocity_ecef_mps,
                .attitude = attitude_of(enu_R_ecef * state.ecef_R_body)};
    }
  }

 private:
  std::shared_ptr<const Trajectory> trajectory_;
  MapFrame map_frame_;
  SampleClock clock_;
};

/// Learns from the records where the run ends, and tells a function.
class EndSink final : public streams::SinkOf<TruthRecord> {
 public:
  explicit EndSink(std::function<void(int64_t last_ns)> on_end) : on_end_(std::move(on_end)) {}

  void consume(std::span<const TruthRecord> records) override {
    last_ns_ = records.empty() ? last_ns_ : records.back().t_ns;
  }
  void finish() override { on_end_(last_ns_); }

 private:
  std::function<void(int64_t)> on_end_;
  int64_t last_ns_ = kNsPerWeek;
};

streams::RowLayout truth_columns(const TruthRecord& r = {}) {
  return streams::layout_of(
      r, {{"t_ns", r.t_ns, streams::seconds(), "The time of the state."},
          {"lat_deg",
           r.place.lat_deg,
           {"lat_deg", 11},
           "The middle of the rear axle in WGS 84, with the height above the ellipsoid."},
          {"lon_deg", r.place.lon_deg, {"lon_deg", 11}, kAsAbove},
          {"height_m", r.place.height_m, {"height_m", 6}, kAsAbove},
          {"position_ecef_m",
           r.position_ecef_m,
           {"x_ecef_m,y_ecef_m,z_ecef_m", 6},
           "The same point in the Earth-fixed frame."},
          {"position_map_m",
           r.position_map_m,
           {"east_m,north_m,up_m", 6},
           "The same point in the map frame, which is flat, so the ground drops away from it with distance."},
          {"velocity_enu_mps",
           r.velocity_enu_mps,
           {"v_east_mps,v_north_mps,v_up_mps", 6},
           "The velocity, in the level frame where the vehicle is."},
          {"roll_deg",
           r.attitude.roll_deg,
           {"roll_deg", 7},
           "The attitude against that level frame, with the heading from 0 to 360."},
          {"pitch_deg", r.attitude.pitch_deg, {"pitch_deg", 7}, kAsAbove},
          {"heading_deg", r.attitude.heading_deg, {"heading_deg", 7}, kAsAbove}});
}

struct SatelliteRow {
  SignalTruth truth;
  std::array<char, 48> channel;
  std::array<char, 4> satellite;
  std::array<char, 16> signal;
};

streams::RowLayout satellite_columns(const std::vector<Channel>& channels, bool with_rays,
                                     bool with_scintillation, const SatelliteRow& r = {}) {
  const RayTruth& rays = r.truth.rays;
  std::vector<streams::Column> columns = {
      {"t_ns", r.truth.t_ns, streams::seconds(),
       "The time of reception, which the receiver's `clock` does not affect."},
      {"channel", r.channel, {"channel"}, "The names of the channel, the satellite and the signal."},
      {"satellite", r.satellite, {"satellite"}, kAsAbove},
      {"signal", r.signal, {"signal"}, kAsAbove},
      {"azimuth_deg",
       r.truth.azimuth_deg,
       {"azimuth_deg", 4},
       "The satellite's direction from the channel's antenna."},
      {"elevation_deg", r.truth.elevation_deg, {"elevation_deg", 4}, kAsAbove},
      {"pseudorange_m",
       r.truth.pseudorange_m,
       {"pseudorange_m", 4},
       "The range with the satellite's clock, the group delay and the atmosphere, but without the receiver's "
       "clock."},
      {"carrier_cycles",
       r.truth.carrier_cycles,
       {"carrier_cycles", 5},
       "The carrier's range over its wavelength, which grows with range as in RINEX; the phase in the "
       "samples is its negative."},
      {"doppler_hz",
       r.truth.doppler_hz,
       {"doppler_hz", 4},
       "The Doppler shift, which is positive for a satellite that approaches."},
      {"cn0_dbhz",
       r.truth.cn0_dbhz,
       {"cn0_dbhz", 2},
       "The C/N0 against thermal noise, with the antenna's pattern."}};
  if (with_rays) {
    columns.insert(columns.end(),
                   {{"",
                     rays.direct_cn0_dbhz,
                     {"direct_cn0_dbhz", 2},
                     "The direct ray's C/N0 after masks and near edges, or empty where that ray is blocked."},
                    {"", rays.echoes, {"echoes"}, "How many rays arrive besides the direct one."},
                    {"",
                     rays.echo_delay_m,
                     {"echo_delay_m", 4},
                     "The strongest echo's pseudorange, carrier and Doppler, less the direct path's; empty "
                     "with no echo."},
                    {"", rays.echo_lag_cycles, {"echo_lag_cycles", 5}, kAsAbove},
                    {"", rays.echo_doppler_hz, {"echo_doppler_hz", 4}, kAsAbove},
                    {"",
                     rays.echo_cn0_dbhz,
                     {"echo_cn0_dbhz", 2},
                     "The strongest echo's own C/N0, or empty with no echo."},
                    {"",
                     rays.diffracted_cn0_dbhz,
                     {"diffracted_cn0_dbhz", 2},
                     "The C/N0 of a blocked direct ray that bends round an edge, or empty with none."}});
  }
  if (with_scintillation) {
    columns.insert(
        columns.end(),
        {{"scintillation_db",
          r.truth.scintillation_db,
          {"scintillation_db", 2},
          "What scintillation adds to the C/N0 and, within half a cycle, to `carrier_cycles`."},
         {"scintillation_cycles", r.truth.scintillation_cycles, {"scintillation_cycles", 5}, kAsAbove}});
  }
  streams::RowLayout layout = streams::layout_of(r, columns);
  layout.gather = streams::gather_with<SignalTruth>([channels](const SignalTruth& truth, const auto& add) {
    if (!truth.visible) return;
    SatelliteRow row = {truth, streams::padded<48>(channels[truth.channel].name),
                        streams::padded<4>(to_string(truth.satellite)),
                        streams::padded<16>(truth.signal->name)};
    RayTruth& seen = row.truth.rays;
    if (!seen.direct) seen.direct_cn0_dbhz = NAN;
    if (seen.echoes == 0)
      seen.echo_delay_m = seen.echo_lag_cycles = seen.echo_doppler_hz = seen.echo_cn0_dbhz = NAN;
    add(row);
  });
  return layout;
}

}  // namespace

SensorFile sky_file(std::string name, SkyWriter write, const SensorSetup& setup, double bytes_per_s,
                    double fixed_bytes) {
  const int64_t step_ns = setup.sensors[0].make_source({})->clock().time_ns(1);
  const auto make_sink = [=, sky = setup.stage.sky, start = setup.stage.start](const SinkTarget& target) {
    return std::make_unique<EndSink>([=](int64_t last_ns) {
      write(target.path, *sky, {start + target.from_ns, start + std::min(target.to_ns, last_ns + step_ns)});
    });
  };
  return {std::move(name), bytes_per_s, make_sink, fixed_bytes};
}

void read_sensor(const Keys& root, StageConfig& /*stage*/, std::vector<TruthConfig>& configs) {
  constexpr Range kRateHz = {0.001, 10'000};
  const Keys keys = root.object("truth", "How often the truth is written.");
  TruthConfig& truth = configs.emplace_back();
  truth.satellites_rate_hz =
      keys.optional_number("rate_hz", kRateHz, {"Of `truth.csv`.", "100"}).value_or(truth.satellites_rate_hz);
  keys.number("satellites_rate_hz", &truth.satellites_rate_hz, kRateHz,
              {"Of `satellites.csv`.", "`rate_hz` if that is given, or else 10"});
  keys.number("rate_hz", &truth.rate_hz, kRateHz);
  for (const Keys& entry :
       keys.objects("poses", 256, "More files of truth, for estimators and their evaluation.")) {
    truth.poses.push_back(
        {entry.text("frame", "body",
                    "`body`, `lidar`, `camera`, or the name of an IMU, an antenna or one of `cameras`."),
         entry.choice("format", "tum", {"tum", "euroc"},
                      "The file is `truth_FRAME.tum` or `truth_FRAME.csv`.") == 1,
         entry.optional_number("rate_hz", kRateHz,
                               {"Poses a second.", "that of the sensor, or else of `truth.csv`"})});
  }
}

void add_sensor(const TruthConfig& config, SensorSetup& setup) {
  const Stage& stage = setup.stage;
  setup.sensors.push_back({"truth",
                           [=](kernels::Backend) {
                             return std::make_unique<TruthSource>(stage.trajectory, stage.origin.place,
                                                                  config.rate_hz);
                           },
                           truth_columns(),
                           {csv_file("truth.csv", truth_columns(), 190 * config.rate_hz)}});
  if (stage.sky->truth() != nullptr && !stage.sky->truth()->satellites.empty()) {
    const double epoch_bytes = 61 * static_cast<double>(stage.sky->satellites().size());
    setup.sensors[0].files.push_back(
        sky_file("sky.sp3", io::write_sp3, setup, epoch_bytes / 300, 14 * epoch_bytes));
    setup.sensors[0].files.push_back(
        sky_file("sky.clk", io::write_rinex_clock, setup, epoch_bytes / 30, 4 * epoch_bytes));
  }
  if (stage.surroundings && !stage.surroundings->spoofers.empty())
    setup.sensors.push_back(spoofer_truth(stage, config.satellites_rate_hz));
  for (size_t i = 0; i < config.poses.size(); ++i)
    setup.sensors.push_back(pose_truth(config.poses[i], setup.root / "truth" / "poses" / i, setup));
  if (setup.channels.empty()) return;

  constexpr size_t kTypicallyInView = 11;
  double bytes_per_s = 0;
  for (const Channel& channel : setup.channels) {
    const size_t rows = channel.signals.size() * std::min(stage.sky->satellites().size(), kTypicallyInView);
    bytes_per_s += static_cast<double>(rows) * (stage.surroundings ? 115 : 85) * config.satellites_rate_hz;
  }
  const streams::RowLayout rows =
      satellite_columns(setup.channels, stage.surroundings != nullptr, stage.sky->has_scintillation());
  setup.sensors.push_back({.name = "satellites",
                           .make_source =
                               [=, channels = setup.channels](kernels::Backend) {
                                 return std::make_unique<SatelliteTruthSource>(stage, channels,
                                                                               config.satellites_rate_hz);
                               },
                           .rows = rows,
                           .files = {csv_file("satellites.csv", rows, bytes_per_s)},
                           .looks_ahead = true});
}

std::vector<CsvFile> describe_files(const TruthConfig& /*kind*/) {
  return {{"truth.csv", "Every run writes the body's true state.", truth_columns().in_csv()},
          {"satellites.csv",
           "A run with channels writes a row for each channel, visible satellite and signal. The columns up "
           "to `cn0_dbhz` describe\nthe direct path as if nothing blocked it. The later columns are present "
           "only with `surroundings`, and the last two only with scintillation.",
           satellite_columns({}, true, true).in_csv()},
          {"spoofers.csv",
           "A run with spoofers writes a row for each one that is on, as often as for `satellites.csv`.",
           spoofer_columns().in_csv()}};
}

}  // namespace navforge::sim
