#include <fmt/core.h>
#include <algorithm>
#include <string>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/signals/observation.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/io/products/truth_files.hpp"
#include "navforge/engine/io/rinex/rinex_nav_writer.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/gnss_receiver.hpp"
#include "navforge/engine/sim/sensors/noise_reader.hpp"
#include "navforge/engine/sim/sensors/observables/cycle_slips.hpp"
#include "navforge/engine/sim/sensors/observables/observables_config.hpp"
#include "navforge/engine/sim/sensors/observables/rinex_obs.hpp"
#include "navforge/engine/sim/sensors/observables/rtcm_sink.hpp"
#include "navforge/engine/sim/sensors/truth/truth_config.hpp"
#include "navforge/engine/sim/sensors/view_screen.hpp"
#include "navforge/engine/sim/world/wind_up_counter.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {
namespace {

/// Raw measurements at one antenna. A record is an epoch: an Observation for every satellite, and within
/// that for each of the receiver's signals that the satellite sends.
class ObservablesSource final : public streams::SourceOf<gnss::Observation> {
 public:
  ObservablesSource(GnssReceiver receiver, ObservablesConfig config, kernels::Backend backend)
      : receiver_(std::move(receiver)),
        config_(std::move(config)),
        clock_(receiver_.rate_hz),
        wind_up_(receiver_.site) {
    for (const gnss::SatelliteId satellite : receiver_.site.sky->satellites()) {
      for (const gnss::Signal* signal : receiver_.signals) {
        if (receiver_.site.sky->sends(*signal, satellite))
          links_.push_back(make_link(satellite, signal, backend));
      }
    }
  }

  SampleClock clock() const override { return clock_; }
  size_t parts_per_record() const override { return links_.size(); }

  void produce(int64_t first, std::span<gnss::Observation> out) override {
    const Site& site = receiver_.site;
    if (first != next_ && site.needs_rays()) motion_.extend(site, clock_.time_ns(first));
    auto* observation = out.data();
    for (size_t done = 0; done < out.size(); done += links_.size(), ++first) {
      const AntennaPose at = site.pose_at(clock_.time_ns(first));
      const gnss::Viewpoint antenna = site.viewpoint(at);
      const gnss::Passage passage = site.passage(at);
      for (Link& link : links_) *observation++ = observe(link, first, at, antenna, passage);
    }
    next_ = first;
  }

 private:
  struct Link {
    gnss::SatelliteId satellite;
    const gnss::Signal* signal;
    kernels::RandomStream ambiguities;
    SlipHistory slips;
    NoiseReader code_noise_m;
    NoiseReader carrier_noise_m;
    NoiseReader doppler_noise_hz;
    NoiseReader cn0_noise_db;
    std::unique_ptr<Tracker> tracker;
    ViewScreen screen;
  };

  Link make_link(gnss::SatelliteId satellite, const gnss::Signal* signal, kernels::Backend backend) const {
    const auto stream = [&](std::string_view term) {
      return kernels::named_stream(receiver_.seed,
                                   fmt::format("gps/observables/{}/{}/{}/{}", receiver_.site.antenna.name,
                                               to_string(satellite), signal->name, term));
    };
    const auto noise = [&](std::string_view term, double sigma) {
      return NoiseReader(backend, kernels::white_noise(stream(term), sigma));
    };

    std::vector<CycleSlip> slips;
    for (const TimedSlip& timed : config_.timed_slips) {
      if (timed.satellite == satellite && std::ranges::count(timed.signals, signal) > 0 &&
          std::ranges::count(timed.antennas, receiver_.site.antenna.name) > 0) {
        slips.push_back(timed.slip);
      }
    }
    return {satellite,
            signal,
            stream("ambiguity"),
            SlipHistory(std::move(slips), config_.random_slips, stream("slips")),
            noise("code", config_.code_noise_m),
            noise("carrier", config_.carrier_noise_m),
            noise("doppler", config_.doppler_noise_hz),
            noise("cn0", config_.cn0_noise_db),
            receiver_.make_tracker(*signal, satellite)};
  }

  gnss::Observation observe(Link& link, int64_t index, const AntennaPose& at, const gnss::Viewpoint& antenna,
                            const gnss::Passage& passage) {
    gnss::Observation result{at.t_ns, link.satellite, link.signal};
    const gnss::Sky& sky = *receiver_.site.sky;
    const gnss::Signal& signal = *link.signal;
    const GpsTime time = receiver_.site.start + at.t_ns;
    if (!link.screen.may_be_visible(sky, signal, link.satellite, time, at.ecef_m)) return result;
    const gnss::Reception seen = gnss::receive(sky, signal, link.satellite, time, antenna);
    if (!seen.visible) return result;
    const std::optional<Tracked> tracked =
        link.tracker ? link.tracker->track(at) : Tracked{{}, seen.cn0_dbhz};
    if (!tracked) return result;

    const int64_t before_ns = index == 0 ? 0 : clock_.time_ns(index - 1);
    const int64_t locked_since_ns = link.tracker ? link.tracker->locked_since_ns(at.t_ns, motion_) : 0;
    const int64_t slips_before = index == 0 ? 0 : link.slips.until(before_ns).count;
    const SlipHistory::Total slips = link.slips.until(at.t_ns);
    const Detour& error = tracked->error;
    const double scale = tracking_noise_scale(tracked->cn0_dbhz);
    const double carrier_m =
        seen.carrier_range_m(at.ecef_m) + error.carrier_m + scale * link.carrier_noise_m.at(index);

    const double cycles_per_m = signal.carrier_hz(sky, link.satellite) / kSpeedOfLightMps;

    result.tracked = true;
    result.lost_lock = locked_since_ns > before_ns || (config_.flag_slips && slips.count > slips_before);
    result.pseudorange_m = seen.pseudorange_m(at.ecef_m) + error.code_m + scale * link.code_noise_m.at(index);
    result.carrier_cycles = carrier_m * cycles_per_m +
                            wind_up_.cycles(signal, link.satellite, at.t_ns, seen) +
                            static_cast<double>(ambiguity_cycles(link, locked_since_ns) + slips.cycles);
    result.doppler_hz = gnss::doppler_hz(sky, signal, link.satellite, time, passage) -
                        error.carrier_mps * cycles_per_m + scale * link.doppler_noise_hz.at(index);
    result.cn0_dbhz = tracked->cn0_dbhz + link.cn0_noise_db.at(index);
    result.unbroken_since_ns = std::max(locked_since_ns, config_.flag_slips ? slips.last_ns : 0);
    return result;
  }

  // Each new lock has its own.
  int ambiguity_cycles(const Link& link, int64_t locked_since_ns) const {
    constexpr int kMostCycles = 1000;
    if (!config_.ambiguities) return 0;
    const uint32_t draw = kernels::random_words(link.ambiguities, locked_since_ns).v[0];
    return static_cast<int>(draw % (2 * kMostCycles + 1)) - kMostCycles;
  }

  GnssReceiver receiver_;
  ObservablesConfig config_;
  SampleClock clock_;
  WindUpCounter wind_up_;
  std::vector<Link> links_;
  int64_t next_ = 0;
  MotionBound motion_;  // up to the last epoch that was jumped to
};

void warn_of_unseen_slip(const TimedSlip& timed, const GnssReceiver& receiver, int64_t duration_ns) {
  const int64_t t_ns = timed.slip.t_ns;
  if (t_ns >= duration_ns) return;
  if (!gnss::receive(*receiver.site.sky, *timed.signals[0], timed.satellite, receiver.site.start + t_ns,
                     receiver.site.antenna_ecef_m(t_ns))
           .visible)
    warn(fmt::format("{} is not in view at its cycle slip at {} s", to_string(timed.satellite),
                     seconds_from_ns(t_ns)));
}

struct ObservationRow {
  gnss::Observation seen;
  std::array<char, 4> satellite;
  std::array<char, 16> signal;
};

streams::RowLayout observation_columns(const ObservationRow& r = {}) {
  streams::RowLayout layout = streams::layout_of(r, {{"t_ns", r.seen.t_ns},
                                                     {"satellite", r.satellite},
                                                     {"signal", r.signal},
                                                     {"pseudorange_m", r.seen.pseudorange_m},
                                                     {"carrier_cycles", r.seen.carrier_cycles},
                                                     {"doppler_hz", r.seen.doppler_hz},
                                                     {"cn0_dbhz", r.seen.cn0_dbhz},
                                                     {"lost_lock", r.seen.lost_lock}});
  layout.gather = streams::gather_with<gnss::Observation>([](const gnss::Observation& seen, const auto& add) {
    if (seen.tracked)
      add(ObservationRow{seen, streams::padded<4>(to_string(seen.satellite)),
                         streams::padded<16>(seen.signal->name)});
  });
  return layout;
}

Sensor observer(const GnssReceiver& receiver, const ObservablesConfig& config, RinexMarker marker) {
  constexpr double kEpochBytesPerSignal = 36 + 11 * 66;  // with eleven satellites in view
  const std::string name = receiver.site.antenna.name + ".obs";
  return {
      .name = name,
      .make_source =
          [=](kernels::Backend backend) {
            return std::make_unique<ObservablesSource>(receiver, config, backend);
          },
      .rows = observation_columns(),
      .files = {{name, kEpochBytesPerSignal * static_cast<double>(receiver.signals.size()) * receiver.rate_hz,
                 [=](const SinkTarget& target) {
                   return make_rinex_obs(target.path, receiver, marker, target.from_ns);
                 }}},
      .looks_ahead = true};
}

SensorFile rtcm_file(const GnssReceiver& base, int msm, const Location& at) {
  constexpr int64_t kMsNs = 1'000'000;
  if (base.site.start.ns % kMsNs != 0 || SampleClock(base.rate_hz).time_ns(1000) % kNsPerSecond != 0)
    throw at.error("rtcm", "needs a start and a rate_hz that put every epoch on a whole millisecond");
  return {.name = base.site.antenna.name + ".rtcm3",
          .bytes_per_s = static_cast<double>(base.signals.size()) * (190 * base.rate_hz + 25),
          .make_sink = [=](const SinkTarget& target) { return make_rtcm_sink(target.open(), base, msm); },
          .can_be_piped = true};
}

// RINEX 3 serves CNAV's signals for as long as their delays follow from TGD.
int default_nav_version(const SensorSetup& setup) {
  const Stage& stage = setup.stage;
  const auto has_corrections = [&](gnss::SatelliteId satellite) {
    const gnss::Ephemeris p = stage.sky->constellation().broadcast(satellite, stage.start).ephemeris;
    const auto* terms = std::get_if<gnss::GpsTerms>(&p.terms);
    return terms != nullptr && terms->known_delays_s[gnss::GpsTerms::kCnavTgd].has_value();
  };
  for (const gnss::Signal* signal : setup.config.signals_in_use) {
    if (signal->rinex_message == "CNAV" ? std::ranges::any_of(stage.sky->satellites(), has_corrections)
                                        : !signal->rinex_message.empty())
      return 4;
  }
  return 3;
}

}  // namespace

void add_sensor(const ObservablesConfig& config, SensorSetup& setup) {
  const Stage& stage = setup.stage;
  const Location at = setup.root / "observables";
  ObservablesConfig errors = config;
  if (!errors.noise)
    errors.code_noise_m = errors.carrier_noise_m = errors.doppler_noise_hz = errors.cn0_noise_db = 0;
  for (size_t i = 0; i < config.timed_slips.size(); ++i) {
    check_in_sky(at / "cycle_slips" / "events" / i, config.timed_slips[i].satellite, *stage.sky);
    warn_of_unseen_slip(config.timed_slips[i], config.receiver.at(stage.antennas[config.antennas[0]], stage),
                        stage.duration_ns);
  }

  const size_t first = setup.sensors.size();
  for (const size_t antenna : config.antennas)
    setup.sensors.push_back(
        observer(config.receiver.at(stage.antennas[antenna], stage), errors, RinexMarker::kVehicle));
  const int default_version = default_nav_version(setup);
  const auto version = static_cast<int>(config.nav_version.value_or(default_version));
  if (version < default_version)
    warn("sky.nav is RINEX 3, which cannot hold the group delays that these signals' ranges have");
  // Records of about 650 bytes, of which RINEX 4 has up to four for each issue.
  double nav_bytes = 0;
  double nav_bytes_per_s = 0;
  for (const gnss::SatelliteId satellite : stage.sky->satellites()) {
    const double bytes = version == 4 ? 2000 : 650;
    nav_bytes += bytes;
    nav_bytes_per_s += bytes / static_cast<double>(gnss::constants_of(satellite.system).schedule.period_s);
  }
  setup.sensors[first].files.push_back(
      {"sky.nav", nav_bytes_per_s,
       [stage, version](const SinkTarget& target) {
         write_file(target.path, io::rinex_nav_text(*stage.sky, stage.start + target.from_ns,
                                                    stage.start + target.to_ns, version));
         return nullptr;
       },
       nav_bytes});
  if (std::ranges::count(config.receiver.signals, gnss::System::kSbas, &gnss::Signal::system) > 0) {
    constexpr double kBytesPerS = 3 * 90;  // with three satellites in view
    setup.sensors[0].files.push_back(sky_file("sky.ems", io::write_ems, setup, kBytesPerS));
  }
  if (!stage.base || !setup.config.base) return;
  errors.random_slips = {};  // a base station has a clear sky
  const GnssReceiver base = config.receiver.at(*stage.base, stage);
  setup.sensors.push_back(observer(base, errors, RinexMarker::kStation));
  if (const std::optional<int> msm = setup.config.base->msm)
    setup.sensors.back().files.push_back(rtcm_file(base, *msm, at / "base"));
}

}  // namespace navforge::sim
