#include <algorithm>
#include <numbers>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/sky/almanac_orbits.hpp"
#include "navforge/engine/gnss/sky/coverage.hpp"
#include "navforge/engine/gnss/sky/modern_records.hpp"
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/io/rinex/almanac.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/sim/sky/load_sky.hpp"

namespace navforge::sim {
namespace {

struct Contents {
  io::NavigationData data;
  std::vector<gnss::NavigationRecord> almanac;
};

bool has_system(std::span<const gnss::NavigationRecord> records, gnss::System system) {
  return std::ranges::any_of(records, [&](const gnss::NavigationRecord& record) {
    return record.ephemeris.satellite.system == system;
  });
}

std::string either_of(const gnss::Systems& systems) {
  std::string text;
  for (const gnss::System system : systems)
    text += fmt::format("{}{}", text.empty() ? "" : " or ", gnss::facts_of(system).name);
  return text;
}

Contents read_files(const std::vector<std::filesystem::path>& paths, const gnss::Systems& systems,
                    const LeapTable& leaps) {
  Contents contents = {{.leaps = leaps}};
  const auto count = [&] { return contents.data.records.size() + contents.almanac.size(); };
  std::vector<std::string> complaints;
  for (const std::filesystem::path& path : paths) {
    const size_t earlier_count = count();
    TextFile file(path);
    if (!io::is_almanac(file)) {
      io::read_rinex_nav(file, systems, contents.data);
    } else if (systems.contains(gnss::System::kGps)) {
      std::ranges::move(io::read_almanac(file), std::back_inserter(contents.almanac));
    }
    if (count() == earlier_count)
      complaints.push_back(fmt::format("{} holds no {} ephemerides", path.string(), either_of(systems)));
  }
  for (const gnss::System system : systems) {
    if (has_system(contents.data.records, system) || has_system(contents.almanac, system)) continue;
    throw InputError(
        "{0} holds no {1} ephemerides, which the scenario's signals or satellites need; add a {1} or mixed "
        "navigation file",
        paths.size() == 1 ? paths[0].string() : "/sky/ephemeris", gnss::facts_of(system).name);
  }
  for (const std::string& complaint : complaints) warn(complaint);
  return contents;
}

// The earliest record keeps every term but its times. A node is measured from the start of its toe's week, so
// a record that crosses into another week than that one does is turned to stay on the same orbit.
void shift_in_time(const Location& at, int64_t shift_s, const gnss::Systems& systems,
                   io::NavigationData& data) {
  constexpr int64_t kToeStepS = 16;
  if (shift_s % kToeStepS != 0) throw at.error("ephemeris_shift_s", "must be a multiple of 16");
  if (systems != gnss::Systems{gnss::System::kGps} || data.records.empty())
    throw at.error("ephemeris_shift_s", "applies only to a sky of GPS alone, from navigation files");
  const int64_t shift_ns = shift_s * kNsPerSecond;
  const auto weeks_crossed = [&](GpsTime toe) { return (toe + shift_ns).week() - toe.week(); };
  const auto toe_of = [](const gnss::NavigationRecord& record) { return record.ephemeris.toe; };
  const int usual_weeks = weeks_crossed(toe_of(std::ranges::min(data.records, {}, toe_of)));
  for (gnss::NavigationRecord& record : data.records) {
    gnss::Ephemeris& ephemeris = record.ephemeris;
    if (const int weeks = weeks_crossed(ephemeris.toe) - usual_weeks; weeks != 0) {
      ephemeris.omega0_rad = std::remainder(ephemeris.omega0_rad - kEarthRateRadps * kSecondsPerWeek * weeks,
                                            2 * std::numbers::pi);
    }
    ephemeris.toe = ephemeris.toe + shift_ns;
    ephemeris.toc = ephemeris.toc + shift_ns;
  }
  for (io::Dated<gnss::Klobuchar>& terms : data.klobuchar) terms.time = terms.time + shift_ns;
  for (io::Dated<gnss::UtcOffset>& terms : data.utc_offsets) {
    terms.time = terms.time + shift_ns;
    terms.value.reference = terms.value.reference + shift_ns;
  }
}

std::vector<gnss::Ephemeris> usable_ephemerides(std::vector<gnss::NavigationRecord> records,
                                                const LeapTable& leaps) {
  constexpr size_t kMostWarnings = 10;
  gnss::ScreenedRecords screened = gnss::screen_records(std::move(records), leaps);
  const std::vector<std::string>& warnings = screened.warnings;
  for (size_t i = 0; i < std::min(warnings.size(), kMostWarnings); ++i) warn(warnings[i]);
  if (warnings.size() > kMostWarnings)
    warn(fmt::format("skipped {} more records", warnings.size() - kMostWarnings));
  return std::move(screened.ephemerides);
}

// Adds the almanac's satellites, and returns its time of applicability.
std::optional<GpsTime> add_almanac(std::vector<gnss::NavigationRecord> almanac, std::optional<GpsTime> start,
                                   std::vector<gnss::Ephemeris>& ephemerides) {
  if (almanac.empty()) return std::nullopt;
  const auto system = [](const gnss::Ephemeris& ephemeris) { return ephemeris.satellite.system; };
  if (std::ranges::count(ephemerides, gnss::System::kGps, system) > 0) {
    warn("the almanac is not used, since /sky/ephemeris also holds GPS ephemerides");
    return std::nullopt;
  }
  if (!start && !ephemerides.empty()) start = ephemerides.front().toe;
  const std::vector<gnss::Ephemeris> entries =
      usable_ephemerides(gnss::settle_almanac(std::move(almanac), start), {});
  for (const gnss::Ephemeris& entry : entries)
    std::ranges::copy(gnss::ephemerides_from_almanac(entry), std::back_inserter(ephemerides));
  std::ranges::stable_sort(ephemerides, {}, &gnss::Ephemeris::satellite);
  return entries.empty() ? std::nullopt : std::optional(entries.front().toe);
}

template <class T>
std::optional<T> nearest_in_time(const std::vector<io::Dated<T>>& values, GpsTime time) {
  const auto found = std::ranges::min_element(
      values, {}, [&](const io::Dated<T>& item) { return std::abs(item.time - time); });
  return found == values.end() ? std::nullopt : std::optional(found->value);
}

struct WantedRun {
  std::optional<GpsTime> start;
  std::optional<GpsTime> preferred_start;  // tried first, where there is no start
  int64_t duration_ns = 0;
};

struct SystemCoverage {
  std::string_view name;
  int peak;
  std::vector<gnss::TimeSpan> covered;
  std::vector<gnss::TimeSpan> half_filled;
  std::vector<GpsTime> fresh;  // when many satellites are at a toe
};

// A few stray records at a file's edge do not make a sky.
SystemCoverage coverage_of(const gnss::RecordedConstellation& constellation, gnss::System system) {
  const std::span<const gnss::Broadcast> turns = constellation.turns(system);
  const std::string_view name = gnss::facts_of(system).name;
  if (turns.empty())
    throw InputError("no {} ephemeris in /sky/ephemeris is usable; the warnings say why", name);
  const gnss::Coverage coverage(turns);
  const int peak = coverage.peak();
  const int least = gnss::constants_of(system).only_adds ? 1 : std::max(std::min(peak, 4), peak / 4);
  SystemCoverage result{name, peak, coverage.spans_with(least), coverage.spans_with((peak + 1) / 2)};

  constexpr int64_t kNearNs = 60 * kNsPerSecond;
  const gnss::Coverage near(turns, kNearNs);
  for (const gnss::TimeSpan& span : near.spans_with((near.peak() + 1) / 2))
    result.fresh.push_back(span.last - kNearNs);
  return result;
}

// The first second :24 from `time` on. A receiver then has six seconds to lock before a frame starts.
GpsTime quick_fix_time(GpsTime time) {
  return time + floor_mod(24 * kNsPerSecond - time.ns, 60 * kNsPerSecond);
}

// The first time at which most of a system's satellites are near a toe: for a daily file, the start of its
// day. A run too long for that starts as early as it can.
GpsTime default_start(std::span<const SystemCoverage> systems, const WantedRun& run) {
  std::vector<GpsTime> candidates;
  if (run.preferred_start) candidates.push_back(*run.preferred_start);
  for (const SystemCoverage& system : systems)
    std::ranges::copy(system.fresh, std::back_inserter(candidates));
  for (const SystemCoverage& system : systems) {
    std::ranges::transform(system.covered, std::back_inserter(candidates), &gnss::TimeSpan::first);
  }
  std::ranges::transform(candidates, candidates.begin(), quick_fix_time);
  for (const auto spans : {&SystemCoverage::half_filled, &SystemCoverage::covered}) {
    for (const GpsTime start : candidates) {
      const auto fits = [&](const SystemCoverage& system) {
        const gnss::TimeSpan span{start, start + run.duration_ns};
        return gnss::any_contains(system.*spans, span) && gnss::any_contains(system.covered, span);
      };
      if (std::ranges::all_of(systems, fits)) return start;
    }
  }
  return candidates.empty() ? GpsTime{} : candidates.front();
}

// The start, given or chosen. Throws InputError unless every one of `systems` covers the run.
GpsTime covered_start(const gnss::RecordedConstellation& constellation, const gnss::Systems& systems,
                      const WantedRun& wanted) {
  std::vector<SystemCoverage> coverages;
  for (const gnss::SystemFacts& facts : gnss::kSystems) {
    if (systems.contains(facts.system)) coverages.push_back(coverage_of(constellation, facts.system));
  }
  const GpsTime start = wanted.start ? *wanted.start : default_start(coverages, wanted);
  const gnss::TimeSpan run{start, start + wanted.duration_ns};
  for (const SystemCoverage& system : coverages) {
    if (!gnss::any_contains(system.covered, run)) {
      throw InputError(
          "for {}, the run, {} to {} GPS time, is not within what /sky/ephemeris covers: {}. Change the "
          "start, "
          "the duration or the files",
          system.name, to_string(run.first), to_string(run.last),
          gnss::describe_spans(system.covered, start));
    }
    if (!gnss::any_contains(system.half_filled, run)) {
      warn(fmt::format(
          "for part of the run, under half of the {} {} satellites have an ephemeris; more do from {}",
          system.peak, system.name, gnss::describe_spans(system.half_filled, start)));
    }
  }
  return start;
}

// Throws InputError if one of the key "satellites" has no ephemeris in the run, and warns if it has a gap.
void check_listed_satellite(const Location& at, const gnss::RecordedConstellation& constellation,
                            gnss::SatelliteId satellite, const gnss::TimeSpan& run) {
  const std::vector<gnss::TimeSpan> spans = gnss::Coverage(constellation.turns(satellite)).spans_with(1);
  if (gnss::any_contains(spans, run)) return;
  const std::string fact = spans.empty()
                               ? fmt::format("the files have no ephemeris for {}", to_string(satellite))
                               : fmt::format("{} has an ephemeris only from {}", to_string(satellite),
                                             gnss::describe_spans(spans, run.first));
  if (std::ranges::none_of(spans, [&](const gnss::TimeSpan& span) { return span.overlaps(run); })) {
    throw at.error("satellites", "must list satellites that have an ephemeris during the run, but " + fact);
  }
  warn(fact + ", and is silent for the rest of the run");
}

}  // namespace

LoadedSky load_recorded_sky(const SkyConfig& config, const Location& at, gnss::SkySettings settings,
                            std::optional<GpsTime> start, int64_t duration_ns) {
  auto [data, almanac] =
      read_files(config.ephemeris, settings.systems, LeapTable(settings.extra_leap_second));
  if (config.ephemeris_shift_s) shift_in_time(at, *config.ephemeris_shift_s, settings.systems, data);
  for (const gnss::Signal& signal : gnss::signal_table()) {
    auto shown = gnss::senders_shown(data.records, signal);
    if (!shown.empty()) settings.signals[std::string(signal.name)].senders_shown = std::move(shown);
  }
  std::vector<gnss::Ephemeris> ephemerides = usable_ephemerides(std::move(data.records), data.leaps);
  const std::optional<GpsTime> toa = add_almanac(std::move(almanac), start, ephemerides);
  auto constellation = std::make_shared<gnss::RecordedConstellation>(ephemerides, data.leaps);
  const std::optional<GpsTime> products = start ? std::nullopt : start_of_products(config.truth, data.leaps);
  const GpsTime first =
      covered_start(*constellation, settings.systems, {start, products ? products : toa, duration_ns});
  for (const gnss::SatelliteId satellite : settings.satellites.value_or(std::vector<gnss::SatelliteId>())) {
    check_listed_satellite(at, *constellation, satellite, {first, first + duration_ns});
  }
  // One set for the whole run, so that no range jumps.
  settings.klobuchar = nearest_in_time(data.klobuchar, first).value_or(gnss::Klobuchar());
  settings.utc_offset = nearest_in_time(data.utc_offsets, first);
  for (const auto& [system, ahead_s] : data.system_ahead_s) {
    settings.system_ahead_s.emplace(system,
                                    nearest_in_time(ahead_s, first).value_or(0));  // the key comes first
  }
  settings.frequency_plan_time = first;
  settings.extra_leap_second = data.leaps.added();
  return {std::make_shared<gnss::Sky>(std::move(constellation), std::move(settings)), first};
}

}  // namespace navforge::sim
