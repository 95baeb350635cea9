#include "navforge/engine/gnss/systems/beidou/beidou_ionosphere.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

namespace navforge::gnss::beidou {
namespace {

using Cubic = std::array<double, 4>;

Eigen::Vector4d powers_of(double x) { return {1, x, x * x, x * x * x}; }

// GPS's cubics are in geomagnetic latitude, and BeiDou's in the size of geographic latitude (BDS-SIS-ICD-B1I,
// 5.2.4.7). This is weighted least squares.
Cubic refitted(std::span<const PiercePoint> points, const Cubic& gps, double least, double most, double scale,
               const std::array<Field, 4>& fields) {
  Eigen::Matrix4d normal = Eigen::Matrix4d::Zero();
  Eigen::Vector4d moments = Eigen::Vector4d::Zero();
  for (const auto& [lat, lon, weight] : points) {
    const Eigen::Vector4d powers = powers_of(std::min(std::abs(lat), 1 - std::abs(lat)));
    const double gps_value = powers_of(klobuchar_magnetic_lat(lat, lon)).dot(Eigen::Vector4d(gps.data()));
    normal += weight * powers * powers.transpose();
    moments += weight * scale * std::clamp(gps_value, least, most) * powers;
  }
  Cubic terms{};
  fit_to_fields(normal, moments, fields, terms);
  return terms;
}

}  // namespace

// Where lines at about 60, 25 and 7 degrees pierce the layer. The rest of the globe has a little weight,
// which keeps the cubics within bounds far from the receiver.
std::vector<PiercePoint> pierce_points(const Geodetic& place) {
  using std::numbers::pi;
  std::vector<PiercePoint> points;
  for (int column = 0; column < 8; ++column) {
    const double turn = column / 4.0;
    for (const double earth_angle : {0.01, 0.035, 0.07}) {
      const double lat = place.lat_deg / 180 + earth_angle * std::cos(turn * pi);
      const double east = earth_angle * std::sin(turn * pi);
      points.push_back(
          {lat, place.lon_deg / 180 + east / std::cos(std::min(std::abs(lat), kKlobucharLastLat) * pi), 1});
    }
    for (int row = 0; row < 20; ++row) {
      const double lat = (row - 9.5) * 0.04;
      points.push_back({lat, turn, 1e-3 * std::cos(lat * pi)});
    }
  }
  return points;
}

// The high terms have coarse steps or narrow ranges, so each is rounded before the lower ones are fitted
// again.
void fit_to_fields(Eigen::MatrixXd normal, Eigen::VectorXd moments, std::span<const Field> fields,
                   std::span<double> terms) {
  for (Eigen::Index n = std::ssize(terms) - 1; n >= 0; --n) {
    terms[n] = fields[n].rounded(normal.topLeftCorner(n + 1, n + 1).ldlt().solve(moments.head(n + 1))[n]);
    moments -= terms[n] * normal.col(n);
  }
}

Klobuchar nearest_ionosphere(const Sky& sky, GpsTime time) {
  const double ratio = kGpsL1Hz / kBeidouB1I.centre_hz;
  const std::vector<PiercePoint> points = pierce_points(sky.waypoint_at(time).place);
  return {refitted(points, sky.klobuchar().alpha, 0, HUGE_VAL, ratio * ratio, lnav::kAlpha),
          refitted(points, sky.klobuchar().beta, 72'000, 172'800, 1, lnav::kBeta)};
}

}  // namespace navforge::gnss::beidou
