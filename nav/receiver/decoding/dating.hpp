#pragma once

#include "navforge/nav/receiver/decoding/broadcasts.hpp"

// GPS and QZSS send their week modulo 1024, so their signal alone fits a date every 19.6 years.
namespace navforge::receiver {

inline constexpr int kRolloverWeeks = 1024;

/// When sample 0 was taken, as far as the receiver knows.
struct Dating {
  std::optional<GpsTime> start;
  bool in_use = false;  // a fix has been given with it
};

struct Rollovers {
  int count = 0;
  bool certain = false;
};

/// How many times 1024 weeks are to be added to `date`, going by a message with the full date, the
/// ephemerides or the start that were given, or else the leap seconds that GPS sends.
Rollovers rollovers_after(GpsTime date, const Config& config, const Broadcasts& broadcasts);

/// Warns if the start's date is a guess, or has turned out wrong.
void warn_of_date(const Dating& dating, const Config& config, const Broadcasts& broadcasts);

}  // namespace navforge::receiver
