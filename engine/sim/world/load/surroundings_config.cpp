#include "navforge/engine/sim/world/load/surroundings_config.hpp"

namespace navforge::sim {
namespace {

constexpr Range kLossDb = {0, 100};
constexpr Range kBuildingSizeM = {0.01, 10'000};

std::optional<double> read_base_m(const Keys& keys) {
  return keys.optional_number("base_m", kOnMapM,
                              {"The map's up coordinate from which heights count. The road is a wheel's "
                               "radius below the body's origin.",
                               "the road's level at the nearest point of the trajectory"});
}

void read_placement(const Keys& keys, BuildingConfig& building) {
  const std::vector<double> middle_m = keys.numbers(
      "position_m", kOnMapM,
      {"The middle of a box, or the place of a mesh's `pivot`, `[east, north]`.", "required for a box"});
  keys.check(middle_m.size() == 2 || (building.file && middle_m.empty()), "position_m",
             "must be the middle of the footprint, [east, north]");
  if (middle_m.size() == 2) building.middle_m = {middle_m[0], middle_m[1]};
  building.heading_rad =
      keys.number("heading_deg", 0, kAngleDeg, "It turns a box or a mesh clockwise.") * kRadPerDeg;
}

void read_box(const Keys& keys, BuildingConfig& box) {
  keys.refuse({"height_property", "default_height_m"}, "applies only with file");
  box.size_m = keys.vector3("size_m", kRequired, kBuildingSizeM,
                            {"Its size, `[east, north, height]`.", "required for a box"});
  box.min_height_m = keys.optional_number("min_height_m", {0, kBuildingSizeM.most},
                                          {"It raises the underside of a box, as of a bridge.", "0"})
                         .value_or(0);
  keys.check(box.min_height_m < box.size_m.z(), "min_height_m", "must be less than the height in size_m");
}

void read_mesh(const Keys& keys, BuildingConfig& mesh) {
  keys.refuse({"size_m", "min_height_m", "height_property", "default_height_m"}, "does not apply to a mesh");
  if (const auto axis = keys.optional_choice("up", {"z", "y"}, {"A mesh's upward axis.", "`z`"}))
    mesh.is_y_up = *axis == 1;
  keys.number("scale", &mesh.scale, {1e-6, 1e6}, "The metres in one unit of a mesh.");
  mesh.pivot =
      keys.vector3("pivot", mesh.pivot, {-1e9, 1e9},
                   "The point of a mesh, in its own coordinates, that goes to `position_m` and `base_m`.");
}

// A material has its own loss.
Reflector read_reflector(const Keys& keys, const Reflector& usual, config::Help loss_help) {
  const std::optional<double> loss_db = keys.optional_number("reflection_loss_db", kLossDb, loss_help);
  const auto index =
      keys.optional_choice("material", names_of(kMaterials),
                           {"The reflection's loss follows from it, by angle and polarisation.",
                            usual.loss_db ? "none" : "`facade`"});
  keys.check(!loss_db || !index, "material", "cannot be given together with reflection_loss_db");
  return index ? Reflector{.material = &kMaterials[*index]} : loss_db ? Reflector{loss_db} : usual;
}

BuildingConfig read_building(const Keys& keys) {
  BuildingConfig building;
  building.file =
      keys.optional_path("file",
                         "OpenStreetMap (`.osm` or `.pbf`), KML (`.kml`), a mesh (`.obj`) or GeoJSON, "
                         "gzipped or not. GeoJSON may have up to 64 MiB of text, 500,000 features, "
                         "and about 300,000 corners in one.");
  const bool has_footprints = building.file && !building.is_mesh();
  if (keys.applies(!has_footprints)) read_placement(keys, building);
  if (keys.applies(!building.file)) read_box(keys, building);
  if (keys.applies(building.is_mesh())) read_mesh(keys, building);
  if (!building.is_mesh()) keys.refuse({"up", "scale", "pivot"}, "applies only to a mesh");
  if (keys.applies(has_footprints)) {
    keys.refuse({"position_m", "size_m", "heading_deg", "min_height_m"},
                "cannot be given together with file");
    building.heights = {keys.text("height_property", building.heights.property,
                                  "The property of a feature that holds its height."),
                        keys.optional_number("default_height_m", kBuildingSizeM,
                                             {"For features with no height, which are counted in a warning. "
                                              "A file with no heights at all needs it.",
                                              "the median of the file's other heights"})};
  }
  building.base_m = read_base_m(keys);
  building.walls =
      read_reflector(keys, {.material = kMaterials.data()},
                     {"It makes its walls plain mirrors, with no fading.", "that of `material`"});
  if (!keys.flag("reflects", true, "With `false`, only its shadow is left.")) building.walls = {};
  return building;
}

TunnelConfig read_tunnel(const Keys& keys) {
  constexpr std::string_view kPath =
      "must list two or more points, each [east, north] and unlike the one before";
  TunnelConfig tunnel = {read_points(keys, "path_m", kPath, "Its centre line, `[[east, north], ...]`.")};
  if (keys.applies(keys.has("path_m"))) {
    keys.refuse({"from_s", "to_s"}, "cannot be given together with path_m");
    keys.check(tunnel.path_m.size() >= 2 && std::ranges::adjacent_find(tunnel.path_m) == tunnel.path_m.end(),
               "path_m", kPath);
    keys.number("width_m", &tunnel.width_m, kBuildingSizeM, "Across its path.");
    keys.number("height_m", &tunnel.height_m, kBuildingSizeM, "Above its base.");
    tunnel.base_m = read_base_m(keys);
  }
  if (keys.applies(!keys.has("path_m"))) {
    keys.refuse({"width_m", "height_m", "base_m"}, "applies only with path_m");
    keys.check(keys.has("from_s") || keys.has("to_s"), "path_m", "must be given, or else from_s and to_s");
    tunnel.span = read_run_span(keys);
  }
  return tunnel;
}

SkyMask read_mask(const Keys& keys) {
  Profile skyline;
  const Keys::Rows points =
      keys.rows("skyline_deg", {-90, 360},
                {"Points `[azimuth, elevation]`, in order of azimuth from 0 to 360. Straight lines join "
                 "them, and the last to the first. Two at one azimuth make a step.",
                 "required"});
  for (const std::vector<double>& point : points) {
    if (point.size() != 2 || point[0] < (skyline.x.empty() ? 0 : skyline.x.back()) || point[1] > 90) break;
    skyline.x.push_back(point[0]);
    skyline.y.push_back(point[1]);
  }
  keys.check(!points.empty() && skyline.x.size() == points.size(), "skyline_deg",
             "must list points [azimuth, elevation], with azimuths in order from 0 to 360 and elevations "
             "from -90 to 90");
  const size_t frame = keys.choice(
      "frame", "map", {"map", "vehicle"},
      "`map` is a far skyline, clockwise from north, which hides a satellite with its reflections. `vehicle` "
      "is a cab or a load, clockwise from forward, which meets each ray as it arrives.");
  return {skyline, frame == 1, keys.optional_number("loss_db", kLossDb, {"For trees, say.", "opaque"}),
          read_run_span(keys)};
}

EchoConfig read_echo(const Keys& keys) {
  return {read_satellites(keys, {"Those whose signals it copies.", "all"}),
          {.delay_m = keys.number("delay_m", kRequired, {0, 30'000}, "Behind the direct signal."),
           .loss_db = keys.number("loss_db", 6, kLossDb, "Against the unblocked direct signal."),
           .phase_deg = keys.optional_number(
               "phase_deg", kAngleDeg,
               {"How far its carrier lags the direct one's at `from_s`.", "that of the delay"}),
           .doppler_hz = keys.number("doppler_hz", 0, {-1000, 1000},
                                     "It is added to the direct signal's. The code's delay stays as it is."),
           .blocks_direct = keys.flag("blocks_direct", false, "It removes the direct signal meanwhile."),
           .span = read_run_span(keys)}};
}

void read_jammer_waveform(const Keys& keys, Jammer& jammer) {
  using enum Jammer::Kind;
  const auto is = [&](bool is_that_kind, std::string_view key) {
    keys.check(is_that_kind || !keys.has(key), key, "does not apply to this kind of jammer");
    return keys.applies(is_that_kind);
  };
  if (is(jammer.kind == kChirp, "sweep_hz"))
    jammer.width_hz =
        keys.number("sweep_hz", 1e7, {-1e9, 1e9},
                    "A chirp's sawtooth, downwards if negative. Times `period_s`, it is at most 10,000,000.");
  if (is(jammer.kind == kChirp || jammer.kind == kPulsed, "period_s")) {
    jammer.period_ns = ns_from_seconds(
        keys.number("period_s", jammer.kind == kChirp ? 1e-5 : 1e-3, {1e-6, 10},
                    {"Of a chirp or of pulses, to the nanosecond, counted from the run's start.",
                     "0.00001 for a chirp, 0.001 for pulses"}));
  }
  const double sweep_hz = std::abs(jammer.width_hz);
  keys.check(jammer.kind != kChirp || (sweep_hz >= 1 && sweep_hz * seconds_from_ns(jammer.period_ns) <= 1e7),
             "sweep_hz", "must be at least 1 Hz up or down, and at most 10,000,000 / period_s");
  if (is(jammer.kind == kPulsed, "duty"))
    jammer.duty = keys.number("duty", 0.1, {1e-6, 0.99}, "The share of each period that a pulse lasts.");
  if (is(jammer.kind == kNoise, "bandwidth_hz"))
    jammer.width_hz = keys.number("bandwidth_hz", 2e6, {1e3, 1e9},
                                  "Of flat Gaussian noise, between its -6 dB points. In the IF it is at "
                                  "least 1/5000 of the sample rate.");
}

JammerConfig read_jammer(const Keys& keys) {
  constexpr double kMostJsDb = 80;  // beyond it, the mixer's 16-bit carriers would lose the satellites
  JammerConfig entry;
  Jammer& jammer = entry.jammer;
  jammer.kind =
      keys.choice<Jammer::Kind>("kind", kRequired, {"tone", "chirp", "pulsed", "noise"}, "Its waveform.");
  entry.js_db = keys.number("js_db", kRequired, {-30, kMostJsDb},
                            "Its whole power while it is on, before the channel's filter, over that of a "
                            "satellite at `sky.cn0_dbhz`, or at 45 dB-Hz without that key.");
  keys.number("frequency_hz", &jammer.centre_hz, {1e8, 1e10}, "The middle of its band.");
  jammer.span = read_run_span(keys);
  read_jammer_waveform(keys, jammer);
  entry.place.read(keys, jammer);
  return entry;
}

}  // namespace

void TransmitterPlace::read(const Keys& keys, Transmitter& transmitter) {
  position_map_m = keys.optional_vector3("position_m", kOnMapM,
                                         "Its place, `[east, north, up]`. Without one, it is a plane wave.");
  if (keys.applies(keys.has("position_m"))) {
    keys.refuse({"azimuth_deg", "elevation_deg"}, "must be left out where position_m is given");
    transmitter.reference_m = keys.number(
        "reference_m", 100, {0.01, 1e6},
        "With a place, its power holds up to this distance, and falls by 20 dB a decade beyond it.");
  }
  if (keys.applies(!keys.has("position_m"))) {
    keys.refuse({"reference_m"}, "must be left out unless position_m is given");
    keys.number("azimuth_deg", &bearing.azimuth_deg, kAngleDeg,
                "Where a plane wave comes from, clockwise from north.");
    keys.number("elevation_deg", &bearing.elevation_deg, {-90, 90}, "The same, above the horizon.");
  }
  transmitter.is_shaded =
      keys.flag("shaded", true, "With `false`, it passes through buildings and obstacles.");
}

void TransmitterPlace::apply(const MapFrame& map, Transmitter& transmitter) const {
  transmitter.ecef_m = map.ecef_m(position_map_m.value_or(Eigen::Vector3d::Zero()));
  if (!position_map_m) transmitter.direction_ecef = map.ecef_R_map() * enu_direction(bearing);
}

std::optional<SurroundingsConfig> read_surroundings(const Keys& root, double wheel_radius_m) {
  const auto keys = root.optional_object(
      "surroundings", {"What blocks, reflects, jams or spoofs the signals.", "an open sky"});
  if (!keys) return std::nullopt;
  SurroundingsConfig around;
  for (const Keys& entry :
       keys->objects("buildings", kMostEvents, "Each is a box, or a `file` of footprints or a mesh."))
    around.buildings.push_back(read_building(entry));
  keys->number("most_reflections", &around.most_reflections, {0, Surroundings::kMostWallReflections},
               "From walls, for each signal.");
  for (const Keys& entry :
       keys->objects("tunnels", kMostEvents, "Nothing is received in one. Each is a place, or a time."))
    around.tunnels.push_back(read_tunnel(entry));
  for (const Keys& entry :
       keys->objects("masks", 256, "What comes from below a skyline is lost or weakened."))
    around.masks.push_back(read_mask(entry));
  if (const auto ground =
          keys->optional_object("ground", "A reflection from the plane that the vehicle stands on.")) {
    around.ground = {ground->number("depth_m", wheel_radius_m, {0, 1000},
                                    {"Below the body's origin.", "`vehicle.wheel_radius_m`"}),
                     read_reflector(*ground, {10}, {"The antenna's gain from below comes on top.", "10"})};
  }
  for (const Keys& entry : keys->objects("echoes", 256, "Copies of the direct signal, set by hand."))
    around.echoes.push_back(read_echo(entry));
  for (const Keys& entry :
       keys->objects("interference", 16,
                     "Jammers. In the IF, each switches at the nearest multiple of 65,536 samples."))
    around.interference.push_back(read_jammer(entry));
  for (const Keys& entry : keys->objects(
           "spoofers", 4,
           "Second copies of the sky, each from one transmitter. Their times are rounded up to 0.25 s."))
    around.spoofers.push_back(read_spoofer(entry));
  return around;
}

std::vector<TunnelConfig::Leg> TunnelConfig::legs() const {
  std::vector<Leg> all;
  for (size_t end = 1; end < path_m.size(); ++end) {
    const Eigen::Vector2d leg_m = path_m[end] - path_m[end - 1];
    const double before_m = end > 1 ? width_m / 2 : 0;
    const double after_m = end + 1 < path_m.size() ? width_m / 2 : 0;
    all.push_back({path_m[end - 1] - before_m * leg_m.normalized(), leg_m.normalized(),
                   before_m + leg_m.norm() + after_m});
  }
  return all;
}

}  // namespace navforge::sim
