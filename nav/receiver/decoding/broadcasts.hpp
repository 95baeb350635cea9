#pragma once

#include <map>
#include <set>

#include "navforge/engine/gnss/orbits/utc.hpp"
#include "navforge/nav/receiver/config.hpp"
#include "navforge/nav/receiver/decoding/augmentation.hpp"
#include "navforge/nav/receiver/decoding/nearest_time.hpp"

namespace navforge::receiver {

/// What the receiver has decoded or been told.
class Broadcasts {
 public:
  explicit Broadcasts(const Config& config);

  struct Decoded {
    gnss::Ephemeris ephemeris;
    GpsTime time;
    std::string_view message;  // as RINEX 4 names it; empty for the system's legacy one
  };
  void add(const gnss::Ephemeris& ephemeris, GpsTime time, std::string_view message = {});
  /// Each issue of each message once, in the order of decoding.
  const std::vector<Decoded>& decoded() const { return decoded_; }
  /// For a health that only the band's own message tells. The band is its digit in RINEX.
  void flag_band(gnss::SatelliteId satellite, char band, bool unhealthy);

  /// One ephemeris serves all of a satellite's signals, with the group delays of all its messages.
  struct Found {
    gnss::Ephemeris ephemeris;
    bool is_legacy;

    bool has_group_delay(const gnss::Signal& signal) const;
  };
  /// Of those that are good at that time of the week: the last legacy one that was decoded, or else the
  /// nearest given, or else the last modern one.
  std::optional<Found> find(gnss::SatelliteId satellite, int64_t ns_of_week) const;
  bool is_healthy(const gnss::Ephemeris& ephemeris, const gnss::Signal& signal) const;

  /// The week nearest to the start, or at first to March 2022, that has these low bits.
  int full_week(int64_t low_bits, int width) const;
  /// Moves what GPS and QZSS have sent, and will send, by multiples of 1024 weeks to lie near this date.
  void settle_date(GpsTime date);
  LeapTable leaps() const { return leap_notice ? leap_notice->table() : given_leaps_; }

  gnss::Klobuchar klobuchar;
  std::optional<gnss::UtcOffset> utc_offset;
  std::optional<gnss::LeapNotice> leap_notice;
  std::map<gnss::SatelliteId, Augmentation> augmentations;

  // The receiver's clock, for messages that do not tell the date.
  std::optional<GpsTime> start;
  int64_t sampled_ns = 0;

 private:
  int near_week_;
  LeapTable given_leaps_;
  std::multimap<gnss::SatelliteId, gnss::Ephemeris> given_;
  std::vector<Decoded> decoded_;
  std::map<gnss::SatelliteId, std::map<std::string_view, size_t>> latest_;  // in decoded_, by message
  std::set<std::pair<gnss::SatelliteId, char>> flagged_;
};

}  // namespace navforge::receiver
