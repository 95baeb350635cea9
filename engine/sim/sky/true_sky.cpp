#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/sim/sky/load_sky.hpp"
#include "navforge/engine/sim/world/antenna_pattern.hpp"

namespace navforge::sim {
namespace {

gnss::Episode episode_of(const RunSpan& span, double rise_s, GpsTime start) {
  return {span.from_ns > 0 ? std::optional(start + span.from_ns) : std::nullopt,
          span.to_ns < RunSpan().to_ns ? std::optional(start + span.to_ns) : std::nullopt, rise_s};
}

std::vector<gnss::Tabulated<gnss::TecMap>> load_tec_maps(const TrueSkyConfig& config, const Location& at,
                                                         const LeapTable& leaps, const gnss::TimeSpan& run) {
  constexpr int64_t kLongestMapGapNs = 6 * 3600 * kNsPerSecond;
  auto maps = read_all<std::vector<gnss::Tabulated<gnss::TecMap>>>(config.ionex, leaps, io::read_ionex);
  const auto [first, last] = std::ranges::minmax(maps, {}, &gnss::Tabulated<gnss::TecMap>::time);
  maps = gnss::unbroken_part(std::move(maps), run, kLongestMapGapNs);
  if (!maps.empty()) return maps;
  throw at.error(
      "ionex",
      fmt::format(
          "must cover the run, {} to {} GPS time, with no gap over 6 hours. The maps run from {} to {}",
          to_string(run.first), to_string(run.last), to_string(first.time), to_string(last.time)));
}

gnss::TrueAtmosphere load_atmosphere(const StageConfig& stage, const Location& at, const gnss::Sky& sky,
                                     const gnss::TimeSpan& run, const Geodetic& origin) {
  const TrueSkyConfig& config = stage.sky.truth;
  gnss::TrueAtmosphere air;
  if (!config.ionex.empty()) air.maps = load_tec_maps(config, at, sky.leap_table(), run);
  if (config.typical_errors) air.add_typical_errors(stage.seed);
  if (const auto& storm = config.storm)
    air.storm = {episode_of(storm->span, storm->rise_s, run.first), storm->vertical_m,
                 gnss::TrueAtmosphere::storm_patches(stage.seed)};
  if (const auto& front = config.gradient) {
    air.front = {ecef_R_enu(origin) * enu_direction({front->azimuth_deg, 0}),
                 run.first + ns_from_seconds(front->at_s), front->slope_mm_per_km * 1e-6, front->width_m,
                 front->speed_mps};
  }
  return air;
}

std::vector<gnss::Scintillation> load_scintillation(const TrueSkyConfig& config, const Location& at,
                                                    const gnss::Sky& sky, GpsTime start) {
  std::vector<gnss::Scintillation> all;
  for (const ScintillationConfig& entry : config.scintillation) {
    const Location here = at / "scintillation" / all.size();
    const std::vector<gnss::SatelliteId> satellites = satellites_in_sky(here, entry.satellites, sky);
    for (size_t i = 0; i < all.size(); ++i) {
      const RunSpan& other = config.scintillation[i].span;
      if (other.from_ns < entry.span.to_ns && entry.span.from_ns < other.to_ns &&
          std::ranges::find_first_of(satellites, all[i].satellites) != satellites.end())
        throw at.error(
            "scintillation",
            fmt::format("must give a satellite one entry at a time, but {} and {} overlap", i, all.size()));
    }
    all.push_back({satellites, episode_of(entry.span, entry.tau0_s, start), entry.s4, entry.tau0_s});
  }
  return all;
}

}  // namespace

std::shared_ptr<const gnss::TrueSky> load_true_sky(const StageConfig& stage, const Location& root,
                                                   const LoadedSky& loaded, int64_t duration_ns,
                                                   const Geodetic& origin) {
  const TrueSkyConfig& config = stage.sky.truth;
  if (!config.moves_satellites() && !config.has_own_atmosphere() && config.scintillation.empty() &&
      !config.tides && !config.wind_up)
    return nullptr;
  const Location at = root / "sky";
  const gnss::Sky& sky = *loaded.sky;
  const gnss::TimeSpan run = {loaded.start, loaded.start + duration_ns};
  const auto truth = std::make_shared<gnss::TrueSky>(
      gnss::TrueSky{.seed = stage.seed,
                    .gps_minus_utc_ns = sky.leap_table().gps_minus_utc_s(run.first) * kNsPerSecond,
                    .scintillation = load_scintillation(config, at, sky, run.first),
                    .tides = config.tides,
                    .wind_up = config.wind_up,
                    .gravity_delay = config.is_precise()});
  if (config.has_own_atmosphere()) truth->atmosphere = load_atmosphere(stage, at, sky, run, origin);
  if (!config.moves_satellites()) return truth;

  for (const gnss::SatelliteId satellite : sky.constellation().satellites()) {
    gnss::SatelliteTruth& known = truth->satellites[satellite];
    if (config.typical_errors) known.errors.emplace(satellite, stage.seed);
  }
  if (!config.orbits.empty() || !config.clocks.empty()) add_precise_products(config, at, sky, run, truth);
  for (size_t i = 0; i < config.orbit_faults.size(); ++i) {
    gnss::OrbitFault fault = config.orbit_faults[i].fault;
    check_in_sky(at / "orbit_faults" / i, fault.satellite, sky);
    fault.from = run.first + config.orbit_faults[i].from_ns;
    truth->satellites.at(fault.satellite).faults.push_back(fault);
  }
  return truth;
}

void calibrate_antenna(const TrueSkyConfig& config, const Location& at, Antenna& antenna) {
  if (antenna.antex_type.empty()) return;
  if (config.antex.empty()) throw at.error("antex_type", "needs an ANTEX file in /sky/antex");
  const std::string type = io::padded_antenna_type(antenna.antex_type);
  std::vector<std::string> others;
  std::vector<gnss::AntennaCalibration> found;
  const auto is_wanted = [&](const gnss::AntennaCalibration& entry) {
    if (!entry.satellite) others.push_back(lower_case(entry.type));
    return !entry.satellite && lower_case(entry.type) == lower_case(type);
  };
  for (const std::filesystem::path& path : config.antex) {
    TextFile file(path);
    io::read_antex(file, is_wanted, found);
  }
  if (found.empty())
    throw at.error("antex_type",
                   "must be a model and a radome that /sky/antex has" + config::suggestion(type, others));
  antenna.calibration = std::make_shared<gnss::AntennaCalibration>(found.front());
}

}  // namespace navforge::sim
