#include "navforge/engine/gnss/sky/screening.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/sky/modern_records.hpp"

namespace navforge::gnss {
namespace {

constexpr int64_t kWitnessReachNs = kNsPerDay;
constexpr size_t kWitnessesEachSide = 3;

// Compared half way between the two toes, so that neither is extrapolated more than the other.
double disagreement_m(const Ephemeris& a, const Ephemeris& b) {
  const GpsTime middle = a.toe + (b.toe - a.toe) / 2;
  const SatelliteState first = state_at(a, middle);
  const SatelliteState second = state_at(b, middle);
  return (first.ecef_m - second.ecef_m).norm() + kSpeedOfLightMps * std::abs(first.clock_s - second.clock_s);
}

std::optional<std::string> fault_of(const NavigationRecord& record) {
  const Ephemeris& ephemeris = record.ephemeris;
  const System system = ephemeris.satellite.system;
  Ephemeris sized = ephemeris;
  // The modern messages have wider fields for these.
  if (record.is_modern()) sized.crs_m = sized.crc_m = sized.cus_rad = sized.cuc_rad = 0;
  if (const auto term = oversized_term(sized)) {
    return fmt::format("its {} does not fit the navigation message", *term);
  }
  if (auto fault = model_of(system).orbit_fault(ephemeris)) return fault;
  if (std::abs(ephemeris.toe - ephemeris.toc) > kWitnessReachNs / 4) {
    return fmt::format("its toe, {}, is stale or wrong", to_string(ephemeris.toe));
  }
  return std::nullopt;
}

// The same satellite's records nearest in time, to check this one against. There is one for each toe, so that
// a duplicate of a wrong record does not confirm it.
std::vector<const Ephemeris*> witnesses_of(const std::vector<NavigationRecord>& sorted, size_t index) {
  const Ephemeris& subject = sorted[index].ephemeris;
  std::vector<const Ephemeris*> witnesses;
  for (const int step : {-1, 1}) {
    const size_t most = witnesses.size() + kWitnessesEachSide;
    GpsTime seen = subject.toe;
    for (size_t i = index + step; i < sorted.size() && witnesses.size() < most; i += step) {
      const Ephemeris& other = sorted[i].ephemeris;
      if (other.satellite != subject.satellite || std::abs(other.toe - subject.toe) > kWitnessReachNs) break;
      if (other.toe != seen) witnesses.push_back(&other);
      seen = other.toe;
    }
  }
  return witnesses;
}

// After a manoeuvre a record still agrees with those on one side. A wrong one agrees with none, while they
// agree with each other.
std::optional<std::string> contradiction_of(const Ephemeris& subject,
                                            const std::vector<const Ephemeris*>& witnesses) {
  const auto agrees = [&](const Ephemeris* witness) { return describe_one_orbit(subject, *witness); };
  if (std::ranges::any_of(witnesses, agrees)) return std::nullopt;
  for (size_t i = 1; i < witnesses.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      if (!describe_one_orbit(*witnesses[i], *witnesses[j])) continue;
      return fmt::format("its orbit or clock is {:.0f} km from what the satellite's other records say",
                         disagreement_m(subject, *witnesses[j]) / 1e3);
    }
  }
  return std::nullopt;
}

bool supersedes(const Ephemeris& earlier, const Ephemeris& later) {
  return earlier.satellite == later.satellite &&
         later.toe - earlier.toe < constants_of(earlier.satellite.system).least_spacing_s * kNsPerSecond;
}

// A satellite on test can have a number with no code or slot. One warning serves for all its records.
void drop_unknown_satellites(std::vector<NavigationRecord>& records, std::vector<std::string>& warnings) {
  std::set<SatelliteId> named;
  std::erase_if(records, [&](const NavigationRecord& record) {
    const SatelliteId satellite = record.ephemeris.satellite;
    if (has_code(satellite)) return false;
    const SystemFacts& facts = facts_of(satellite.system);
    if (!named.contains(satellite)) {
      named.insert(satellite);
      warnings.push_back(fmt::format("{}: skipped the records of {}: only numbers {} to {} are sent",
                                     record.source, to_string(satellite), facts.first_prn, facts.last_prn));
    }
    return true;
  });
}

}  // namespace

bool describe_one_orbit(const Ephemeris& a, const Ephemeris& b) {
  const double apart_h = std::abs(seconds_from_ns(a.toe - b.toe)) / 3600;
  return disagreement_m(a, b) < 500 + 250 * apart_h;
}

ScreenedRecords screen_records(std::vector<NavigationRecord> records, const LeapTable& leaps) {
  ScreenedRecords screened;
  const auto skipped = [&](const NavigationRecord& record, const std::optional<std::string>& reason) {
    if (reason) {
      screened.warnings.push_back(fmt::format("{}: skipped the record of {} for {}: {}", record.source,
                                              to_string(record.ephemeris.satellite),
                                              to_string(record.ephemeris.toc), *reason));
    }
    return reason.has_value();
  };
  drop_unknown_satellites(records, screened.warnings);
  std::erase_if(records, [&](const NavigationRecord& record) { return skipped(record, fault_of(record)); });

  take_in_modern_records(records);
  const auto key = [](const NavigationRecord& record) {
    return std::tuple(record.ephemeris.satellite, record.ephemeris.toe, record.message == "FNAV");
  };
  std::ranges::stable_sort(records, {}, key);
  const auto repeats = std::ranges::unique(records, {}, &NavigationRecord::ephemeris);
  records.erase(repeats.begin(), repeats.end());
  for (auto first = records.begin(); first != records.end();) {
    const SatelliteId satellite = first->ephemeris.satellite;
    const auto end = std::find_if(first, records.end(), [&](const NavigationRecord& next) {
      return next.ephemeris.satellite != satellite;
    });
    model_of(satellite.system).reconcile({first, end});
    first = end;
  }

  std::vector<Ephemeris>& kept = screened.ephemerides;
  for (size_t i = 0; i < records.size(); ++i) {
    const Ephemeris& ephemeris = records[i].ephemeris;
    if (skipped(records[i], contradiction_of(ephemeris, witnesses_of(records, i)))) continue;
    if (kept.empty() || !supersedes(kept.back(), ephemeris)) kept.push_back(quantised(ephemeris, leaps));
  }
  return screened;
}

}  // namespace navforge::gnss
