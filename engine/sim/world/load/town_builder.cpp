#include "navforge/engine/sim/world/load/town_builder.hpp"

#include <map>

#include "navforge/engine/core/geodesy/geoid.hpp"
#include "navforge/engine/sim/world/load/footprint_on_map.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kMostBuildings = 200'000;
constexpr size_t kMostTriangles = 2'000'000;

double bottom_at(double min_height_m) { return min_height_m > 0 ? min_height_m : Building::kGroundedM; }

}  // namespace

void TownBuilder::add_building(const BuildingConfig& entry, const Location& at) {
  if (entry.is_mesh()) return add_mesh(entry, at);
  if (entry.file) return add_footprints(entry, at);
  add(at,
      {{rectangle(entry.middle_m, entry.size_m.head<2>(), entry.heading_rad)},
       entry.size_m.z(),
       entry.walls,
       bottom_at(entry.min_height_m)},
      entry.base_m);
}

// Runs of occupied cells in a row become boxes, which grow for as long as the next row has the same run.
void TownBuilder::add_walls(const OccupancyGrid& map, double height_m, const Location& at) {
  using Runs = std::map<std::pair<int, int>, int>;  // from the first and the end column, to the first row
  Runs open;
  for (int y = 0; y <= map.height; ++y) {
    Runs row;
    for (int first = 0, x = 0; y < map.height && x <= map.width; ++x) {
      if (x < map.width && map.at(x, y) == Occupancy::kOccupied) continue;
      if (x > first) {
        const auto above = open.extract({first, x});
        row[{first, x}] = above ? above.mapped() : y;
      }
      first = x + 1;
    }
    for (const auto& [columns, first_row] : open) {
      const Eigen::Vector2d middle_m =
          (map.centre_map_m(columns.first, first_row) + map.centre_map_m(columns.second - 1, y - 1)) / 2;
      const Eigen::Vector2d size_m =
          map.resolution_m * Eigen::Vector2d(columns.second - columns.first, y - first_row);
      add(at,
          {{rectangle(middle_m, size_m, -map.map_T_grid.yaw_rad)}, height_m, {.material = kMaterials.data()}},
          {});
    }
    open = std::move(row);
  }
}

// A chain of solid boxes, short enough to follow a slope.
void TownBuilder::add_tunnel(const TunnelConfig& entry, const Location& at) {
  constexpr double kPieceM = 25;
  for (const auto& [from_m, way, length_m] : entry.legs()) {
    const auto pieces = static_cast<int>(std::ceil(length_m / kPieceM));
    const double piece_m = length_m / pieces;
    for (int piece = 0; piece < pieces; ++piece) {
      const Eigen::Vector2d middle_m = from_m + (piece + 0.5) * piece_m * way;
      add(at,
          {{rectangle(middle_m, {entry.width_m, piece_m + 1e-3}, std::atan2(way.x(), way.y()))},
           entry.height_m},
          entry.base_m);
    }
  }
}

void TownBuilder::add_footprints(const BuildingConfig& entry, const Location& at) {
  const std::vector<io::Footprint> footprints = io::read_footprints(*entry.file, entry.heights);
  const size_t count_before = buildings_.size();
  for (const io::Footprint& footprint : footprints) {
    if (corner_on_map_m(footprint.rings[0][0], map_, origin_height_m_).norm() > kOnMapM.most) continue;
    Building building = {{}, footprint.height_m, entry.walls, bottom_at(footprint.min_height_m)};
    for (const std::vector<Geodetic>& ring : footprint.rings)
      building.rings.push_back(ring_on_map_m(ring, map_, origin_height_m_));
    const Geodetic& corner = footprint.rings[0][0];
    const double sea_m =
        corner_on_map_m(corner, map_, geoid_separation_m(corner.lat_deg, corner.lon_deg)).z();
    add(at, std::move(building), footprint.is_above_sea ? entry.base_m.value_or(sea_m) : entry.base_m);
  }
  if (buildings_.size() == count_before) {
    const Geodetic& first = footprints[0].rings[0][0];
    throw at.error(
        "file",
        fmt::format(
            "must have a building within 100 km of the origin; its first is at longitude {}, latitude {}",
            first.lon_deg, first.lat_deg));
  }
}

void TownBuilder::add_mesh(const BuildingConfig& entry, const Location& at) {
  const Eigen::Matrix3d map_R_file =
      (Eigen::AngleAxisd(-entry.heading_rad, Eigen::Vector3d::UnitZ()) *
       Eigen::AngleAxisd(entry.is_y_up.value_or(false) ? std::numbers::pi / 2 : 0, Eigen::Vector3d::UnitX()))
          .matrix();
  const auto faces = io::read_obj_mesh(*entry.file);
  if (triangles_.size() + faces.size() > kMostTriangles)
    throw at.error("file", fmt::format("must not bring the meshes to over {} triangles", kMostTriangles));
  Eigen::AlignedBox3d file_m;
  for (const auto& corners : faces) {
    for (const Eigen::Vector3d& corner : corners) file_m.extend(entry.scale * (corner - entry.pivot));
  }
  // Modelling programs mostly write y up, and mapping programs z.
  if (!entry.is_y_up && std::abs(file_m.min().y()) < 0.5 && file_m.min().z() < -1)
    throw at.error("up", R"(must be given, as this mesh seems to stand on y = 0: "y" or "z")");
  if (!Eigen::AlignedBox3d(Eigen::Vector3d::Constant(kOnMapM.least), Eigen::Vector3d::Constant(kOnMapM.most))
           .contains(file_m)) {
    const Eigen::Vector3d middle = entry.pivot + file_m.center() / entry.scale;
    throw at.error(
        "pivot",
        fmt::format("must be within 100 km of all the mesh, whose middle is [{:.0f}, {:.0f}, {:.0f}]",
                    middle.x(), middle.y(), middle.z()));
  }
  Eigen::Vector3d place_m(entry.middle_m.x(), entry.middle_m.y(), 0);
  place_m.z() =
      entry.base_m ? *entry.base_m : terrain_->level_m((place_m + map_R_file * file_m.center()).head<2>());
  for (const auto& corners : faces) {
    Triangle& triangle = triangles_.emplace_back(Triangle{corners, entry.walls});
    for (Eigen::Vector3d& corner : triangle.corners_m)
      corner = place_m + map_R_file * (entry.scale * (corner - entry.pivot));
  }
}

void TownBuilder::add(const Location& at, Building building, std::optional<double> base_m) {
  if (buildings_.size() == kMostBuildings) {
    throw at.error(
        at.has("map")      ? "map"
        : at.has("file")   ? "file"
        : at.has("path_m") ? "path_m"
                           : "position_m",
        fmt::format("must not bring the buildings and pieces of wall or tunnel to over {}", kMostBuildings));
  }
  Eigen::Vector2d sum_m = Eigen::Vector2d::Zero();
  for (const Eigen::Vector2d& corner_m : building.rings[0]) sum_m += corner_m;
  const double level_m =
      base_m ? *base_m : terrain_->level_m(sum_m / static_cast<double>(building.rings[0].size()));
  building.top_m += level_m;
  if (!building.is_grounded()) building.bottom_m += level_m;
  buildings_.push_back(std::move(building));
}

}  // namespace navforge::sim
