#pragma once

#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/io/map/carmen_log.hpp"
#include "navforge/engine/io/map/footprints.hpp"
#include "navforge/engine/io/map/map_image.hpp"
#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/io/rinex/almanac.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/io/rinex/rinex_obs.hpp"
#include "navforge/engine/io/samples/recording_reader.hpp"
#include "navforge/engine/io/track/pose_file.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace io;
using namespace sim;

inline void parse_product(std::string_view parser, TextFile file) {
  Sp3Tables tables;
  std::vector<Tabulated<TecMap>> maps;
  std::vector<AntennaCalibration> antennas;
  if (parser == "sp3") read_sp3(file, {}, tables);
  if (parser == "clk") read_rinex_clock(file, {}, tables.clock_s);
  if (parser == "ionex") read_ionex(file, {}, maps);
  if (parser == "antex") read_antex(file, [](const AntennaCalibration&) { return true; }, antennas);
  for (const Tabulated<TecMap>& map : maps) map.value.at(89, 179);
  for (const AntennaCalibration& antenna : antennas) antenna.nearest_band(kGpsL1Hz).delay_m({0.6, 0, 0.8});
}

inline void parse_observations(const std::filesystem::path& path) {
  std::vector<const Signal*> signals;
  for (const Signal& signal : signal_table()) signals.push_back(&signal);
  RinexObsReader reader(path, signals);
  for (std::vector<Observation> epoch; reader.next(epoch);) {
  }
}

/// Gives a file to the parser of that name. Whatever it holds, only InputError may come of it.
inline void parse_as(std::string_view parser, const std::filesystem::path& path) {
  if (parser == "rinex") {
    TextFile file(path);
    NavigationData data;
    read_rinex_nav(file,
                   {System::kGps, System::kGalileo, System::kBeidou, System::kGlonass, System::kQzss,
                    System::kSbas, System::kNavic},
                   data);
  } else if (parser == "obs") {
    parse_observations(path);
  } else if (parser == "almanac") {
    TextFile file(path);
    if (is_almanac(file)) read_almanac(file);
  } else if (parser == "sky") {  // either of those, and then the screening of what they read
    parse_scenario(R"({"version": 1, "duration_s": 1, "observables": {}})",
                   std::array{"/sky/ephemeris=" + path.string()});
  } else if (parser == "sp3" || parser == "clk" || parser == "ionex" || parser == "antex") {
    parse_product(parser, TextFile(path));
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
  } else if (parser == "kml" || parser == "osm") {
    const std::filesystem::path named = path.string() + "." + std::string(parser);
    copy_file(path, named, std::filesystem::copy_options::overwrite_existing);
    read_footprints(named, {.default_m = 10});
  } else if (parser == "obj") {
    read_obj_mesh(path);
  } else if (parser == "camchain") {
    ListedCameraConfig{.kalibr = path, .kalibr_entry = "cam1"}.calibrated({});
  } else if (parser == "map_image") {
    read_map_image(path, 1'000'000);
  } else if (parser == "scenario") {
    load_scenario(path);
  } else {
    throw JobError("no parser is named \"{}\"", parser);
  }
}

}  // namespace navforge::testing
