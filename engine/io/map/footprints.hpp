#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "navforge/engine/core/geodesy/earth.hpp"

namespace navforge::io {

struct Footprint {
  std::vector<std::vector<Geodetic>> rings;  // the outline, then any courtyards; their heights are zero
  double height_m = 0;                       // from the ground to the roof
  double min_height_m = 0;                   // to the underside of a bridge or a canopy
  bool is_above_sea = false;                 // the roof's height counts from sea level instead
};

struct FootprintHeights {
  std::string property = "height";
  std::optional<double> default_m;  // none: the median of the others
};

/// Each polygon of a GeoJSON file (RFC 7946) or a KML file, or each building of an OpenStreetMap file, by the
/// name's ending. Other shapes are skipped with a warning. Throws InputError.
std::vector<Footprint> read_footprints(const std::filesystem::path& path, const FootprintHeights& heights);

}  // namespace navforge::io
