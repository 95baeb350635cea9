#include "navforge/nav/receiver/decoding/dating.hpp"

#include <fmt/core.h>

#include "navforge/engine/core/base/log.hpp"

namespace navforge::receiver {
namespace {

constexpr int64_t kRolloverNs = kRolloverWeeks * kNsPerWeek;

// The count has not changed since 2017, so it cannot tell the later dates apart.
Rollovers rollovers_by_leap_seconds(GpsTime date, const Broadcasts& broadcasts) {
  if (!broadcasts.leap_notice) return {};
  const LeapTable table;
  for (const int count : {0, -1, 1, -2, 2}) {
    const GpsTime candidate = date + count * kRolloverNs;
    const int sent_s = broadcasts.leap_notice->current_s;
    if (candidate.ns < 0 || sent_s < table.gps_minus_utc_s(candidate - kNsPerDay) ||
        sent_s > table.gps_minus_utc_s(candidate + broadcasts.sampled_ns))
      continue;
    return {count, candidate < leap_seconds().back().effective};
  }
  return {};
}

}  // namespace

Rollovers rollovers_after(GpsTime date, const Config& config, const Broadcasts& broadcasts) {
  const auto to_reach = [&](GpsTime known, int within_weeks) -> std::optional<Rollovers> {
    const int64_t count = floor_div(known - date + kRolloverNs / 2, kRolloverNs);
    if (std::abs(known - date - count * kRolloverNs) > within_weeks * kNsPerWeek) return std::nullopt;
    return Rollovers{static_cast<int>(count), true};
  };
  for (const auto& [ephemeris, time, message] : broadcasts.decoded()) {
    using enum gnss::System;
    const gnss::System system = ephemeris.satellite.system;
    if (message.empty() && system != kGalileo && system != kBeidou && system != kGlonass) continue;
    if (const auto found = to_reach(time, 1)) return *found;
  }
  for (const gnss::Ephemeris& ephemeris : config.ephemerides) {
    if (const auto found = to_reach(ephemeris.toe, 1)) return *found;
  }
  // A stated start within a year of a candidate is trusted: an unset clock would hardly be so near.
  if (const auto found = config.start ? to_reach(*config.start, 52) : std::nullopt) return *found;
  return rollovers_by_leap_seconds(date, broadcasts);
}

void warn_of_date(const Dating& dating, const Config& config, const Broadcasts& broadcasts) {
  if (!dating.in_use) return;
  const auto day = [&](int rollovers) {
    return to_string(*dating.start + rollovers * kRolloverNs).substr(0, 10);
  };
  const Rollovers off = rollovers_after(*dating.start, config, broadcasts);
  if (off.count != 0) {
    warn(fmt::format("the results are dated {}, but the signal is from {}; give that date with --start",
                     day(0), day(off.count)));
  } else if (const int count = rollovers_by_leap_seconds(*dating.start, broadcasts).count; count != 0) {
    warn(fmt::format("the results are dated {}, but the leap seconds that GPS sends are those of {}", day(0),
                     day(count)));
  } else if (!off.certain) {
    warn(fmt::format(
        "the date is taken to be {}. GPS repeats its week number, so it could be {} or {}; --start or "
        "--ephemeris settles it",
        day(0), day(dating.start->week() >= kRolloverWeeks ? -1 : 2), day(1)));
  }
}

}  // namespace navforge::receiver
