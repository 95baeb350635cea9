#include "navforge/engine/sim/sensors/observables/base_station.hpp"

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/stage_config.hpp"

namespace navforge::sim {

std::optional<BaseStationConfig> read_base_station(const Keys& observables,
                                                   const std::vector<Antenna>& antennas) {
  const auto keys =
      observables.optional_object("base", "A fixed station under an open sky. `{}` puts it at the origin.");
  if (!keys) return std::nullopt;
  const std::string name =
      keys->name("name", "base", "It names the files, and a channel may have it as its `antenna`.");
  for (const Antenna& antenna : antennas)
    keys->check(lower_case(antenna.name) != lower_case(name), "name",
                "must differ from the names of the vehicle's antennas");
  for (const char* key : {"lat_deg", "lon_deg", "height_m"}) keys->reserve(key);
  BaseStationConfig base = {
      {.name = name, .antex_type = read_antex_type(*keys), .is_base = true},
      keys->optional_number("lat_deg", {-90, 90}, {"Its latitude.", "the origin's"}),
      keys->optional_number("lon_deg", {-180, 360}, {"Its longitude.", "the origin's"}),
      keys->optional_number("height_m", kOriginHeightsM, {"Its height above the ellipsoid.", "the origin's"}),
      keys->vector3("offset_enu_m", Eigen::Vector3d::Zero(), kOnMapM,
                    "East, north and up from that point. The first two follow the Earth's curve, so that "
                    "only the third changes the height.")};
  if (const auto kind =
          keys->optional_choice("rtcm", {"msm4", "msm7"},
                                {"It also writes RTCM 3, with these messages for its observations.", "none"}))
    base.msm = *kind == 0 ? 4 : 7;
  return base;
}

Antenna placed_base(const BaseStationConfig& base, const Location& at, const Geodetic& origin) {
  constexpr Range kAny = {-INFINITY, INFINITY};
  const Geodetic place = {at.settle("lat_deg", base.lat_deg, origin.lat_deg, kAny),
                          at.settle("lon_deg", base.lon_deg, origin.lon_deg, kAny),
                          at.settle("height_m", base.height_m, origin.height_m, kAny)};
  Geodetic moved = geodetic_from_ecef(ecef_from_geodetic(place) + ecef_R_enu(place) * base.offset_enu_m);
  moved.height_m = place.height_m + base.offset_enu_m.z();
  Antenna antenna = base.antenna;
  antenna.station = std::make_shared<Trajectory>(parked_trajectory({moved}));
  return antenna;
}

}  // namespace navforge::sim
