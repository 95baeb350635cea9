#include "navforge/engine/sim/world/tracker.hpp"

#include <algorithm>

#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {

Tracker::Tracker(Site site, const gnss::Signal& signal, gnss::SatelliteId satellite,
                 const TrackingConfig& config)
    : rays_(std::move(site), signal, satellite),
      satellite_(satellite),
      config_(config),
      waiting_knots_((config.reacquisition_ns + Rays::kKnotNs - 1) / Rays::kKnotNs),
      verdicts_(waiting_knots_ + 8) {
  if (!rays_.site().surroundings) return;
  for (const Jammer& jammer : rays_.site().surroundings->jammers)
    noise_rises_.push_back(std::pow(10, jammer.jn0_dbhz / 10) * jammer.overlap_s(signal, rays_.carrier_hz()));
}

// What it adds to a ray's C/N0 and length.
ArrivingRay Tracker::scintillation_at(int64_t t_ns) {
  if (!rays_.can_fade()) return {};
  constexpr int64_t kStepNs = 1'000'000;
  const double wavelength_m = kSpeedOfLightMps / rays_.carrier_hz();
  const Fade fade = rays_.fade_at(t_ns);
  const double turned_cycles =
      std::remainder(rays_.fade_at(t_ns + kStepNs).lag_cycles() - fade.lag_cycles(), 1);
  return {fade.power_db(),
          {0, fade.lag_cycles() * wavelength_m, turned_cycles * wavelength_m / seconds_from_ns(kStepNs)}};
}

Tracked Tracker::settle(const Rays& rays, const AntennaPose& at) {
  const ArrivingRay fading = scintillation_at(at.t_ns);
  std::vector<ArrivingRay> arrivals;
  arrivals.reserve(rays.all.size());
  for (const Ray& ray : rays.all) {
    const ArrivingRay added = ray.spoofer == nullptr ? fading : ArrivingRay();
    arrivals.push_back({rays.cn0_dbhz(ray, at.t_ns) + added.cn0_dbhz, rays.detour(ray, at) + added.detour});
  }
  // The lead may fade away between two knots. The loops keep it until another ray is twice as strong.
  const auto strongest = std::ranges::max_element(arrivals, {}, &ArrivingRay::cn0_dbhz);
  if (strongest->cn0_dbhz > arrivals[0].cn0_dbhz + 6 && rays.all[0].passage)
    std::iter_swap(arrivals.begin(), strongest);
  Tracked tracked = settle_loops(arrivals, rays_.signal(), rays_.carrier_hz(), config_);
  double noise = 1;
  for (size_t i = 0; i < noise_rises_.size(); ++i)
    noise += noise_rises_[i] * rays_.site().surroundings->jammers[i].share_at(rays_.site(), rays.pose);
  tracked.cn0_dbhz -= 10 * std::log10(noise);
  return tracked;
}

Tracker::Verdict Tracker::verdict_at(int64_t knot) {
  Verdict& verdict = verdicts_[static_cast<size_t>(knot) % verdicts_.size()];
  if (verdict.knot == knot) return verdict;
  verdict = {knot};
  const Rays& now = rays_.at_knot(knot);
  if (now.all.empty()) return verdict;
  verdict.strong = settle(now, now.pose).cn0_dbhz >= config_.lock_cn0_dbhz;

  // Told by its length, a ray stays the same as it moves along a terrace from one house to the next.
  constexpr double kSameRayM = 0.02;
  const Rays& before = rays_.at_knot(knot - 1);
  verdict.same_lead = !before.all.empty() && std::abs(before.detour(before.all[0], now.pose).carrier_m -
                                                      now.detour(now.all[0], now.pose).carrier_m) < kSameRayM;
  return verdict;
}

// What is there at the start is already locked.
bool Tracker::has_lock(int64_t knot) {
  for (int64_t past = knot; past >= std::max<int64_t>(0, knot - waiting_knots_); --past) {
    if (!verdict_at(past).strong) return false;
  }
  return true;
}

std::optional<Tracked> Tracker::track(const AntennaPose& at) {
  if (!has_lock(at.t_ns / Rays::kKnotNs)) return std::nullopt;
  Tracked tracked = settle(rays_.at(at.t_ns), at);
  tracked.cn0_dbhz = std::max(tracked.cn0_dbhz, config_.lock_cn0_dbhz);  // in a fade between two knots
  return tracked;
}

// From a knot with lock, back to one since which it cannot have been lost. Only every so many knots are
// tried.
int64_t Tracker::earliest_sure_lock(int64_t knot, const MotionBound& motion) const {
  constexpr int64_t kTriedKnots = 16;
  if (knot % kTriedKnots != 0 || rays_.can_fade()) return knot;
  const int64_t clear_ns = clear_view_since_ns(rays_.site(), rays_.signal(), satellite_, motion,
                                               knot * Rays::kKnotNs, config_.lock_cn0_dbhz);
  const int64_t first = clear_ns / Rays::kKnotNs + 1 + waiting_knots_;
  return std::min(knot, (first / kTriedKnots + 1) * kTriedKnots);
}

int64_t Tracker::locked_since_ns(int64_t t_ns, const MotionBound& motion) {
  const int64_t knot = t_ns / Rays::kKnotNs;
  const int64_t known = last_asked_knot_ <= knot ? last_asked_knot_ : 0;
  int64_t since = knot;
  while (since > known) {
    if (const int64_t sure = earliest_sure_lock(since, motion); sure < since) {
      since = std::max(known, sure);
    } else if (verdict_at(since).same_lead && has_lock(since - 1)) {
      --since;
    } else {
      break;
    }
  }
  if (since != last_asked_knot_) last_since_knot_ = since;
  last_asked_knot_ = knot;
  return last_since_knot_ * Rays::kKnotNs;
}

}  // namespace navforge::sim
