#pragma once

#include <map>
#include <set>

#include "navforge/nav/receiver/measurements.hpp"
#include "navforge/nav/receiver/monitors/alert.hpp"
#include "navforge/nav/receiver/solution/fix.hpp"

namespace navforge::receiver {

/// Looks for what a spoofer does to many satellites at once, as walls and faults do not.
class SpoofingMonitor {
 public:
  using Signals = std::set<const gnss::Signal*>;

  /// `loud` are those of the bands whose power has risen. While the flag is up, the fix's sigmas are widened
  /// and it has no protection levels.
  std::optional<Alert> watch(const Epoch& epoch, const Signals& loud, std::optional<Fix>& fix);

 private:
  struct Level {
    int64_t first_ns;
    int64_t last_ns;
    double usual_dbhz;  // its best, which may only creep up
    double usual_width;
  };

  std::string_view signal_evidence(const Epoch& epoch, const Signals& loud);
  bool has_jumped(const Fix& fix) const;

  std::map<std::pair<gnss::SatelliteId, const gnss::Signal*>, Level> levels_;
  std::optional<Fix> last_fix_;
  std::optional<int64_t> raised_ns_;
  bool may_be_captured_ = false;
  std::optional<int64_t> suspect_since_ns_;
  std::optional<int64_t> evidence_ns_;            // the last, while the flag is up
  std::map<gnss::SatelliteId, int64_t> held_ns_;  // when each that has been in lock since was last measured
};

}  // namespace navforge::receiver
