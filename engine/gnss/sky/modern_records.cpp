#include "navforge/engine/gnss/sky/modern_records.hpp"

#include "navforge/engine/gnss/orbits/kepler.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {
namespace {

// The value at the nearest time, of at least one.
template <class Value>
const std::pair<const GpsTime, Value>& nearest_entry(const std::map<GpsTime, Value>& by_time, GpsTime time) {
  const auto after = by_time.lower_bound(time);
  if (after == by_time.begin()) return *after;
  const auto before = std::prev(after);
  return after == by_time.end() || time - before->first <= after->first - time ? *before : *after;
}

}  // namespace

void take_in_modern_records(std::vector<NavigationRecord>& records) {
  std::map<std::pair<SatelliteId, size_t>, std::map<GpsTime, double>> delays_s;
  std::map<SatelliteId, std::map<GpsTime, TimeSpan>> legacy_spans;
  for (NavigationRecord& record : records) {
    Ephemeris& p = record.ephemeris;
    const SystemModel& model = model_of(p.satellite.system);
    if (!record.is_modern()) legacy_spans[p.satellite].emplace(p.toe, model.fitted_span(p));
    const std::span<std::optional<double>> known_s = model.modern_delays_s(p);
    for (size_t i = 0; i < known_s.size(); ++i) {
      if (const std::optional<double>& delay_s = known_s[i])
        delays_s[{p.satellite, i}].emplace(p.toe, *delay_s);
    }
  }
  std::erase_if(records, [&](const NavigationRecord& record) {
    const Ephemeris& p = record.ephemeris;
    const auto spans = legacy_spans.find(p.satellite);
    return record.is_modern() && spans != legacy_spans.end() &&
           nearest_entry(spans->second, p.toe).second.contains(p.toe);
  });
  // B2b's record comes last, as it has no delay from which to guess B1I's.
  std::ranges::stable_sort(records, {},
                           [](const NavigationRecord& record) { return record.message == "CNV3"; });
  for (NavigationRecord& record : records) {
    Ephemeris& p = record.ephemeris;
    if (record.is_modern()) p = without_rates(p);
    const std::span<std::optional<double>> known_s = model_of(p.satellite.system).modern_delays_s(p);
    for (size_t i = 0; i < known_s.size(); ++i) {
      const auto found = delays_s.find({p.satellite, i});
      if (found != delays_s.end()) known_s[i] = nearest_entry(found->second, p.toe).second;
    }
  }
  std::erase_if(records, [](const NavigationRecord& record) {
    return record.is_modern() && oversized_term(record.ephemeris);
  });
}

std::map<SatelliteId, bool> senders_shown(std::span<const NavigationRecord> records, const Signal& signal) {
  std::map<SatelliteId, bool> senders;
  bool any = false;
  for (const NavigationRecord& record : records) {
    const Ephemeris& p = record.ephemeris;
    if (p.satellite.system != signal.system || record.message.empty()) continue;
    const bool is_of_signal = record.message == signal.rinex_message;
    senders[p.satellite] |= is_of_signal && model_of(signal.system).shows_sender(p, signal);
    any |= is_of_signal;
  }
  if (!any) senders.clear();
  return senders;
}

}  // namespace navforge::gnss
