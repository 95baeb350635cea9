#include "navforge/engine/sim/motion/load/motion_config.hpp"

namespace navforge::sim {
namespace {

constexpr Range kSpeedMps = {-kFastestMps, kFastestMps};

SegmentConfig read_segment(const Keys& keys) {
  SegmentConfig segment;
  if (keys.applies(!keys.has("distance_m"))) {
    segment.duration_s = keys.number("duration_s", kRequired, {kShortestSegmentS, kLongestTrajectoryS},
                                     {"How long it lasts.", "from `distance_m`"});
  }
  segment.distance_m =
      keys.optional_number("distance_m", {0.001, 1e8}, "Its length, in place of `duration_s`.");
  keys.check(!segment.distance_m || !keys.has("duration_s"), "distance_m",
             "cannot be given together with duration_s");
  segment.to_speed_mps = keys.optional_number("to_speed_mps", kSpeedMps,
                                              {"The speed at its end, negative in reverse.", "unchanged"});
  segment.turn_deg =
      keys.optional_number("turn_deg", {-1e7, 1e7},
                           {"The change of heading, clockwise from above, in reverse too.", "0"})
          .value_or(0);
  segment.lane_change_m = keys.optional_number("lane_change_m", {-1000, 1000},
                                               {"A shift to the right that ends on the same heading.", "0"})
                              .value_or(0);
  segment.to_slope_deg =
      keys.optional_number("to_slope_deg", {-45, 45}, {"The pitch at its end.", "unchanged"});
  segment.to_bank_deg = keys.optional_number("to_bank_deg", {-45, 45}, {"The roll at its end.", "unchanged"});
  return segment;
}

Keys::Rows read_waypoints(const Keys& keys, std::string_view key, std::string_view layout,
                          config::Help help) {
  Keys::Rows rows = keys.rows(key, {-1e6, 1e6}, help);
  const auto fits = [&](const std::vector<double>& row) {
    return row.size() == rows[0].size() && (row.size() == 2 || row.size() == 3);
  };
  keys.check(!keys.has(key) || (rows.size() >= 2 && std::ranges::all_of(rows, fits)), key,
             fmt::format("must list two or more points, {}", layout));
  return rows;
}

void read_generated_keys(const Keys& keys, TrajectoryConfig& drive) {
  constexpr size_t kMostSegments = 20'000;
  keys.check(!keys.has("waypoints_m") || !keys.has("waypoints_deg"), "waypoints_deg",
             "cannot be given together with waypoints_m");
  drive.waypoints_m = read_waypoints(
      keys, "waypoints_m", "all [east, north] or all [east, north, up]",
      "A route of points `[east, north]` from `origin`, each with an optional height above it.");
  drive.waypoints_deg =
      read_waypoints(keys, "waypoints_deg", "all [lat, lon] or all [lat, lon, height_m]",
                     "A route of points `[lat, lon]`, each with an optional height above the ellipsoid.");
  for (const std::vector<double>& row : drive.waypoints_deg) {
    keys.check(std::abs(row[0]) <= 90 && std::abs(row[1]) <= 180, "waypoints_deg",
               "must have latitudes from -90 to 90, then longitudes from -180 to 180");
  }
  for (const Keys& segment :
       keys.objects("segments", kMostSegments, "Manoeuvres, driven in turn after any route."))
    drive.segments.push_back(read_segment(segment));
}

void read_recorded_keys(const Keys& keys, TrajectoryConfig& drive) {
  constexpr Range kInFileS = {0, 1e10};
  drive.file = keys.optional_path("file", "Recorded poses: a file, packed or not, or an OXTS folder.");
  drive.format = keys.optional_choice<io::PoseFormat>(
      "format", io::kPoseFormatNames, {"The file's format.", "from the extension, or else the first lines"});
  drive.times = keys.optional_path("times", "For poses with no times, a file with one time to a line.");
  drive.rate_hz = keys.optional_number("rate_hz", {0.001, 10'000},
                                       {"For poses with no times, a fixed rate.", "10 for KITTI"});
  drive.ignore_times = keys.optional_flag("ignore_times", {"Treats the file as having no times.", "false"});
  drive.frame = keys.optional_text(
      "frame", {"Whose poses these are: `body`, `camera`, or an antenna's or an IMU's name.", R"("body")"});
  drive.axes = keys.optional_text("axes", {"Where the frame's x, y and z point, as three of forward, back, "
                                           "left, right, up and down. comma2k19 is `frd`.",
                                           "`flu`, or what the motion shows; `rdf` for the camera"});
  drive.placement = keys.optional_choice<Placement>(
      "placement", kPlacementNames, {"How local coordinates are put on the Earth.", "by the kind of file"});
  drive.attitude = keys.optional_choice<AttitudeSource>(
      "attitude", kAttitudeSourceNames,
      {"With `velocity`, the file's attitude is ignored.", "`file`, unless it has none or a filler"});
  drive.heights = keys.optional_choice<io::PoseFile::Heights>(
      "heights", kHeightsNames,
      {"What heights count from. `origin` is level at `origin.height_m`, and `above_origin` adds to that.",
       "by format"});
  drive.geoid_separation_m = keys.optional_number(
      "geoid_separation_m", {-120, 120}, {"It is added to heights above sea level.", "EGM96's at each pose"});
  drive.from_s = keys.optional_number(
      "from_s", kInFileS,
      {"The start of the part to use, from the first good pose. A dated start moves with it.", "0"});
  drive.to_s = keys.optional_number("to_s", kInFileS, {"The end of that part.", "the file's end"});
  drive.smoothing_hz = keys.optional_number(
      "smoothing_hz", {0.02, 20},
      {"The frequency at which half the motion is kept. Giving it makes the smoothing the same throughout.",
       "from the noise"});
  drive.remove_outliers = keys.optional_flag(
      "remove_outliers", {"Leaves out poses that disagree with their neighbours.", "true"});
}

}  // namespace

Vehicle read_vehicle(const Keys& root) {
  const Keys keys = root.object("vehicle", "A four-wheel car with Ackermann steering.");
  const bool follows_size = root.has("mission") && !keys.has("preset");
  const bool is_car =
      keys.choice(
          "preset", "car", {"car", "tenth_scale"},
          "Gives the other keys their defaults. Those shown are the car's; "
          "`tenth_scale` is a 1:10 racing model. In a mission with no preset, they follow `wheelbase_m`.") ==
      0;
  Vehicle vehicle = is_car ? Vehicle{} : kTenthScaleVehicle;
  constexpr Range kLimitMps2 = {0.01, 1000};
  keys.number("wheelbase_m", &vehicle.wheelbase_m, {0.05, 20}, "From axle to axle.");
  if (follows_size) vehicle = vehicle_of_size(vehicle.wheelbase_m);
  keys.number("track_m", &vehicle.track_m, {0.05, 10}, "From wheel to wheel.");
  keys.number("wheel_radius_m", &vehicle.wheel_radius_m, {0.005, 3}, "Of all four wheels.");
  keys.number("steering_ratio", &vehicle.steering_ratio, {0.1, 100}, "Steering wheel over road wheels.");
  keys.number("max_steering_deg", &vehicle.max_steering_deg, {1, 80}, "Of the road wheels.");
  keys.number("max_acceleration_mps2", &vehicle.max_acceleration_mps2, kLimitMps2, "When speeding up.");
  keys.number("max_braking_mps2", &vehicle.max_braking_mps2, kLimitMps2, "When slowing down.");
  keys.number("max_lateral_acceleration_mps2", &vehicle.max_lateral_acceleration_mps2, kLimitMps2,
              "In a turn.");
  keys.number("front_overhang_m", &vehicle.front_overhang_m, {0, 20}, "From the front axle to the bumper.");
  keys.number("rear_overhang_m", &vehicle.rear_overhang_m, {0, 20}, "From the rear axle to the bumper.");
  keys.number("width_m", &vehicle.width_m, {0.05, 10}, "Of the footprint, on which collisions are judged.");
  keys.number("max_speed_mps", &vehicle.max_speed_mps, {0.1, 150}, "Of the driven car.");
  keys.number("max_steering_rate_dps", &vehicle.max_steering_rate_dps, {1, 10'000}, "Of the road wheels.");
  keys.number("steering_lag_s", &vehicle.steering_lag_s, {0.001, 2}, "A first-order lag behind commands.");
  keys.number("speed_lag_s", &vehicle.speed_lag_s, {0.001, 2}, "The same for the speed.");
  keys.number("front_cornering_per_rad", &vehicle.front_cornering_per_rad, {1, 1000},
              "Side force over the axle's load, for each radian of slip.");
  keys.number("rear_cornering_per_rad", &vehicle.rear_cornering_per_rad, {1, 1000}, "The same at the rear.");
  const double preset_grip = vehicle.grip;
  keys.number("grip", &vehicle.grip, {0.05, 5},
              "The most side force over load at the front. The rear has a fifth more.");
  // Plans must not ask for more than the tyres give. A generated trajectory need not be a car's, so there the
  // preset's grip does not bind limits that the user has raised.
  if (root.has("mission") || vehicle.grip != preset_grip) {
    constexpr double kGripGravityMps2 = 9.81;
    for (double* limit_mps2 :
         {&vehicle.max_acceleration_mps2, &vehicle.max_braking_mps2, &vehicle.max_lateral_acceleration_mps2})
      *limit_mps2 = std::min(*limit_mps2, vehicle.grip * kGripGravityMps2);
  }
  return vehicle;
}

Origin OriginConfig::value_or(const Geodetic& fallback) const {
  return {{lat_deg.value_or(fallback.lat_deg), lon_deg.value_or(fallback.lon_deg),
           height_m.value_or(fallback.height_m)},
          {roll_deg.value_or(0), pitch_deg.value_or(0),
           heading_deg.value_or(kDefaultOrigin.attitude.heading_deg)}};
}

OriginConfig read_origin(const Keys& root) {
  const Keys keys = root.object(
      "origin",
      "The map frame's origin, and the body's first pose. A file or a route in "
      "Earth coordinates supplies its first position as the default, and is not moved by this key.");
  return {keys.optional_number("lat_deg", {-90, 90}, {"Latitude, in WGS 84.", "39.96"}),
          keys.optional_number("lon_deg", {-180, 360}, {"Longitude.", "116.31"}),
          keys.optional_number("height_m", kOriginHeightsM, {"Height above the ellipsoid.", "50"}),
          keys.optional_number("roll_deg", {-180, 180}, {"Positive with the right side down.", "0"}),
          keys.optional_number("pitch_deg", {-90, 90}, {"Positive with the nose up.", "0"}),
          keys.optional_number("heading_deg", kAngleDeg, {"Clockwise from true north.", "90"})};
}

std::optional<TrajectoryConfig> read_trajectory(const Keys& root) {
  const auto keys =
      root.optional_object("trajectory", {"The motion, generated or read from a `file`.", "parked"});
  if (!keys) return std::nullopt;
  constexpr Range kRouteMps = {0, kFastestMps};
  TrajectoryConfig trajectory = {
      keys->optional_number("speed_mps", kSpeedMps,
                            {"The speed at which segments start. A route, or a file with no times, needs it "
                             "as its cruising speed.",
                             "0"}),
      keys->optional_number("start_speed_mps", kRouteMps, {"Of a route; 0 starts at rest.", "`speed_mps`"}),
      keys->optional_number("end_speed_mps", kRouteMps, {"Of a route; 0 ends at rest.", "`speed_mps`"})};
  read_generated_keys(*keys, trajectory);
  read_recorded_keys(*keys, trajectory);
  if (trajectory.file) {
    keys->refuse({"segments", "waypoints_m", "waypoints_deg"}, "cannot be given together with file");
  } else {
    keys->refuse({"format", "times", "rate_hz", "ignore_times", "frame", "axes", "placement", "attitude",
                  "heights", "geoid_separation_m", "from_s", "to_s", "smoothing_hz", "remove_outliers"},
                 "applies only with file");
  }
  return trajectory;
}

}  // namespace navforge::sim
