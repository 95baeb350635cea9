#include "navforge/engine/gnss/systems/beidou/bdgim.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

#include "navforge/engine/gnss/systems/beidou/beidou_ionosphere.hpp"

namespace navforge::gnss::beidou {
namespace {

constexpr int kBroadcastCount = 9;
constexpr int kPredictedCount = 17;

// Table 7-12, in hundredths of a TEC unit. Each harmonic has a constant, and then a cosine and a sine for
// each period.
constexpr std::array kPeriodsDays = {1.0,    0.5,    0.33,    14.6,    27.0,    121.6,
                                     182.51, 365.25, 4028.71, 2014.35, 1342.90, 1007.18};
constexpr std::array<std::array<int16_t, 25>, kPredictedCount> kPredictions = {
    {{-61, -51, 23, -6, 2, 1, 0, -1, 0, 0, 1, -19, -9, -18, 15, 109, 50, -34, 0, -13, 5, -6, 3, -3, 4},
     {-131, -43, -20, -5, -8, -3, -2, 0, -2, 0, 0, -2, 7, 6, -31, -14, -8, -9, -11, 7, 3, 13, -2, 8, -2},
     {-200, 34, -31, 6, -6, 1, -3, 1, 1, 3, 0, 12, 3, -55, 13, -21, -38, -122, -22, -37, 7, -7, 4, -1, -4},
     {-3, -1, 16, 17, -11, -1, -5, 0, 0, 1, 1, -10, 6, -2, 5, 52, 36, 5, 1, 5, 2, 3, -1, 4, 0},
     {15, 17, -3, 15, 15, 5, -1, 1, -1, 2, 0, 6, 9, 9, -9, 27, 14, 15, 2, 6, -1, 2, -3, 1, -1},
     {-48, 2, 2, 0, -14, -3, -7, 0, 1, 1, 0, 0, 1, -8, -3, 0, 4, -29, -3, -11, 3, -5, 2, -2, 0},
     {-40, -6, 4, 11, 1, 5, -3, -1, 0, 0, 0, -2, 2, 0, 6, 11, 0, -17, -1, -7, 2, -5, 1, -2, 1},
     {228, 30, 18, -5, 1, -3, -1, -1, -2, -2, 0, -8, 0, 86, -36, 17, 25, 158, 49, 46, -4, 1, 4, -4, 7},
     {-16, 44, 34, -16, 4, -1, 2, 0, 0, 0, 0, -2, -4, -18, 8, 23, 17, -6, -3, 0, -1, 0, 0, 0, 0},
     {-21, -28, 45, 2, -14, 0, -1, 0, 0, 0, 0, -7, -2, -5, 5, 35, 27, -15, -2, -4, -1, 0, 0, 0, 0},
     {-10, -31, 19, 11, -5, -8, 3, 0, 0, 0, 0, 1, -1, -7, 6, -5, -3, 0, 1, 1, 2, 0, 0, 0, 0},
     {-13, -17, -25, 4, 8, -4, -10, 0, 0, 0, 0, 3, 1, 4, -2, 2, -3, 13, 2, 7, 3, 0, 0, 0, 0},
     {21, 4, -12, 12, 8, 0, 1, 0, 0, 0, 0, 15, -10, 14, -5, -60, -32, 28, 4, 9, 2, 0, 0, 0, 0},
     {68, 39, 18, 7, -1, -2, 5, 0, 0, 0, 0, 6, 0, -3, 6, 2, -10, -8, -4, -5, -4, 0, 0, 0, 0},
     {106, -12, 40, 2, 1, -3, -1, 0, 0, 0, 0, -5, -1, 37, -20, 1, 20, 62, 16, 15, -4, 0, 0, 0, 0},
     {0, 12, -9, -14, 11, 0, 4, 0, 0, 0, 0, -3, 2, -11, 4, 27, 10, -1, -2, -1, -1, 0, 0, 0, 0},
     {-12, 0, 21, -14, -12, -3, 0, 0, 0, 0, 0, -10, 5, -12, 7, 32, 30, -4, -1, 1, 0, 0, 0, 0, 0}}};

// The model in one place: the spherical harmonics that the broadcast terms multiply, and the sum of the
// predicted ones.
struct BdgimParts {
  Eigen::Vector<double, kBroadcastCount> harmonics;
  double predicted_tecu = 0;
};

// The harmonics are in geomagnetic coordinates that follow the mean sun, and in the order (0, 0), (1, 0), (1,
// 1), (1, -1), (2, 0) and so on.
BdgimParts bdgim_parts(GpsTime time, const Geodetic& point) {
  using std::numbers::pi;
  constexpr double kPoleLatRad = 80.27 * kRadPerDeg;
  constexpr double kPoleLonRad = -72.58 * kRadPerDeg;
  const double mjd = 44'244 + seconds_from_ns(time.ns) / kSecondsPerDay;
  const auto magnetic = [&](double lat_rad, double lon_rad) {
    return Eigen::Vector3d(Eigen::AngleAxisd(kPoleLatRad - pi / 2, Eigen::Vector3d::UnitY()) *
                           Eigen::Vector3d(std::cos(lat_rad) * std::cos(lon_rad - kPoleLonRad),
                                           std::cos(lat_rad) * std::sin(lon_rad - kPoleLonRad),
                                           std::sin(lat_rad)));
  };
  const Eigen::Vector3d place = magnetic(point.lat_deg * kRadPerDeg, point.lon_deg * kRadPerDeg);
  const Eigen::Vector3d sun = magnetic(0, pi * (1 - 2 * (mjd - std::floor(mjd))));
  const double lon_rad = std::atan2(place.y(), place.x()) - std::atan2(sun.y(), sun.x());

  std::vector<double> harmonics;
  for (unsigned n = 0; n <= 5; ++n) {
    double square_norm = 2 * n + 1;
    for (unsigned m = 0; m <= (n == 3 ? 3 : std::min(n, 2U)); ++m) {
      if (m > 0) square_norm *= (m == 1 ? 2.0 : 1.0) / ((n + m) * (n - m + 1));
      const double legendre =
          std::sqrt(square_norm) * std::assoc_legendre(n, m, std::clamp(place.z(), -1.0, 1.0));
      harmonics.push_back(legendre * std::cos(m * lon_rad));
      if (m > 0) harmonics.push_back(legendre * std::sin(m * lon_rad));
    }
  }
  const double odd_hour_mjd = (std::floor(12 * mjd) + 0.5) / 12;
  Eigen::Vector<double, 25> waves = Eigen::Vector<double, 25>::Ones();
  for (int k = 0; k < std::ssize(kPeriodsDays); ++k)
    waves.segment<2>(2 * k + 1) << std::cos(2 * pi * odd_hour_mjd / kPeriodsDays[k]),
        std::sin(2 * pi * odd_hour_mjd / kPeriodsDays[k]);
  BdgimParts parts = {Eigen::Vector<double, kBroadcastCount>(harmonics.data())};
  for (size_t j = 0; j < kPredictedCount; ++j)
    parts.predicted_tecu += harmonics[kBroadcastCount + j] *
                            Eigen::Vector<int16_t, 25>(kPredictions[j].data()).cast<double>().dot(waves) /
                            100;
  return parts;
}

}  // namespace

double bdgim_vertical_tecu(const BdgimTerms& alpha, GpsTime time, const Geodetic& pierce_point) {
  const BdgimParts parts = bdgim_parts(time, pierce_point);
  return parts.predicted_tecu + parts.harmonics.dot(Eigen::Vector<double, kBroadcastCount>(alpha.data()));
}

BdgimTerms nearest_bdgim(const Sky& sky, GpsTime time) {
  constexpr double kTecuPerM = kGpsL1Hz * kGpsL1Hz / 40.28e16;
  const Waypoint waypoint = sky.waypoint_at(time);
  const GpsTime middle = waypoint.time + kWaypointStepNs / 2;
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(kBroadcastCount, kBroadcastCount);
  Eigen::VectorXd moments = Eigen::VectorXd::Zero(kBroadcastCount);
  for (const auto& [lat, lon, weight] : pierce_points(waypoint.place)) {
    const Geodetic point = {180 * lat, 180 * lon, 0};
    const BdgimParts parts = bdgim_parts(middle, point);
    normal += weight * parts.harmonics * parts.harmonics.transpose();
    moments += weight *
               (kTecuPerM * sky.broadcast_vertical_ionosphere_m(middle, point) - parts.predicted_tecu) *
               parts.harmonics;
  }
  BdgimTerms alpha{};
  fit_to_fields(normal, moments, kBdgimFields, alpha);
  return alpha;
}

}  // namespace navforge::gnss::beidou
