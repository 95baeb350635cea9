#include "navforge/engine/io/map/footprints.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/median.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/io/json/json_text.hpp"
#include "navforge/engine/io/map/features.hpp"

namespace navforge::io {
namespace {

using GeoJson = nlohmann::ordered_json;

constexpr size_t kGeoJsonLimitMib = 64;
constexpr size_t kMostFeatures = 500'000;
constexpr size_t kMostLeadingDamaged = 1000;
constexpr double kStoreyM = 3;
constexpr double kCanopyM = 0.5;
constexpr double kTallestBuildingM = 10'000;

// A number, or text as in OpenStreetMap's tags: "12", "12.5 m", "40 ft" or "40'".
std::optional<double> measure_of(const GeoJson& value) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"", 1}, {"m", 1}, {"ft", 0.3048}, {"'", 0.3048}};
  double measure = value.is_number() ? value.get<double>() : -1;
  if (value.is_string()) {
    const std::string_view text = trim(value.get_ref<const std::string&>());
    for (const auto& [unit, metres] : kUnits) {
      if (!text.ends_with(unit)) continue;
      if (const auto number = parse_number(text.substr(0, text.size() - unit.size())))
        measure = *number * metres;
    }
  }
  return measure >= 0 && measure <= kTallestBuildingM ? std::optional(measure) : std::nullopt;
}

// Some of OpenStreetMap's exporters keep its tags in an object of their own.
const GeoJson& tag_of(const GeoJson& properties, std::string_view key) {
  const GeoJson& value = json_member(properties, key);
  return value.is_null() ? json_member(json_member(properties, "tags"), key) : value;
}

// The first of the tags that is over zero.
std::optional<double> positive_tag(const GeoJson& properties, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (const double measure = measure_of(tag_of(properties, key)).value_or(0); measure > 0) return measure;
  }
  return std::nullopt;
}

bool tag_is(const GeoJson& properties, std::string_view key, std::string_view text) {
  const GeoJson& value = tag_of(properties, key);
  return value.is_string() && value.get_ref<const std::string&>() == text;
}

// The names are OpenStreetMap's and Overture's.
std::optional<double> storeys_of(const GeoJson& properties) {
  return positive_tag(properties, {"building:levels", "num_floors"});
}

bool is_underground(const GeoJson& properties) {
  return tag_is(properties, "location", "underground") || tag_of(properties, "is_underground") == true;
}

class FootprintReader {
 public:
  FootprintReader(std::string name, FootprintHeights heights)
      : name_(std::move(name)), heights_(std::move(heights)) {}

  void read(const std::filesystem::path& path) {
    const TakeFeature take = [this](const GeoJson& feature) { read_feature(feature); };
    const std::string name = lower_case(path.filename().string());
    const auto is_of = [&](const std::string& kind) {
      return name.ends_with(kind) || name.ends_with(kind + ".gz");
    };
    if (is_of(".osm") || is_of(".xml") || name.ends_with(".pbf")) {
      read_osm_features(path, take);
      if (number_ == 0) throw InputError("{} has no closed way or multipolygon with the tag building", name_);
    } else if (is_of(".kml")) {
      read_kml_features(path, heights_.property, take);
      if (number_ == 0)
        throw InputError("{} has no Polygon, and no LineString that is closed or extruded", name_);
    } else if (is_of(".kmz") || is_of(".bz2") || is_of(".zip")) {
      throw InputError("{} is packed in a way that is not read; unpack it first", name_);
    } else {
      const TextFile file(path, kGeoJsonLimitMib);
      const GeoJson root = parse_json(
          file.text(), name_, {.streamed_key = "features", .take_item = take, .most_items = kMostFeatures});
      if (!json_member(root, "features").is_array()) read_feature(root);
    }
    if (damaged_ > polygons_) throw InputError("{}", first_damage_);
    if (polygons_ == 0)
      throw InputError("{} has no GeoJSON feature that is a Polygon or a MultiPolygon", name_);
  }

  // The default height, where some features need one and none was given.
  std::optional<double> wanted_default_m() {
    if (heightless_ == 0 || heights_.default_m) return std::nullopt;
    if (stated_heights_m_.empty()) throw InputError("{}", first_heightless_);
    return median_of(stated_heights_m_);
  }

  std::vector<Footprint> finish() {
    const auto warn_of = [&](size_t count, std::string_view what) {
      if (count > 0) warn(fmt::format("{}: {} of {} features {}", name_, count, number_, what));
    };
    warn_of(skipped_, "are skipped, as they are not polygons above the ground");
    warn_of(damaged_, "are skipped as damaged; the first is " + first_damage_);
    warn_of(heightless_,
            fmt::format("have no height, and get {} m (default_height_m)", heights_.default_m.value_or(0)));
    warn_of(unread_min_heights_, "stand on the ground, as their min_height is no height");
    return std::move(footprints_);
  }

 private:
  InputError error(std::string_view message) const {
    return InputError("{}, feature {}: {}", name_, number_, message);
  }

  void read_feature(const GeoJson& feature) {
    ++number_;
    const GeoJson& inner = json_member(feature, "geometry");
    const GeoJson& geometry = inner.is_null() ? feature : inner;
    const GeoJson& properties = json_member(feature, "properties");
    const GeoJson& coordinates = json_member(geometry, "coordinates");
    const bool single = tag_is(geometry, "type", "Polygon");
    if ((!single && !tag_is(geometry, "type", "MultiPolygon")) || is_underground(properties)) {
      ++skipped_;
      return;
    }
    const Footprint heights = read_heights(properties);
    const size_t count_before = footprints_.size();
    try {
      if (single) {
        read_polygon(coordinates, heights);
      } else {
        expect_list(coordinates);
        for (const GeoJson& polygon : coordinates) read_polygon(polygon, heights);
      }
      if (footprints_.size() > count_before) ++polygons_;
    } catch (const InputError& damage) {
      footprints_.resize(count_before);
      if (damaged_ == 0) first_damage_ = damage.what();
      ++damaged_;
      if (damaged_ > polygons_ + kMostLeadingDamaged) throw InputError("{}", first_damage_);
    }
  }

  Footprint read_heights(const GeoJson& properties) {
    if (const GeoJson& roof_m = json_member(properties, kRoofAltitudeProperty); roof_m.is_number())
      return {.height_m = std::clamp(roof_m.get<double>(), -kTallestBuildingM, kTallestBuildingM),
              .is_above_sea = true};
    Footprint heights = {.height_m = read_height_m(properties)};
    heights.min_height_m = read_min_height_m(properties, heights.height_m);
    // Both count from the ground, but some mappers give a raised part's own height.
    if (heights.min_height_m >= heights.height_m) heights.height_m += heights.min_height_m;
    return heights;
  }

  double read_min_height_m(const GeoJson& properties, double height_m) {
    const GeoJson& given = tag_of(properties, "min_height");
    if (const auto min_height_m = measure_of(given)) return *min_height_m;
    if (const auto min_height_m = positive_tag(properties, {"render_min_height"})) return *min_height_m;
    if (const auto skipped = positive_tag(properties, {"building:min_level", "min_floor"})) {
      const std::optional<double> storeys = storeys_of(properties);
      return *skipped * (storeys > skipped ? height_m / *storeys : kStoreyM);
    }
    if (tag_is(properties, "building", "roof") || tag_is(properties, "building", "carport") ||
        tag_is(properties, "building:part", "roof")) {
      return std::max(0.0, height_m - kCanopyM);
    }
    if (!given.is_null() && !tag_is(properties, "min_height", "")) ++unread_min_heights_;
    return 0;
  }

  double read_height_m(const GeoJson& properties) {
    if (const auto height_m = positive_tag(properties, {heights_.property}))
      return stated_heights_m_.emplace_back(*height_m);
    if (const auto storeys = storeys_of(properties))
      return stated_heights_m_.emplace_back(*storeys * kStoreyM);
    ++heightless_;
    if (heightless_ == 1) {
      const GeoJson& given = tag_of(properties, heights_.property);
      const std::string shown = given.is_null() ? "missing"
                                : given.is_primitive()
                                    ? excerpt(given.dump(-1, ' ', false, GeoJson::error_handler_t::replace))
                                    : given.type_name();
      first_heightless_ =
          error(fmt::format(
                    R"(its property "{}" is {}; it must be a height such as 12.5, "12.5 m" or "40 ft". )"
                    "Name another with height_property, or set default_height_m",
                    excerpt(heights_.property), shown))
              .what();
    }
    return heights_.default_m.value_or(kStoreyM);
  }

  void expect_list(const GeoJson& value) const {
    if (!value.is_array())
      throw error("a polygon must be a list of rings, each a list of [longitude, latitude]");
  }

  void read_polygon(const GeoJson& rings, const Footprint& heights) {
    expect_list(rings);
    if (rings.empty()) return;
    Footprint& footprint = footprints_.emplace_back(heights);
    for (const GeoJson& ring : rings) {
      std::vector<Geodetic>& corners = footprint.rings.emplace_back();
      expect_list(ring);
      for (const GeoJson& position : ring) corners.push_back(read_position(position));
      if (corners.size() > 1 && corners[0].lat_deg == corners.back().lat_deg &&
          corners[0].lon_deg == corners.back().lon_deg)
        corners.pop_back();
      if (corners.size() < 3) throw error("a ring must have at least three corners");
    }
  }

  Geodetic read_position(const GeoJson& position) const {
    expect_list(position);
    const auto degrees = [&](size_t axis) {
      const GeoJson& value = position.size() >= 2 ? position[axis] : position;
      const std::optional<double> number = value.is_number() ? value.get<double>()
                                           : value.is_string()
                                               ? parse_number(value.get_ref<const std::string&>())
                                               : std::nullopt;
      if (!number) throw error("a position must be two numbers, [longitude, latitude]");
      return *number;
    };
    const Geodetic place = {degrees(1), degrees(0)};
    if (std::abs(place.lat_deg) > 90 || std::abs(place.lon_deg) > 360) {
      throw error(fmt::format(
          "[{}, {}] is not [longitude, latitude] in degrees; export the file in WGS 84 (EPSG:4326)",
          place.lon_deg, place.lat_deg));
    }
    return place;
  }

  std::string name_;
  FootprintHeights heights_;
  std::vector<Footprint> footprints_;
  size_t number_ = 0;  // of the feature, from 1
  size_t skipped_ = 0;
  size_t polygons_ = 0;
  size_t damaged_ = 0;
  std::string first_damage_;
  size_t heightless_ = 0;
  std::string first_heightless_;
  std::vector<double> stated_heights_m_;
  size_t unread_min_heights_ = 0;
};

}  // namespace

std::vector<Footprint> read_footprints(const std::filesystem::path& path, const FootprintHeights& heights) {
  FootprintReader reader(path.string(), heights);
  reader.read(path);
  if (const std::optional<double> default_m = reader.wanted_default_m()) {
    reader = FootprintReader(path.string(), {heights.property, default_m});
    reader.read(path);
  }
  return reader.finish();
}

}  // namespace navforge::io
