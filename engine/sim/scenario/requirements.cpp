#include "navforge/engine/sim/scenario/requirements.hpp"

namespace navforge::sim {
namespace {

constexpr Limit kLimits[] = {
    {"first_fix_s", "/first_fix_s", false, "The longest time to the first fix."},
    {"availability_percent", "/availability_percent", true,
     "The least share of the time with a fix. Where `first_fix_s` is given, it counts from the first fix."},
    {"longest_outage_s", "/longest_outage_s", false, "The longest time without a fix, after the first."},
    {"recovery_s", "/longest_recovery_s", false,
     "The longest time from the end of an event to the end of the outage that it caused."},
    {"time_to_alert_s", "/time_to_alert_s", false,
     "The longest time for which fixes may be beyond `alert_limit_m` with no warning."},
    {"horizontal_rms_m", "/horizontal_m/rms", false, "The largest RMS of the horizontal error."},
    {"horizontal_p95_m", "/horizontal_m/p95", false, "The largest 95th percentile of the horizontal error."},
    {"horizontal_max_m", "/horizontal_m/max", false, "The largest horizontal error of any fix."},
    {"vertical_p95_m", "/up_m/p95", false, "The largest 95th percentile of the vertical error."},
    {"velocity_p95_mps", "/velocity_mps/p95", false,
     "The largest 95th percentile of the 3D velocity's error."},
    {"within_3_sigma_percent", "/within_3_sigma", true,
     "The least share of errors within three of the estimate's own sigmas, on the worst of east, north and "
     "up.",
     100},
};

}  // namespace

Requirements read_requirements(const config::Keys& root) {
  Requirements requirements;
  const std::optional<config::Keys> keys = root.optional_object(
      "requirements",
      "Limits that `navforge report` holds estimates to. They change nothing that is simulated.");
  if (!keys) return requirements;
  for (const Limit& limit : kLimits) {
    const config::Range range = {0, limit.is_least ? 100 : 1e9};
    if (const std::optional<double> value = keys->optional_number(limit.key, range, limit.meaning))
      requirements.limits.emplace_back(&limit, *value);
  }
  keys->number(
      "alert_limit_m", &requirements.alert_limit_m, {1e-3, 1e6},
      "A fix misleads if its horizontal error is over this, and three times its horizontal sigma is not.");
  requirements.rate_hz = keys->optional_number("rate_hz", {1e-4, 1e4},
                                               {"How often a fix is due.", "each estimate's own usual rate"});
  requirements.estimates = keys->texts(
      "estimates", {"The estimates that are judged, by their names in the report, such as `fixes.csv`.",
                    "those given with `--result`, or else all of the run's own"});
  return requirements;
}

}  // namespace navforge::sim
