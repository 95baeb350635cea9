#pragma once

#include <filesystem>

#include "navforge/engine/gnss/sky/sky.hpp"

// Writers of what a sky's satellites really do during a span, and of what its SBAS says of that.
namespace navforge::io {

/// SP3-d, every five minutes, from half an hour before to half an hour after, as interpolation needs.
void write_sp3(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span);

/// RINEX clock 3.00, every 30 s.
void write_rinex_clock(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span);

/// The messages of every SBAS satellite in view, in the format of ESA's EGNOS Message Server.
void write_ems(const std::filesystem::path& path, const gnss::Sky& sky, const gnss::TimeSpan& span);

}  // namespace navforge::io
