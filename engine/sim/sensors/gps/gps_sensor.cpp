#include <algorithm>

#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/gnss_receiver.hpp"
#include "navforge/engine/sim/sensors/gps/gps_config.hpp"
#include "navforge/engine/sim/sensors/gps/gps_fix_record.hpp"
#include "navforge/engine/sim/sensors/gps/gps_fix_solver.hpp"
#include "navforge/engine/sim/sensors/gps/nmea_writer.hpp"
#include "navforge/engine/sim/sensors/noise_reader.hpp"
#include "navforge/engine/sim/sensors/view_screen.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {
namespace {

SkyView view_in_outage(SkyView view) {
  view.used_count = 0;
  view.hdop = view.vdop = 0;
  for (SatelliteInView& slot : view.slots) slot.tracked = slot.used = false;
  return view;
}

/// Fixes: the antenna's truth, plus each satellite's errors as a least-squares solution passes them on.
class GpsFixSource final : public streams::SourceOf<GpsFix> {
 public:
  GpsFixSource(GnssReceiver receiver, GpsConfig config, const Geodetic& origin, kernels::Backend backend)
      : receiver_(std::move(receiver)),
        config_(std::move(config)),
        map_frame_(origin),
        clock_(receiver_.rate_hz) {
    const gnss::Sky& sky = *receiver_.site.sky;
    if (sky.truth() != nullptr && sky.truth()->leaves_errors()) broadcast_sky_ = sky.with_truth(nullptr);
    if (!config_.noise) config_.range_noise_m = config_.range_bias_m = config_.range_rate_noise_mps = 0;
    const double correlation_samples = config_.range_bias_correlation_s * clock_.rate_hz();
    for (const gnss::SatelliteId satellite : receiver_.site.sky->satellites()) {
      const auto signal = std::ranges::find_if(receiver_.signals, [&](const gnss::Signal* row) {
        return receiver_.site.sky->sends(*row, satellite);
      });
      if (signal == receiver_.signals.end()) continue;
      const auto stream = [&](const char* term) {
        return kernels::named_stream(receiver_.seed, "gps/" + to_string(satellite) + "/" + term);
      };
      links_.push_back({satellite,
                        *signal,
                        {backend, kernels::white_noise(stream("range_noise"), 1)},
                        {backend, kernels::gauss_markov(stream("range_bias"), 1, correlation_samples, 1)},
                        {backend, kernels::white_noise(stream("range_rate_noise"), 1)},
                        receiver_.make_tracker(**signal, satellite)});
    }
  }

  SampleClock clock() const override { return clock_; }

  void produce(int64_t first, std::span<GpsFix> out) override {
    for (GpsFix& fix : out) {
      const int64_t index = first++;
      fix = unmeasured_fix(index);
      if (fix.valid()) measure(index, fix);
    }
  }

  /// What `measure` adds to the truth, for many seeds. The geometry is the same for all.
  kernels::ErrorModel error_model(const kernels::NoiseSlice& slice) {
    struct Tables {
      std::vector<kernels::FixErrors::Range> ranges;
      std::vector<int64_t> bounds = {0};
    };
    const auto tables = std::make_shared<Tables>();
    kernels::ErrorModel model = {.tables = tables};
    std::map<const Link*, int64_t> first_process;
    for (int64_t index = slice.first; index < slice.first + slice.samples; ++index) {
      const bool is_valid = unmeasured_fix(index).valid();
      for (Eigen::Index column = 0; is_valid && column < std::ssize(used_); ++column) {
        const UsedLink& used = used_[column];
        if (first_process.try_emplace(used.link, std::ssize(model.processes)).second) {
          for (const NoiseReader* term :
               {&used.link->range_noise, &used.link->range_bias, &used.link->range_rate_noise})
            model.processes.push_back(term->process());
        }
        kernels::FixErrors::Range range = {.noise_m = config_.range_noise_m * used.noise_scale,
                                           .bias_m = config_.range_bias_m,
                                           .error_m = used.error_m,
                                           .noise_mps = config_.range_rate_noise_mps * used.noise_scale,
                                           .error_mps = used.error_mps,
                                           .first_process = first_process[used.link]};
        Eigen::Vector<double, 6>::Map(range.gains) << position_.gain.col(column), velocity_.gain.col(column);
        tables->ranges.push_back(range);
      }
      tables->bounds.push_back(std::ssize(tables->ranges));
    }
    model.columns = kernels::FixErrors{tables->ranges, tables->bounds};
    return model;
  }

 private:
  /// The errors have unit variance.
  struct Link {
    gnss::SatelliteId satellite;
    const gnss::Signal* signal;
    NoiseReader range_noise;
    NoiseReader range_bias;
    NoiseReader range_rate_noise;
    std::unique_ptr<Tracker> tracker;
    ViewScreen screen;
  };
  struct UsedLink {
    Link* link;
    Eigen::Vector3d sight_enu;
    double noise_scale;
    double error_m;  // from multipath, the satellite's events and the true sky
    double error_mps;
  };

  GpsFix unmeasured_fix(int64_t index) {
    // A line of sight turns by 0.01 degrees a second, so the range model need not run more often than that.
    // Multipath changes from one fix to the next.
    const int64_t fixes_per_survey =
        receiver_.site.needs_rays() ? 1 : std::max<int64_t>(1, static_cast<int64_t>(clock_.rate_hz()));
    survey(index - index % fixes_per_survey);
    const int64_t t_ns = clock_.time_ns(index);
    const bool in_outage = std::ranges::any_of(config_.outages, [&](const Interval& outage) {
      return outage.from_ns <= t_ns && t_ns < outage.to_ns;
    });
    return {t_ns, t_ns + latency_ns(index), in_outage ? view_in_outage(view_) : view_};
  }

  void survey(int64_t index) {
    if (index == surveyed_index_) return;
    surveyed_index_ = index;
    const gnss::Sky& sky = *receiver_.site.sky;
    const GpsTime time = receiver_.site.start + clock_.time_ns(index);
    const gnss::Viewpoint antenna(receiver_.site.antenna_ecef_m(time - receiver_.site.start));
    const AntennaPose pose = receiver_.site.pose_at(time - receiver_.site.start);

    view_ = {};
    used_.clear();
    for (Link& link : links_) {
      if (!link.screen.may_be_visible(sky, *link.signal, link.satellite, time, antenna.ecef_m)) continue;
      const gnss::Reception seen = gnss::receive(sky, *link.signal, link.satellite, time, antenna);
      if (!seen.visible) continue;
      const std::optional<Tracked> tracked =
          link.tracker ? link.tracker->track(pose) : Tracked{{}, seen.cn0_dbhz};
      const bool usable =
          tracked && gnss::is_healthy(sky.constellation().broadcast(link.satellite, time).ephemeris,
                                      link.signal->rinex_code[0]);
      view_.slots[view_.count++] = {.satellite = link.satellite,
                                    .azimuth_deg = static_cast<float>(seen.azimuth_deg),
                                    .elevation_deg = static_cast<float>(seen.elevation_deg),
                                    .cn0_dbhz = tracked ? static_cast<float>(tracked->cn0_dbhz) : 0,
                                    .tracked = tracked.has_value(),
                                    .used = usable};
      if (!usable) continue;
      used_.push_back({&link, antenna.enu_R_ecef * (seen.satellite_ecef_m - antenna.ecef_m).normalized(),
                       tracking_noise_scale(tracked->cn0_dbhz),
                       tracked->error.code_m + seen.fault_m + model_error_m(link, time, antenna, seen),
                       tracked->error.carrier_mps + seen.fault_mps});
    }

    solve();
  }

  // What is left of a range once the broadcast orbit, clock and atmosphere have been taken off it.
  double model_error_m(const Link& link, GpsTime time, const gnss::Viewpoint& antenna,
                       const gnss::Reception& seen) const {
    if (!broadcast_sky_) return 0;
    return seen.pseudorange_m(antenna.ecef_m) -
           gnss::receive(*broadcast_sky_, *link.signal, link.satellite, time, antenna)
               .pseudorange_m(antenna.ecef_m);
  }

  void solve() {
    const double sky_error_m = broadcast_sky_ && config_.noise ? GpsConfig::kTypicalSkyErrorM : 0;
    const auto count = static_cast<int>(used_.size());
    Eigen::Matrix3Xd sights(3, count);
    Eigen::ArrayXd scales(count);
    for (int i = 0; i < count; ++i) {
      sights.col(i) = used_[i].sight_enu;
      scales[i] = used_[i].noise_scale;
    }
    const auto dilution = solve_ranges(sights, Eigen::VectorXd::Ones(count));
    const auto position =
        solve_ranges(sights, (config_.range_noise_m * scales).square() +
                                 std::pow(std::hypot(config_.range_bias_m, sky_error_m), 2));
    const auto velocity = solve_ranges(sights, (config_.range_rate_noise_mps * scales).square());
    if (!dilution || !position || !velocity || std::sqrt(dilution->covariance.trace()) > config_.pdop_mask) {
      for (SatelliteInView& slot : view_.slots) slot.used = false;
      return;
    }
    view_.used_count = count;
    view_.hdop = std::sqrt(dilution->covariance(0, 0) + dilution->covariance(1, 1));
    view_.vdop = std::sqrt(dilution->covariance(2, 2));
    position_ = *position;
    velocity_ = *velocity;
  }

  void measure(int64_t index, GpsFix& fix) {
    Eigen::Vector3d error_enu_m = Eigen::Vector3d::Zero();
    Eigen::Vector3d error_enu_mps = Eigen::Vector3d::Zero();
    Eigen::Index column = 0;
    for (const UsedLink& used : used_) {
      const double range_m = config_.range_noise_m * used.noise_scale * used.link->range_noise.at(index) +
                             config_.range_bias_m * used.link->range_bias.at(index) + used.error_m;
      const double rate_mps =
          config_.range_rate_noise_mps * used.noise_scale * used.link->range_rate_noise.at(index) +
          used.error_mps;
      error_enu_m += position_.gain.col(column) * range_m;
      error_enu_mps += velocity_.gain.col(column++) * rate_mps;
    }

    const BodyState body = receiver_.site.trajectory->state_at(fix.t_ns);
    const Eigen::Vector3d& antenna_body_m = receiver_.site.antenna.mount.position_body_m;
    const Eigen::Vector3d antenna_ecef_m = body.point_position_ecef_m(antenna_body_m);
    const Eigen::Matrix3d ecef_R_local = ecef_R_enu(geodetic_from_ecef(antenna_ecef_m));
    fix.position_ecef_m = antenna_ecef_m + ecef_R_local * error_enu_m;
    fix.position_map_m = map_frame_.position_m(fix.position_ecef_m);
    fix.place = geodetic_from_ecef(fix.position_ecef_m);
    fix.velocity_enu_mps =
        ecef_R_local.transpose() * body.point_velocity_ecef_mps(antenna_body_m) + error_enu_mps;
    fix.position_covariance_enu_m2 = position_.covariance;
    fix.velocity_covariance_enu_m2ps2 = velocity_.covariance;
  }

  int64_t latency_ns(int64_t index) const {
    const uint32_t draw =
        kernels::random_words(kernels::named_stream(receiver_.seed, "gps/latency"), index).v[0];
    return ns_from_seconds(config_.latency_s) +
           static_cast<int64_t>(draw * 0x1p-32 *
                                static_cast<double>(ns_from_seconds(config_.latency_jitter_s)));
  }

  GnssReceiver receiver_;
  GpsConfig config_;
  MapFrame map_frame_;
  SampleClock clock_;
  std::vector<Link> links_;
  std::optional<gnss::Sky> broadcast_sky_;  // if the true one differs from it

  // The geometry at one fix, which serves those of the next second.
  int64_t surveyed_index_ = -1;
  SkyView view_;
  std::vector<UsedLink> used_;
  RangeSolution position_;
  RangeSolution velocity_;
};

streams::RowLayout gps_columns(const GpsFix& r = {}) {
  return streams::layout_of(
      r,
      {{"t_ns", r.t_ns, streams::seconds(),
        "The time at which the fix is valid, and by which slices are cut."},
       {"lat_deg",
        r.place.lat_deg,
        {"lat_deg", 10},
        "The antenna's position in WGS 84, with the height above the ellipsoid."},
       {"lon_deg", r.place.lon_deg, {"lon_deg", 10}, kAsAbove},
       {"height_m", r.place.height_m, {"height_m", 5}, kAsAbove},
       {"position_ecef_m",
        r.position_ecef_m,
        {"x_ecef_m,y_ecef_m,z_ecef_m", 5},
        "The same point in the Earth-fixed frame."},
       {"", r.position_map_m, {"east_m,north_m,up_m", 5}, "The same point in the map frame."},
       {"velocity_enu_mps",
        r.velocity_enu_mps,
        {"v_east_mps,v_north_mps,v_up_mps", 5},
        "The antenna's velocity along the local axes."},
       {"position_covariance_enu_m2",
        r.position_covariance_enu_m2,
        {"cov_ee_m2,cov_en_m2,cov_eu_m2,cov_nn_m2,cov_nu_m2,cov_uu_m2", 10},
        "The position's covariance along the local axes, with the white and the correlated error together."},
       {"velocity_covariance_enu_m2ps2",
        r.velocity_covariance_enu_m2ps2,
        {"cov_v_ee_m2ps2,cov_v_en_m2ps2,cov_v_eu_m2ps2,cov_v_nn_m2ps2,cov_v_nu_m2ps2,cov_v_uu_m2ps2", 10},
        "The velocity's covariance along the local axes."},
       {"satellites",
        r.view.used_count,
        {"satellites"},
        "The number of satellites used, and their horizontal and vertical dilution of precision."},
       {"hdop", r.view.hdop, {"hdop", 3}, kAsAbove},
       {"vdop", r.view.vdop, {"vdop", 3}, kAsAbove},
       {"arrival_ns", r.arrival_ns, streams::seconds("arrival_s"),
        "The time at which the receiver hands the fix over, which is never out of order."}});
}

class NmeaSink final : public streams::SinkOf<GpsFix> {
 public:
  NmeaSink(OutputFile file, NmeaWriter writer) : writer_(std::move(writer)), file_(std::move(file)) {}

  void consume(std::span<const GpsFix> fixes) override {
    std::string sentences;
    for (const GpsFix& fix : fixes) writer_.append(fix, sentences);
    file_.write(sentences);
  }
  void finish() override { file_.close(); }

 private:
  NmeaWriter writer_;
  OutputFile file_;
};

}  // namespace

void add_sensor(const GpsConfig& config, SensorSetup& setup) {
  const Stage& stage = setup.stage;
  GpsConfig gps = config;
  if (const Location at = setup.root / "gps"; !at.has("outages") && !stage.gps_hidden.empty()) {
    if (stage.gps_hidden.size() > kMostEvents)
      throw InputError("the trajectory's file hides GPS {} times; the most is {}", stage.gps_hidden.size(),
                       kMostEvents);
    gps.outages = stage.gps_hidden;
    config::Json outages;
    for (const Interval& outage : gps.outages)
      outages.push_back(
          {{"from_s", seconds_from_ns(outage.from_ns)}, {"to_s", seconds_from_ns(outage.to_ns)}});
    at.fill("outages", outages);
  }
  const GnssReceiver receiver = gps.receiver.at(stage.antennas[gps.antenna], stage);
  const NmeaWriter nmea(stage.sky->leap_table(), stage.start, receiver.rate_hz, gps.geoid_separation_m,
                        receiver.signals);
  const auto has_fix = [](const std::byte* row) { return reinterpret_cast<const GpsFix*>(row)->valid(); };
  const double nmea_bytes = 250 + 8.7 * static_cast<double>(stage.sky->satellites().size());
  setup.sensors.push_back(
      {"gps",
       [=](kernels::Backend backend) {
         return std::make_unique<GpsFixSource>(receiver, gps, stage.origin.place, backend);
       },
       gps_columns(),
       {csv_file("gps.csv", gps_columns(), 280 * receiver.rate_hz, has_fix),
        {"gps.nmea", nmea_bytes * receiver.rate_hz,
         [nmea](const SinkTarget& target) { return std::make_unique<NmeaSink>(target.open(), nmea); }, 0,
         true}}});
  setup.sensors.back().make_error_model = [=](const kernels::NoiseSlice& slice) {
    return GpsFixSource(receiver, gps, stage.origin.place, {}).error_model(slice);
  };
}

std::vector<CsvFile> describe_files(const GpsConfig& /*kind*/) {
  return {{"gps.csv", "A run with `gps` writes a row for each fix. An epoch with no fix has no row.",
           gps_columns().in_csv()}};
}

}  // namespace navforge::sim
