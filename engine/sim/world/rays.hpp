#pragma once

#include <array>
#include <limits>
#include <vector>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/world/scintillation.hpp"
#include "navforge/engine/sim/world/street_paths.hpp"

namespace navforge::sim {

struct Spoofer;

/// One path from a satellite to an antenna.
struct Ray {
  enum class Kind { kDirect, kGround, kWall, kEcho, kSpoofed };

  /// What buildings do to it, at this knot and at the next.
  struct Passage {
    std::array<double, 2> fresnel_v = {-1, -1};
    std::array<double, 2> amplitude = {1, 1};
    std::array<double, 2> aside_m = {0, 0};  // added to code and carrier
    std::array<double, 2> lag_m = {0, 0};    // added to the carrier
  };

  Kind kind = Kind::kDirect;
  double cn0_dbhz = 0;  // before its passage
  /// Added to the geometry, as at time zero: all of an echo's delay, or a reflection's half cycle.
  Detour added;
  Eigen::Vector3d arrival_ecef = Eigen::Vector3d::Zero();  // from the antenna, back along it
  const Spoofer* spoofer = nullptr;
  Eigen::Vector3d wall_point_ecef_m = Eigen::Vector3d::Zero();
  Eigen::Vector3d wall_normal_ecef = Eigen::Vector3d::Zero();
  std::optional<Passage> passage;
};

/// The rays of one signal, found at a knot. They hold until the next knot, while their lengths
/// follow the antenna exactly.
struct Rays {
  static constexpr int64_t kKnotNs = 250'000'000;

  const Site* site = nullptr;
  double carrier_hz = 0;
  AntennaPose pose;  // at the knot
  Eigen::Vector3d satellite_ecef_m;
  Eigen::Vector3d satellite_ecef_mps = Eigen::Vector3d::Zero();
  double pattern_db = 0;  // what the antenna's own pattern adds to the range model's C/N0
  std::vector<Ray> all;   // the strongest first, at the knot

  double cn0_dbhz(const Ray& ray, int64_t t_ns) const;
  /// For the direct ray: whether it is straight, and not bent round an edge.
  bool is_in_sight(const Ray& ray, int64_t t_ns) const {
    return !ray.passage ||
           std::lerp(ray.passage->fresnel_v[0], ray.passage->fresnel_v[1], share_gone(t_ns)) <= 0;
  }
  /// For a pose within a knot or two of this one.
  Detour detour(const Ray& ray, const AntennaPose& at) const;
  /// That of the direct path, whether or not it is clear: what the antenna adds.
  Detour direct_detour(const AntennaPose& at) const;

 private:
  double share_gone(int64_t t_ns) const { return static_cast<double>(t_ns - pose.t_ns) / kKnotNs; }
  Detour passage_detour(const Ray::Passage& passage, int64_t t_ns) const;
  Detour mirrored_detour(const Ray& ray, const AntennaPose& at) const;
  Detour spoofed_detour(const Spoofer& spoofer, const AntennaPose& at) const;
  Eigen::Vector3d satellite_at_m(const AntennaPose& at) const;
};

/// The rays of one signal at one antenna. IF samples, observables, fixes and truth all come from here.
/// They are a pure function of the knot's number; the track only keeps the last few.
class RayTrack {
 public:
  RayTrack(Site site, const gnss::Signal& signal, gnss::SatelliteId satellite)
      : site_(std::move(site)),
        signal_(&signal),
        satellite_(satellite),
        scintillation_(site_, satellite, carrier_hz()) {}
  RayTrack(const RayTrack&) = delete;  // its rays point at its site

  const Site& site() const { return site_; }
  const gnss::Signal& signal() const { return *signal_; }
  double carrier_hz() const { return signal_->carrier_hz(*site_.sky, satellite_); }

  /// The result stays valid while only the knots next to it are asked for.
  const Rays& at_knot(int64_t knot);
  const Rays& at(int64_t t_ns) { return at_knot(floor_div(t_ns, Rays::kKnotNs)); }

  /// Of every ray but a spoofer's.
  Fade fade_at(int64_t t_ns) { return scintillation_.at(t_ns); }
  bool can_fade() const { return !scintillation_.empty(); }

 private:
  struct Knot {
    int64_t number = std::numeric_limits<int64_t>::min();
    Rays rays;
  };
  struct StreetKnot {
    int64_t number = std::numeric_limits<int64_t>::min();
    StreetPaths paths;
  };
  const StreetPaths& street_at(int64_t knot);

  Site site_;
  const gnss::Signal* signal_;
  gnss::SatelliteId satellite_;
  ScintillationTrack scintillation_;
  std::array<Knot, 8> knots_;
  std::array<StreetKnot, 4> streets_;
};

}  // namespace navforge::sim
