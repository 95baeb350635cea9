#include "navforge/nav/receiver/solution/geometry.hpp"

#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::receiver {
namespace {

// The usual accuracies are bounds far above the real errors, so only a worse one counts.
double stated_sigma_m(const gnss::Ephemeris& ephemeris) {
  constexpr int kWorstUsualUra = 2;
  constexpr int kWorstUsualSisa = 112;  // 3.92 m
  return std::visit(
      [](const auto& terms) -> double {
        if constexpr (requires { terms.ura_index; })
          return terms.ura_index > kWorstUsualUra ? gnss::nominal_ura_m(terms.ura_index) : 0;
        if constexpr (requires { terms.sisa_index; })
          return terms.sisa_index == 255 ? 1000 : terms.sisa_index > kWorstUsualSisa ? 6 : 0;
        return 0;
      },
      ephemeris.terms);
}

}  // namespace

std::optional<TransmitState> transmit_state_of(const Broadcasts& broadcasts, gnss::SatelliteId satellite,
                                               const gnss::Signal& signal, GpsTime clock_time,
                                               double pseudorange_m) {
  constexpr double kStepS = 0.05;
  constexpr double kUnknownDelayM = 4;
  const std::optional<Broadcasts::Found> found = broadcasts.find(satellite, clock_time.ns_of_week());
  if (!found) return std::nullopt;
  const gnss::Ephemeris& ephemeris = found->ephemeris;
  const GpsTime time = nearest_time(ephemeris.toe, clock_time.ns_of_week());  // the date may not be settled
  double offset_s = -pseudorange_m / kSpeedOfLightMps;
  offset_s -= gnss::state_at(ephemeris, time, offset_s).clock_s;
  const gnss::SatelliteState before = gnss::state_at(ephemeris, time, offset_s - kStepS);
  const gnss::SatelliteState state = gnss::state_at(ephemeris, time, offset_s);
  const gnss::SatelliteState after = gnss::state_at(ephemeris, time, offset_s + kStepS);
  // An error along or across the track shows in the range by about a seventh.
  const auto [radial_m, along_m, across_m, clock_m] = gnss::constants_of(satellite.system).typical_errors_m;
  return TransmitState{
      .ecef_m = state.ecef_m,
      .ecef_mps = (after.ecef_m - before.ecef_m) / (2 * kStepS),
      .clock_m = kSpeedOfLightMps * (state.clock_s - signal.group_delay_s(ephemeris)),
      .clock_mps = kSpeedOfLightMps * (after.clock_s - before.clock_s) / (2 * kStepS),
      .healthy = broadcasts.is_healthy(ephemeris, signal),
      .range_sigma_m = std::max(std::hypot(radial_m, clock_m, std::hypot(along_m, across_m) / 7),
                                stated_sigma_m(ephemeris)),
      .delay_sigma_m = found->has_group_delay(signal) ? 0 : kUnknownDelayM};
}

void augment(Epoch& epoch, const Broadcasts& broadcasts) {
  std::map<gnss::SatelliteId, Augmentation::Correction> best;
  for (const auto& [sender, augmentation] : broadcasts.augmentations) {
    std::map<gnss::SatelliteId, Augmentation::Correction> corrections;
    for (Measurement& one : epoch.measurements) {
      if (!one.transmitter) continue;
      if (augmentation.forbids(one.satellite, broadcasts.sampled_ns) ||
          (one.satellite == sender && augmentation.is_withdrawn(broadcasts.sampled_ns)))
        one.transmitter->healthy = false;
      if (one.satellite.system != gnss::System::kGps) continue;
      const std::optional<Broadcasts::Found> found =
          broadcasts.find(one.satellite, epoch.clock_time().ns_of_week());
      if (!found || !found->is_legacy) continue;
      if (const auto correction =
              augmentation.correction(found->ephemeris, broadcasts.sampled_ns, epoch.clock_time()))
        corrections.emplace(one.satellite, *correction);
    }
    if (corrections.size() > std::max<size_t>(best.size(), 3)) best = std::move(corrections);
  }
  for (Measurement& one : epoch.measurements) {
    const auto found = best.find(one.satellite);
    if (found == best.end()) continue;
    one.transmitter->ecef_m += found->second.ecef_m;
    one.transmitter->clock_m += found->second.clock_m;
    one.transmitter->range_sigma_m = found->second.sigma_m;
    one.transmitter->augmented = true;
  }
}

RangeGeometry range_geometry_of(const TransmitState& transmitter, const Eigen::Vector3d& antenna_ecef_m) {
  // The Earth turns by 5e-6 rad while the signal travels.
  const double turn_rad = kEarthRateRadps * (transmitter.ecef_m - antenna_ecef_m).norm() / kSpeedOfLightMps;
  const auto turned = [&](const Eigen::Vector3d& v) {
    return Eigen::Vector3d(v.x() + turn_rad * v.y(), v.y() - turn_rad * v.x(), v.z());
  };
  const Eigen::Vector3d line_m = turned(transmitter.ecef_m) - antenna_ecef_m;
  const Eigen::Vector3d direction = line_m.normalized();
  const double rate_mps = direction.dot(turned(transmitter.ecef_mps));
  return {direction, line_m.norm(), rate_mps / (1 + rate_mps / kSpeedOfLightMps)};
}

}  // namespace navforge::receiver
