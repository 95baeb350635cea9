#include "navforge/engine/gnss/atmosphere/troposphere.hpp"

#include <array>

#include "navforge/engine/core/geodesy/geoid.hpp"
#include "navforge/engine/gnss/orbits/smooth.hpp"

namespace navforge::gnss {
namespace {

// Niell (1996), tables 3 and 4: a, b and c at the latitudes 15, 30, 45, 60 and 75 degrees.
using NiellTable = std::array<std::array<double, 3>, 5>;
constexpr NiellTable kNiellDryMean = {{{1.2769934e-3, 2.9153695e-3, 62.610505e-3},
                                       {1.2683230e-3, 2.9152299e-3, 62.837393e-3},
                                       {1.2465397e-3, 2.9288445e-3, 63.721774e-3},
                                       {1.2196049e-3, 2.9022565e-3, 63.824265e-3},
                                       {1.2045996e-3, 2.9024912e-3, 64.258455e-3}}};
constexpr NiellTable kNiellDrySwing = {{{0, 0, 0},
                                        {1.2709626e-5, 2.1414979e-5, 9.0128400e-5},
                                        {2.6523662e-5, 3.0160779e-5, 4.3497037e-5},
                                        {3.4000452e-5, 7.2562722e-5, 84.795348e-5},
                                        {4.1202191e-5, 11.723375e-5, 170.37206e-5}}};
constexpr NiellTable kNiellWet = {{{5.8021897e-4, 1.4275268e-3, 4.3472961e-2},
                                   {5.6794847e-4, 1.5138625e-3, 4.6729510e-2},
                                   {5.8118019e-4, 1.4572752e-3, 4.3908931e-2},
                                   {5.9727542e-4, 1.5007428e-3, 4.4626982e-2},
                                   {6.1641693e-4, 1.7599082e-3, 5.4736038e-2}}};

Eigen::Vector3d niell_terms(const NiellTable& table, double lat_deg) {
  const double row = std::abs(lat_deg) / 15 - 1;
  const size_t below = (row >= 1) + (row >= 2) + (row >= 3);
  const double share = std::clamp(row - below, 0.0, 1.0);
  return (1 - share) * Eigen::Vector3d(table[below].data()) +
         share * Eigen::Vector3d(table[below + 1].data());
}

double marini_fraction(const Eigen::Vector3d& terms, double sin_elevation) {
  const auto fraction = [&](double s) { return s + terms[0] / (s + terms[1] / (s + terms[2])); };
  return fraction(1) / fraction(sin_elevation);
}

// From `place` out to space, on a line that does not go down.
double rising_delay_m(GpsTime time, const Geodetic& place, double sin_elevation, double wet_factor) {
  const double height_m =
      smooth_floor(place.height_m - geoid_separation_m(place.lat_deg, place.lon_deg), -500, -2000);
  const double thinning = 1 - 2.2557e-5 * height_m;
  if (thinning <= 0) return 0;  // above 44 km

  constexpr double kRelativeHumidity = 0.7;
  const double pressure_hpa = 1013.25 * std::pow(thinning, 5.2568);
  const double temperature_k = smooth_floor(288.16 - 6.5e-3 * height_m, 220, 100);
  const double vapour_hpa =
      6.108 * kRelativeHumidity * std::exp((17.15 * temperature_k - 4684) / (temperature_k - 38.45));
  const double gravity_ratio = 1 - 0.00266 * std::cos(2 * place.lat_deg * kRadPerDeg) - 0.28e-6 * height_m;
  const double dry_m = 0.0022768 * pressure_hpa / gravity_ratio;
  const double wet_m = 0.002277 * (1255 / temperature_k + 0.05) * vapour_hpa;

  const NiellMapping mapping = niell_mapping(time, place.lat_deg, height_m, sin_elevation);
  return dry_m * mapping.dry + wet_factor * wet_m * mapping.wet;
}

}  // namespace

NiellMapping niell_mapping(GpsTime time, double lat_deg, double sea_level_height_m, double sin_elevation) {
  // The northern winter is deepest on 28 January, 22 days after the GPS epoch.
  const double years = (seconds_from_ns(time.ns) / kSecondsPerDay - 22) / 365.25;
  const double winter = (lat_deg < 0 ? -1 : 1) * std::cos(2 * std::numbers::pi * years);
  const Eigen::Vector3d dry =
      niell_terms(kNiellDryMean, lat_deg) - winter * niell_terms(kNiellDrySwing, lat_deg);

  // The height's term has a pole at the horizon, so it levels off below the model's 3 degrees. It also levels
  // off above the tropopause, where the air stops getting colder.
  constexpr double kSin3Deg = 0.052336;
  const double floored = smooth_floor(sin_elevation, kSin3Deg, 0.02);
  const double per_km = 1 / floored - marini_fraction({2.53e-5, 5.49e-3, 1.14e-3}, floored);
  const double height_km = -smooth_floor(-sea_level_height_m / 1000, -9, -12);
  return {marini_fraction(dry, sin_elevation) + per_km * height_km,
          marini_fraction(niell_terms(kNiellWet, lat_deg), sin_elevation)};
}

double troposphere_delay_m(GpsTime time, const LineOfSight& line, double wet_factor) {
  const double sin_elevation = line.direction_enu.z();
  if (sin_elevation >= 0) return rising_delay_m(time, line.antenna, sin_elevation, wet_factor);

  // Extended both ways, the line is two rays that leave its lowest point level. The part behind the antenna,
  // itself a rising ray, is then taken off.
  const double falling_m = 2 * rising_delay_m(time, line.lowest_point(), 0, wet_factor) -
                           rising_delay_m(time, line.antenna, -sin_elevation, wet_factor);
  // The two forms curve differently where they meet, so they are blended over 0.3 degrees.
  constexpr double kBlend = 0.005;
  if (sin_elevation <= -kBlend) return falling_m;
  return std::lerp(rising_delay_m(time, line.antenna, sin_elevation, wet_factor), falling_m,
                   smooth_step(-sin_elevation / kBlend));
}

}  // namespace navforge::gnss
