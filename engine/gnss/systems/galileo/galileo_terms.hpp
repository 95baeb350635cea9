#pragma once

#include "navforge/engine/gnss/signals/daily_almanac.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

// The groups of terms that I/NAV and F/NAV both send (OS SIS ICD, 5.1).
namespace navforge::gnss::galileo {

/// The values are where a band's three bits start in RINEX's health: data validity, then signal health.
enum class Band : uint8_t { kE1 = 0, kE5a = 3, kE5b = 6 };
Bits data_validity(const Ephemeris& ephemeris, Band band);
Bits signal_health(const Ephemeris& ephemeris, Band band);

Bits week_number(GpsTime time);
Bits time_of_week(GpsTime time);
Bits ephemeris_time(GpsTime time);
/// toc, af0, af1 and af2.
Bits clock_terms(const Ephemeris& ephemeris, double ahead_s);
/// The three terms of NeQuick, and the five storm flags.
Bits ionosphere_terms(const Sky& sky, GpsTime time);
/// A0 to delta t LSF.
Bits utc_terms(const Sky& sky, GpsTime time);

/// Galileo time less GPS time. The two messages send its parts in different orders.
struct GpsOffset {
  GpsOffset(const Sky& sky, GpsTime time);

  Bits terms;  // A0G and A1G
  Bits hour;   // t0G
  Bits week;   // WN0G
};

/// Three satellites of the almanac, which is what one round of almanac words or pages holds.
class AlmanacGroup {
 public:
  /// The group that is due at `time`, if one takes `round_ns` and the cycle is `lead` groups ahead.
  AlmanacGroup(const Sky& sky, GpsTime time, int64_t round_ns, int lead);

  Bits issue() const;
  /// WNa and t0a.
  Bits reference_time() const;
  /// Satellite 0, 1 or 2, from its SVID to af1, and then its health on `bands`.
  Bits entry(int place, std::initializer_list<Band> bands) const;

 private:
  DailyAlmanac almanac_;
  int first_prn_;
};

}  // namespace navforge::gnss::galileo
