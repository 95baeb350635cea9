#include "navforge/engine/gnss/signals/range_model.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <Eigen/Geometry>

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge {
namespace {

using namespace gnss;

constexpr GpsTime kWeekEnd = GpsTime::from_week(2191, 0);
constexpr int64_t kHourNs = 3600 * kNsPerSecond;

Eigen::Vector3d street_m() { return ecef_from_geodetic({39.96, 116.31, 50}); }

RC_GTEST_PROP(RangeModel, SolvesTheLightTimeInAnInertialFrame, ()) {
  const auto draw = [](int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
  };
  const Sky sky;
  const SatelliteId satellite{System::kGps, draw(1, 31)};
  const GpsTime arrival = GpsTime::from_week(draw(0, 11'000), draw(0, 604'799) * kNsPerSecond);
  const Eigen::Vector3d antenna_m =
      ecef_from_geodetic({1.0 * draw(-90, 90), 1.0 * draw(-180, 180), 1.0 * draw(-3000, 60'000)});
  const Reception got = receive(sky, kGpsL1Ca, satellite, arrival, antenna_m);

  const double travel_s = (got.satellite_ecef_m - antenna_m).norm() / kSpeedOfLightMps;
  const Eigen::Vector3d departure_m =
      Eigen::AngleAxisd(-kEarthRateRadps * travel_s, Eigen::Vector3d::UnitZ()) *
      sky.flight(satellite, arrival).state_at(arrival, -travel_s).ecef_m;
  RC_ASSERT((departure_m - got.satellite_ecef_m).norm() < 1e-6);
  RC_ASSERT(std::abs(got.code_excess_m) < 130e3);
  RC_ASSERT(got.code_excess_m > got.carrier_excess_m);
  RC_ASSERT(got.cn0_dbhz <= sky.highest_cn0_dbhz());
}

// Two hours hold a week's end, two handovers, and satellites that rise and set.
TEST(RangeModel, ACubicThroughKnotsAQuarterSecondApartIsGoodToMicrometres) {
  const Sky sky;
  const Eigen::Vector3d antenna_m = street_m();
  double worst_m = 0;
  for (const SatelliteId satellite : sky.satellites()) {
    for (GpsTime time = kWeekEnd - kHourNs - 100 * kNsPerSecond;
         time < kWeekEnd + kHourNs + 100 * kNsPerSecond; time = time + 5 * kNsPerSecond) {
      const auto range_m = [&](int eighths) {
        return receive(sky, kGpsL1Ca, satellite, time + eighths * 125'000'000LL, antenna_m)
            .pseudorange_m(antenna_m);
      };
      if (receive(sky, kGpsL1Ca, satellite, time, antenna_m).elevation_deg < -10) continue;
      const double cubic_m = (9 * (range_m(-1) + range_m(1)) - range_m(-3) - range_m(3)) / 16;
      worst_m = std::max(worst_m, std::abs(cubic_m - range_m(0)));
    }
  }
  EXPECT_LT(worst_m, 5e-6);
}

TEST(RangeModel, SatellitesRiseAndSetThroughTheMask) {
  const Sky sky({.elevation_mask_deg = 10});
  for (const SatelliteId satellite : sky.satellites()) {
    int crossings = 0;
    Reception last = receive(sky, kGpsL1Ca, satellite, kWeekEnd, street_m());
    for (int minute = 1; minute <= 24 * 60; ++minute) {
      const Reception now = receive(sky, kGpsL1Ca, satellite, kWeekEnd + minute * kHourNs / 60, street_m());
      if (now.visible != last.visible) {
        ++crossings;
        EXPECT_NEAR(now.elevation_deg, 10, 0.6);
        EXPECT_EQ(now.visible, now.elevation_deg > last.elevation_deg);
      }
      if (now.visible) {
        EXPECT_NEAR(now.cn0_dbhz, 45, 5.5);
      }
      last = now;
    }
    EXPECT_GE(crossings, 2) << to_string(satellite);
  }
}

TEST(RangeModel, NominalSkyShowsAboutTenSatellitesInAnyCentury) {
  const Sky sky;
  for (const int week : {1, 2190, 11'000}) {
    int samples = 0, typical = 0;
    for (int hour = 0; hour < 24; ++hour) {
      for (int lat_deg = -60; lat_deg <= 60; lat_deg += 10, ++samples) {
        const Eigen::Vector3d antenna_m = ecef_from_geodetic({1.0 * lat_deg, 2.9 * lat_deg, 0});
        const auto count = std::ranges::count_if(sky.satellites(), [&](SatelliteId satellite) {
          return receive(sky, kGpsL1Ca, satellite, GpsTime::from_week(week, hour * kHourNs), antenna_m)
              .visible;
        });
        EXPECT_GE(count, 7);
        typical += count >= 8 && count <= 12 ? 1 : 0;
      }
    }
    EXPECT_GT(typical, 0.9 * samples);
  }
}

TEST(RangeModel, DopplerIsPositiveOnApproach) {
  const Sky sky;
  const Eigen::Vector3d antenna_m = street_m();
  const double wavelength_m = 0.190293673;
  for (const SatelliteId satellite : sky.satellites()) {
    const auto at = [&](int64_t later_ns) {
      return receive(sky, kGpsL1Ca, satellite, kWeekEnd + later_ns, antenna_m);
    };
    const double closing_m =
        at(-kNsPerSecond / 2).carrier_range_m(antenna_m) - at(kNsPerSecond / 2).carrier_range_m(antenna_m);
    const double parked_hz =
        doppler_hz(sky, kGpsL1Ca, satellite, kWeekEnd, Passage(antenna_m, Eigen::Vector3d::Zero()));
    EXPECT_NEAR(parked_hz, closing_m / wavelength_m, 1e-3);
    if (!at(0).visible) continue;
    const Eigen::Vector3d towards_mps = 10 * (at(0).satellite_ecef_m - antenna_m).normalized();
    EXPECT_NEAR(doppler_hz(sky, kGpsL1Ca, satellite, kWeekEnd, Passage(antenna_m, towards_mps)) - parked_hz,
                10 / wavelength_m, 0.05);
  }
}

TEST(RangeModel, IonosphereDelaysCodeAndAdvancesCarrier) {
  const SatelliteId satellite{System::kGps, 1};
  const Reception with = receive(Sky(), kGpsL1Ca, satellite, kWeekEnd, street_m());
  const Reception without = receive(Sky({.ionosphere = false}), kGpsL1Ca, satellite, kWeekEnd, street_m());
  const double delay_m = with.code_excess_m - without.code_excess_m;
  EXPECT_GT(delay_m, 1.49);
  EXPECT_NEAR(with.carrier_excess_m - without.carrier_excess_m, -delay_m, 1e-9);
  EXPECT_EQ(without.code_excess_m, without.carrier_excess_m);
}

}  // namespace
}  // namespace navforge
