#pragma once

#include "navforge/engine/io/map/footprints.hpp"
#include "navforge/engine/io/map/obj_mesh.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"
#include "navforge/engine/sim/sensors/antenna.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {

struct Stage;

/// A box, a file of footprints, or a mesh.
struct BuildingConfig {
  std::optional<std::filesystem::path> file;
  io::FootprintHeights heights;
  Eigen::Vector2d middle_m = Eigen::Vector2d::Zero();
  Eigen::Vector3d size_m = Eigen::Vector3d::Zero();
  double heading_rad = 0;
  double min_height_m = 0;
  std::optional<double> base_m;  // none: the road's level
  Reflector walls;
  // Of a mesh.
  std::optional<bool> is_y_up;
  double scale = 1;
  Eigen::Vector3d pivot = Eigen::Vector3d::Zero();  // the file's point that goes to `middle_m`

  bool is_mesh() const { return file && io::is_obj_file(*file); }
};

/// A place, or with no path a time.
struct TunnelConfig {
  std::vector<Eigen::Vector2d> path_m;
  double width_m = 12;
  double height_m = 7;
  std::optional<double> base_m;
  RunSpan span;

  struct Leg {
    Eigen::Vector2d from_m;
    Eigen::Vector2d way;
    double length_m;
  };
  /// They overlap by half its width, which closes the outside of a bend.
  std::vector<Leg> legs() const;
};

struct EchoConfig {
  std::optional<std::vector<gnss::SatelliteId>> satellites;  // none: all
  Echo echo;
};

/// A place on the map, or else a direction.
struct TransmitterPlace {
  std::optional<Eigen::Vector3d> position_map_m;
  Bearing bearing = {0, 0};

  /// Reads "position_m" and "reference_m", or "azimuth_deg" and "elevation_deg".
  void read(const Keys& keys, Transmitter& transmitter);
  void apply(const MapFrame& map, Transmitter& transmitter) const;
};

struct JammerConfig {
  Jammer jammer;  // less its power and its place
  double js_db = 0;
  TransmitterPlace place;
};

struct SpooferConfig {
  Spoofer spoofer;  // less its satellites, and with its vectors in the map frame
  std::optional<std::vector<gnss::SatelliteId>> satellites;
  TransmitterPlace place;
};

SpooferConfig read_spoofer(const Keys& keys);
Spoofer placed_spoofer(const SpooferConfig& given, const Location& at, const Stage& stage,
                       const MapFrame& map);

struct SurroundingsConfig {
  std::vector<BuildingConfig> buildings;
  std::vector<TunnelConfig> tunnels;
  std::vector<SkyMask> masks;
  std::optional<Ground> ground;
  std::vector<EchoConfig> echoes;
  std::vector<JammerConfig> interference;
  std::vector<SpooferConfig> spoofers;
  size_t most_reflections = 3;
};

/// An antenna's key "antex_type", or nothing.
std::string read_antex_type(const Keys& antenna);

// Each reads the root's key of its name. There is always an antenna.
std::vector<Antenna> read_antennas(const Keys& root);
std::optional<SurroundingsConfig> read_surroundings(const Keys& root, double wheel_radius_m);

}  // namespace navforge::sim
