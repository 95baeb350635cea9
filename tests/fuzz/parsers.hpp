#pragma once

#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/io/map/carmen_log.hpp"
#include "navforge/engine/io/map/geojson.hpp"
#include "navforge/engine/io/map/map_image.hpp"
#include "navforge/engine/io/rinex/almanac.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/io/samples/recording_reader.hpp"
#include "navforge/engine/io/track/pose_file.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace io;
using namespace sim;

/// Gives a file to the parser of that name. Whatever it holds, only InputError may come of it.
inline void parse_as(std::string_view parser, const std::filesystem::path& path) {
  if (parser == "rinex") {
    TextFile file(path);
    NavigationData data;
    read_rinex_nav(file,
                   {System::kGps, System::kGalileo, System::kBeidou, System::kGlonass, System::kQzss,
                    System::kSbas, System::kNavic},
                   data);
  } else if (parser == "almanac") {
    TextFile file(path);
    if (is_almanac(file)) read_almanac(file);
  } else if (parser == "sky") {  // either of those, and then the screening of what they read
    parse_scenario(R"({"version": 1, "duration_s": 1, "observables": {}})",
                   std::array{"/sky/ephemeris=" + path.string()});
  } else if (parser == "nmea") {
    read_pose_file(path, PoseFormat::kNmea);
  } else if (parser == "tables") {
    read_pose_file(path, {}, {.details = true});
  } else if (parser == "times") {
    TextStream text(path);
    TimeReader reader({}, {.gps_scale = text.peek(1) == "1"});
    while (const auto line = text.next_line()) reader.read(*line);
  } else if (parser == "carmen") {
    read_carmen_log(path);
  } else if (parser == "sigmf") {
    read_sigmf(path, {});
  } else if (parser == "ion") {
    read_ion_metadata(path, {});
  } else if (parser == "geojson") {
    read_footprints(path, {.default_m = 10});
  } else if (parser == "map_image") {
    read_map_image(path, 1'000'000);
  } else if (parser == "scenario") {
    load_scenario(path);
  } else {
    throw JobError("no parser is named \"{}\"", parser);
  }
}

}  // namespace navforge::testing
