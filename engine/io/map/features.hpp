#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

// Other formats' outlines as GeoJSON features, so that one reader gives all their properties a meaning.
namespace navforge::io {

using TakeFeature = std::function<void(const nlohmann::ordered_json&)>;

/// The property in which a KML outline has its roof's height above sea level.
inline constexpr const char* kRoofAltitudeProperty = "kml:altitude";

/// Each area with the tag `building` or `building:part`, from XML or PBF. Throws InputError.
void read_osm_features(const std::filesystem::path& path, const TakeFeature& take);
/// Each polygon, and each line that is closed or extruded. A height above the ground goes in
/// `height_property`.
void read_kml_features(const std::filesystem::path& path, const std::string& height_property,
                       const TakeFeature& take);

}  // namespace navforge::io
