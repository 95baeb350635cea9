#pragma once

#include <map>

#include "navforge/engine/gnss/orbits/rinex_record.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

// What RINEX 4's records of CNAV, CNAV-2 and B-CNAV add to a sky. A satellite flies one orbit, which all its
// messages tell, and that is its legacy message's.
namespace navforge::gnss {

/// Gives each legacy record the group delays of the satellite's nearest modern records, and removes those.
/// One that no legacy record covers is turned into one.
void take_in_modern_records(std::vector<NavigationRecord>& records);

/// Whether satellites send a signal, for those of which the records tell. They tell only if some satellite
/// has a record of its message, and then of each satellite that has any record from RINEX 4.
std::map<SatelliteId, bool> senders_shown(std::span<const NavigationRecord> records, const Signal& signal);

}  // namespace navforge::gnss
