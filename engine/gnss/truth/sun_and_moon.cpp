#include "navforge/engine/gnss/truth/sun_and_moon.hpp"

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/gnss/orbits/line_of_sight.hpp"

namespace navforge::gnss {
namespace {

constexpr int64_t kJ2000Ns = 7300 * kNsPerDay + kNsPerDay / 2;  // since the GPS epoch

double sin_deg(double angle_deg) { return std::sin(angle_deg * kRadPerDeg); }
double cos_deg(double angle_deg) { return std::cos(angle_deg * kRadPerDeg); }

// Equations 7.5 and 7.6. `mass` is against the Earth's.
Eigen::Vector3d tide_of(const Eigen::Vector3d& body_ecef_m, double mass, const Eigen::Vector3d& up) {
  const double latitude_term = (3 * up.z() * up.z() - 1) / 2;
  const double love_2 = 0.6078 - 0.0006 * latitude_term;
  const double shida_2 = 0.0847 + 0.0002 * latitude_term;
  constexpr double kLove3 = 0.292;
  constexpr double kShida3 = 0.015;
  const double parallax = StretchedLine::kEarthRadiusM / body_ecef_m.norm();
  const Eigen::Vector3d towards = body_ecef_m.normalized();
  const double c = towards.dot(up);
  const double radial = love_2 * (1.5 * c * c - 0.5) + parallax * kLove3 * c * (2.5 * c * c - 1.5);
  const double level = 3 * shida_2 * c + parallax * kShida3 * (7.5 * c * c - 1.5);
  return mass * StretchedLine::kEarthRadiusM * parallax * parallax * parallax *
         (radial * up + level * (towards - c * up));
}

}  // namespace

SunAndMoon::SunAndMoon(GpsTime time, int64_t gps_minus_utc_ns)
    : days_(seconds_from_ns(time.ns - gps_minus_utc_ns - kJ2000Ns) / kSecondsPerDay) {
  const double sidereal_deg = 280.46061837 + 360.98564736629 * days_;
  cos_sidereal_ = cos_deg(sidereal_deg);
  sin_sidereal_ = sin_deg(sidereal_deg);
}

Eigen::Vector3d SunAndMoon::ecef_from_ecliptic(const Eigen::Vector3d& ecliptic) const {
  const double obliquity_deg = 23.439 - 4e-7 * days_;
  const double cosine = cos_deg(obliquity_deg);
  const double sine = sin_deg(obliquity_deg);
  const double y = cosine * ecliptic.y() - sine * ecliptic.z();
  return {cos_sidereal_ * ecliptic.x() + sin_sidereal_ * y, cos_sidereal_ * y - sin_sidereal_ * ecliptic.x(),
          sine * ecliptic.y() + cosine * ecliptic.z()};
}

Eigen::Vector3d SunAndMoon::sun_ecef_m() const {
  constexpr double kAstronomicalUnitM = 1.495978707e11;
  const double anomaly_deg = 357.528 + 0.9856003 * days_;
  const double cosine = cos_deg(anomaly_deg);
  const double lon_deg = 280.460 + 0.9856474 * days_ + sin_deg(anomaly_deg) * (1.915 + 0.040 * cosine);
  return kAstronomicalUnitM * (1.00028 - cosine * (0.01671 + 0.00028 * cosine)) *
         ecef_from_ecliptic({cos_deg(lon_deg), sin_deg(lon_deg), 0});
}

Eigen::Vector3d SunAndMoon::moon_ecef_m() const {
  const double centuries = days_ / 36'525;
  const double anomaly_deg = 135.0 + 477'198.87 * centuries;
  const double evection_deg = 259.3 - 413'335.36 * centuries;
  const double variation_deg = 235.7 + 890'534.22 * centuries;
  const double from_node_deg = 93.3 + 483'202.02 * centuries;
  const double lon_deg = 218.32 + 481'267.881 * centuries + 6.29 * sin_deg(anomaly_deg) -
                         1.27 * sin_deg(evection_deg) + 0.66 * sin_deg(variation_deg) +
                         0.21 * sin_deg(2 * anomaly_deg) - 0.19 * sin_deg(357.5 + 35'999.05 * centuries) -
                         0.11 * sin_deg(2 * from_node_deg);
  const double lat_deg = 5.13 * sin_deg(from_node_deg) + 0.28 * sin_deg(anomaly_deg + from_node_deg) +
                         0.28 * sin_deg(anomaly_deg - from_node_deg) +
                         0.17 * sin_deg(variation_deg - from_node_deg);
  const double parallax_deg = 0.9508 + 0.0518 * cos_deg(anomaly_deg) + 0.0095 * cos_deg(evection_deg) +
                              0.0078 * cos_deg(variation_deg) + 0.0028 * cos_deg(2 * anomaly_deg);
  const double cos_lat = cos_deg(lat_deg);
  return StretchedLine::kEarthRadiusM / sin_deg(parallax_deg) *
         ecef_from_ecliptic({cos_lat * cos_deg(lon_deg), cos_lat * sin_deg(lon_deg), sin_deg(lat_deg)});
}

Eigen::Vector3d SunAndMoon::solid_tide_ecef_m(const Eigen::Vector3d& place_ecef_m) const {
  constexpr double kSunMass = 332'946.05;
  constexpr double kMoonMass = 0.0123000371;
  const Eigen::Vector3d up = place_ecef_m.normalized();
  // -12 mm sin(2 latitude) sin(sidereal time + longitude)
  const double k1_m = -0.024 * up.z() * (sin_sidereal_ * up.x() + cos_sidereal_ * up.y());
  return tide_of(sun_ecef_m(), kSunMass, up) + tide_of(moon_ecef_m(), kMoonMass, up) + k1_m * up;
}

}  // namespace navforge::gnss
