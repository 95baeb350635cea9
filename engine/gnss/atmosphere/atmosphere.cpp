#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"

#include "navforge/engine/gnss/orbits/smooth.hpp"

namespace navforge::gnss {
namespace {

double cubic(const std::array<double, 4>& c, double x) { return c[0] + x * (c[1] + x * (c[2] + x * c[3])); }

// Klobuchar's daytime half cosine, from 0 to 1. The specification cuts it off at |x| = 1.57, where it is
// 0.02.
double daylight(double local_time_s, double period_s) {
  const double x = std::abs(2 * std::numbers::pi * (local_time_s - 50'400) / period_s);
  return (1 - x * x / 2 + x * x * x * x / 24) * smooth_step((1.575 - x) / 0.01);
}

// With a period over 40 hours the day has not ended by midnight, when local time starts again.
double daylight_across_midnight(double local_time_s, double period_s) {
  constexpr double kDayS = kSecondsPerDay;
  constexpr double kFadeS = 120;
  const double time_s = local_time_s - kDayS * std::floor((local_time_s + kFadeS / 2) / kDayS);
  const double today = daylight(time_s, period_s);
  if (time_s >= kFadeS / 2) return today;
  return std::lerp(daylight(time_s + kDayS, period_s), today, smooth_step(time_s / kFadeS + 0.5));
}

constexpr double kNightDelayS = 5e-9;

// What the day adds to the vertical delay at a point. Angles are in semicircles.
double day_delay_s(const Klobuchar& model, GpsTime time, double lat, double lon) {
  const double magnetic_lat = klobuchar_magnetic_lat(lat, lon);
  const double local_time_s = 43'200 * lon + seconds_from_ns(floor_mod(time.ns, kNsPerDay));
  const double amplitude_s = std::max(cubic(model.alpha, magnetic_lat), 0.0);
  const double period_s = std::max(cubic(model.beta, magnetic_lat), 72'000.0);
  return amplitude_s * daylight_across_midnight(local_time_s, period_s);
}

// The share of a Chapman layer's electrons in each metre of height. It peaks at Klobuchar's 350 km.
double chapman_share_per_m(double height_m) {
  constexpr double kScaleHeightM = 100e3;
  const double z = (height_m - 350e3) / kScaleHeightM;
  return std::exp(-(z + std::exp(-z)) / 2) / (kScaleHeightM * std::sqrt(2 * std::numbers::pi));
}

// The midpoint rule, over the part of the line that is under the layer's top.
double layer_delay_m(const LineOfSight& sight,
                     const std::function<double(const Eigen::Vector3d&)>& vertical_m) {
  constexpr double kTopM = StretchedLine::kEarthRadiusM + 3000e3;
  constexpr int kSteps = 48;
  const StretchedLine line(sight);
  const double nearest_m = line.nearest_m();
  const double half_chord_m = std::sqrt(std::max(kTopM * kTopM - line.at(nearest_m).squaredNorm(), 0.0));
  const double from_m = std::clamp(nearest_m - half_chord_m, 0.0, sight.range_m);
  const double step_m = (std::clamp(nearest_m + half_chord_m, 0.0, sight.range_m) - from_m) / kSteps;
  double delay_m = 0;
  for (int i = 0; step_m > 0 && i < kSteps; ++i) {
    const Eigen::Vector3d point_m = line.at(from_m + (i + 0.5) * step_m);
    delay_m += vertical_m(point_m.normalized()) *
               chapman_share_per_m(point_m.norm() - StretchedLine::kEarthRadiusM) * step_m;
  }
  return delay_m;
}

}  // namespace

double klobuchar_magnetic_lat(double lat, double lon) {
  return std::clamp(lat, -kKlobucharLastLat, kKlobucharLastLat) +
         0.064 * std::cos((lon - 1.617) * std::numbers::pi);
}

double klobuchar_delay_m(const Klobuchar& model, GpsTime time, const Geodetic& place, double azimuth_rad,
                         double elevation_rad) {
  using std::numbers::pi;
  // Angles are in semicircles from here on.
  const double elevation = smooth_floor(elevation_rad / pi, 0, -0.02);
  const double earth_angle = 0.0137 / (elevation + 0.11) - 0.022;
  const double lat = std::clamp(place.lat_deg / 180 + earth_angle * std::cos(azimuth_rad), -kKlobucharLastLat,
                                kKlobucharLastLat);
  const double lon = place.lon_deg / 180 + earth_angle * std::sin(azimuth_rad) / std::cos(lat * pi);
  const double low = 0.53 - elevation;
  const double obliquity = 1 + 16 * low * low * low;
  return kSpeedOfLightMps * obliquity * (kNightDelayS + day_delay_s(model, time, lat, lon));
}

// Every local time meets at a pole, so the day fades out beyond the model's last latitude.
double klobuchar_vertical_m(const Klobuchar& model, GpsTime time, double lat_deg, double lon_deg) {
  const double lat = lat_deg / 180;
  return kSpeedOfLightMps *
         (kNightDelayS + day_delay_s(model, time, lat, lon_deg / 180) *
                             smooth_step((0.5 - std::abs(lat)) / (0.5 - kKlobucharLastLat)));
}

double at_any_height_m(double from_ground_m, const LineOfSight& line,
                       const std::function<double(const Eigen::Vector3d&)>& vertical_m) {
  const double aloft = smooth_step((line.antenna.height_m - 50e3) / 100e3);
  return aloft > 0 ? std::lerp(from_ground_m, layer_delay_m(line, vertical_m), aloft) : from_ground_m;
}

double ionosphere_delay_m(const Klobuchar& model, GpsTime time, const LineOfSight& line) {
  return at_any_height_m(klobuchar_delay_m(model, time, line.antenna, line.azimuth_rad, line.elevation_rad),
                         line, [&model, time](const Eigen::Vector3d& up) {
                           return klobuchar_vertical_m(model, time,
                                                       std::atan2(up.z(), up.head<2>().norm()) / kRadPerDeg,
                                                       std::atan2(up.y(), up.x()) / kRadPerDeg);
                         });
}

}  // namespace navforge::gnss
