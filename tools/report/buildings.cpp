#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/map/footprints.hpp"
#include "navforge/engine/sim/world/load/footprint_on_map.hpp"
#include "navforge/tools/report/page_data.hpp"

namespace navforge::report {
namespace {

using Outline = std::vector<Eigen::Vector2d>;

// A run's folder is whole without its input files, so one that has gone costs only its buildings.
void add_footprints(const score::Run& run, const sim::BuildingConfig& given, std::vector<Outline>& outlines) {
  try {
    for (const io::Footprint& footprint : io::read_footprints(given.file.value(), given.heights))
      outlines.push_back(sim::ring_on_map_m(footprint.rings[0], run.map, run.origin.height_m));
  } catch (const InputError& error) {
    warn(fmt::format("some buildings are not drawn: {}", error.what()));
  }
}

}  // namespace

evaluation::Line building_outlines(const score::Run& run, const evaluation::Line& track) {
  constexpr size_t kMostCorners = 20'000;
  constexpr size_t kTrackSamples = 200;
  if (!run.config.surroundings) return {};
  std::vector<Outline> outlines;
  for (const sim::BuildingConfig& given : run.config.surroundings->buildings) {
    if (given.is_mesh()) continue;  // it has no outline
    if (given.file) {
      add_footprints(run, given, outlines);
    } else {
      outlines.push_back(sim::rectangle(given.middle_m, given.size_m.head<2>(), given.heading_rad));
    }
  }
  std::multimap<double, const Outline*> by_distance_m;
  for (const Outline& outline : outlines) {
    double distance_m = INFINITY;
    for (const auto& stroke : track) {
      for (size_t i = 0; i < stroke.size(); i += 1 + stroke.size() / kTrackSamples)
        distance_m = std::min(distance_m, (outline[0] - Eigen::Vector2d(stroke[i].x, stroke[i].y)).norm());
    }
    by_distance_m.emplace(distance_m, &outline);
  }
  evaluation::Line nearest;
  for (size_t corners = 0; const auto& [distance_m, outline] : by_distance_m) {
    corners += outline->size();
    if (corners > kMostCorners) break;
    auto& stroke = nearest.emplace_back();
    for (const Eigen::Vector2d& corner_m : *outline) stroke.push_back({corner_m.x(), corner_m.y()});
  }
  return nearest;
}

}  // namespace navforge::report
