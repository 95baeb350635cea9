// A receiver's RINEX observations against satellites.csv.

#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/io/rinex/rinex_obs.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"
#include "navforge/engine/jobs/score/true_ranges.hpp"

namespace navforge::score {
namespace {

std::string antenna_of_observations(const Run& run, const Options& options,
                                    const std::filesystem::path& path) {
  if (!options.receiver_antenna.empty()) return options.receiver_antenna;
  const std::string stem = path.stem();
  const bool is_named_after_one = std::ranges::count(run.config.antennas, stem, &sim::Antenna::name) > 0 ||
                                  (run.config.base && run.config.base->antenna.name == stem);
  return is_named_after_one ? stem : runtime::antenna_of_result(run.config, run.folder, path).name;
}

// An epoch is stamped by the receiver's clock, whose error is in all its pseudoranges too. Satellites move by
// up to 0.9 m in a millisecond of that.
double clock_ahead_s(const TrueRanges& truth, std::span<const gnss::Observation> epoch, double stamp_s) {
  std::vector<double> ahead_m;
  for (const gnss::Observation& seen : epoch) {
    if (const auto range = truth.at(*seen.signal, seen.satellite, stamp_s); range && seen.tracked)
      ahead_m.push_back(seen.pseudorange_m - range->pseudorange_m);
  }
  return evaluation::finite_median(std::move(ahead_m)) / kSpeedOfLightMps;
}

evaluation::Residual residual_of(const gnss::Observation& seen, const TrueRange& range) {
  const auto stated = [](double value) { return value == 0 ? NAN : value; };
  return {.satellite = seen.satellite.prn,
          .wavelength_m = range.wavelength_m,
          .code_m = seen.pseudorange_m - range.pseudorange_m,
          .carrier_m = (stated(seen.carrier_cycles) - range.carrier_cycles) * range.wavelength_m,
          .doppler_hz = stated(seen.doppler_hz) - range.doppler_hz,
          .cn0_db = stated(seen.cn0_dbhz) - range.cn0_dbhz,
          .true_cn0_dbhz = range.cn0_dbhz,
          .warns_of_slip = seen.lost_lock || seen.half_cycle_unknown};
}

ScoredObservations score_file(const Run& run, const Options& options, const std::filesystem::path& path,
                              Interval scored) {
  ScoredObservations result = {path.filename(), antenna_of_observations(run, options, path)};
  TrueRanges truth(run, result.antenna);
  io::RinexObsReader reader(path, truth.signals());
  std::vector<gnss::Observation> epoch;
  while (const std::optional<GpsTime> time = reader.next(epoch)) {
    const int64_t t_ns = *time - run.start;
    if (t_ns < scored.from_ns || t_ns >= scored.to_ns) continue;
    const double stamp_s = seconds_from_ns(t_ns);
    truth.advance(stamp_s);
    const double t_s = stamp_s - clock_ahead_s(truth, epoch, stamp_s);
    std::map<std::string_view, std::vector<evaluation::Residual>> by_signal;
    for (const gnss::Observation& seen : epoch) {
      if (!seen.tracked) continue;
      const std::optional<TrueRange> range = truth.at(*seen.signal, seen.satellite, t_s);
      if (range) {
        by_signal[seen.signal->name].push_back(residual_of(seen, *range));
        result.signals.try_emplace(seen.signal->name, run.from_s, run.to_s);
      } else {
        ++result.left_out;
      }
    }
    if (!by_signal.empty()) ++result.epochs;
    for (auto& [signal, errors] : result.signals) errors.add(stamp_s, by_signal[signal]);
  }
  return result;
}

}  // namespace

std::vector<ScoredObservations> score_observations(const Run& run, const Options& options, Interval scored) {
  std::vector<ScoredObservations> all;
  for (const std::filesystem::path& path : options.observations) {
    run.check_result(path);
    ScoredObservations result = score_file(run, options, path, scored);
    if (result.epochs == 0) {
      throw InputError(
          "{} has no observation of a satellite in view, in the scored part of the run that starts at {} GPS "
          "time",
          path.string(), to_string(run.start));
    }
    result.name = unused_name(result.name, all);
    all.push_back(std::move(result));
  }
  return all;
}

}  // namespace navforge::score
