#include "navforge/engine/gnss/sky/almanac_orbits.hpp"

#include <algorithm>

#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"

namespace navforge::gnss {

std::vector<NavigationRecord> settle_almanac(std::vector<NavigationRecord> entries,
                                             std::optional<GpsTime> start) {
  constexpr int64_t kEraNs = 1024 * kNsPerWeek;
  const GpsTime near = start.value_or(gps_time_from_gps_calendar({2025, 1, 1}));
  for (NavigationRecord& entry : entries) {
    Ephemeris& p = entry.ephemeris;
    // A 10-bit week is moved to the 1024-week era nearest the start. The node is given at the start of the
    // week, so it need not change.
    if (p.toe.ns < kEraNs)
      p.toe.ns += std::max<int64_t>(0, floor_div(near - p.toe + kEraNs / 2, kEraNs)) * kEraNs;
    p.toc = p.toe;
  }
  if (entries.empty()) return entries;
  const auto rank = [&](const NavigationRecord& entry) {
    return start ? std::abs(entry.ephemeris.toe - *start) : -entry.ephemeris.toe.ns;
  };
  const GpsTime toa = std::ranges::min(entries, {}, rank).ephemeris.toe;
  // A satellite can lag the others of its file by an upload or two.
  const auto farther = [&](const NavigationRecord& entry) { return std::abs(entry.ephemeris.toe - toa); };
  std::ranges::stable_sort(entries, {}, farther);
  std::set<SatelliteId> seen;
  std::erase_if(entries, [&](const NavigationRecord& entry) {
    const bool is_first = seen.insert(entry.ephemeris.satellite).second;
    return farther(entry) > kNsPerWeek || !is_first;
  });
  return entries;
}

std::vector<Ephemeris> ephemerides_from_almanac(const Ephemeris& entry) {
  constexpr int64_t kPeriodNs = 7200 * kNsPerSecond;
  constexpr int64_t kEachSide = kNsPerWeek / kPeriodNs;
  const int64_t middle = floor_div(entry.toe.ns + kPeriodNs / 2, kPeriodNs);
  std::vector<Ephemeris> issued;
  for (int64_t issue = middle - kEachSide; issue <= middle + kEachSide; ++issue) {
    const GpsTime toe{issue * kPeriodNs};
    issued.push_back(quantised(referred_to(entry, toe, toe)));
    issued.back().as<GpsTerms>().iodc =
        static_cast<int>(floor_mod(issue, 240));  // higher ones are for longer fits
  }
  return issued;
}

}  // namespace navforge::gnss
