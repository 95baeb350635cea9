#include <osmium/area/assembler.hpp>
#include <osmium/area/multipolygon_manager.hpp>
#include <osmium/handler/node_locations_for_ways.hpp>
#include <osmium/index/map/sparse_mem_array.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/map/features.hpp"

namespace navforge::io {
namespace {

nlohmann::ordered_json positions_of(const osmium::NodeRefList& ring) {
  nlohmann::ordered_json positions;
  for (const osmium::NodeRef& node : ring) positions.push_back({node.lon(), node.lat()});
  return positions;
}

nlohmann::ordered_json feature_of(const osmium::Area& area) {
  nlohmann::ordered_json feature = {{"geometry", {{"type", "MultiPolygon"}}}};
  for (const osmium::Tag& tag : area.tags()) feature["properties"][tag.key()] = tag.value();
  for (const osmium::OuterRing& outer : area.outer_rings()) {
    nlohmann::ordered_json rings;
    rings.push_back(positions_of(outer));
    for (const osmium::InnerRing& inner : area.inner_rings(outer)) rings.push_back(positions_of(inner));
    feature["geometry"]["coordinates"].push_back(std::move(rings));
  }
  return feature;
}

// Editors save new objects with negative numbers, and in any order.
osmium::memory::Buffer sorted_objects(const osmium::io::File& file) {
  constexpr size_t kMostBytes = size_t{2} << 30;
  osmium::memory::Buffer all(1 << 20);
  osmium::io::Reader reader(file, osmium::osm_entity_bits::nwr, osmium::io::read_meta::no);
  while (const osmium::memory::Buffer part = reader.read()) {
    all.add_buffer(part);
    if (all.commit() > kMostBytes)
      throw std::length_error("it is too large; cut the town out, as with `osmium extract`");
  }
  reader.close();
  std::vector<const osmium::OSMObject*> objects;
  for (const osmium::OSMObject& object : all.select<osmium::OSMObject>()) {
    if (object.visible()) objects.push_back(&object);
  }
  std::ranges::stable_sort(objects, [](const auto* a, const auto* b) { return *a < *b; });
  const auto repeats =
      std::ranges::unique(objects, {}, [](const auto* one) { return std::pair(one->type(), one->id()); });
  objects.erase(repeats.begin(), repeats.end());
  osmium::memory::Buffer sorted(1 << 20);
  for (const osmium::OSMObject* object : objects) sorted.push_back(*object);
  return sorted;
}

}  // namespace

void read_osm_features(const std::filesystem::path& path, const TakeFeature& take) try {
  using Locations = osmium::index::map::SparseMemArray<osmium::unsigned_object_id_type, osmium::Location>;
  const std::string ending = lower_case(path.extension().string());
  // An absolute path is never taken for a URL or for standard input.
  osmium::memory::Buffer objects =
      sorted_objects(osmium::io::File(absolute(path).string(), ending == ".pbf"  ? "pbf"
                                                               : ending == ".gz" ? "osm.gz"
                                                                                 : "osm"));

  osmium::TagsFilter buildings(false);
  for (const char* key : {"building", "building:part"})
    buildings.add_rule(true, osmium::TagMatcher(key, "no", true));
  osmium::area::Assembler::config_type assembly;
  assembly.create_empty_areas = false;
  osmium::area::MultipolygonManager<osmium::area::Assembler> areas(assembly, buildings);
  osmium::apply(objects, areas);
  areas.prepare_for_lookup();

  Locations positive;
  Locations negative;
  osmium::handler::NodeLocationsForWays<Locations, Locations> locations(positive, negative);
  locations.ignore_errors();  // an extract cuts through some buildings, which then make no area
  osmium::apply(objects, locations, areas.handler([&](const osmium::memory::Buffer& found) {
    for (const osmium::Area& area : found.select<osmium::Area>()) take(feature_of(area));
  }));
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  throw InputError("{} cannot be read as OpenStreetMap: {}", path.string(), error.what());
}

}  // namespace navforge::io
