#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"

namespace navforge::io {
namespace {

struct IonexHeader {
  gnss::TecMap grid;  // with no values
  Eigen::Index rows = 0;
  Eigen::Index columns = 0;
  double unit_tecu = 0.1;
};

// The first, the last and the step.
Eigen::Vector3d ionex_axis(const FixedLine& line) {
  const std::vector<double> values = line.numbers(0, 60);
  if (values.size() != 3) throw line.error("it must give a first value, a last one and a step");
  return {values[0], values[1], values[2]};
}

Eigen::Index ionex_count(const FixedLine& line, const Eigen::Vector3d& axis, double most_deg) {
  constexpr double kMostSteps = 3600;
  const double steps = (axis[1] - axis[0]) / axis[2];
  if (!(steps >= 1 && steps <= kMostSteps) || axis.head<2>().cwiseAbs().maxCoeff() > most_deg)
    throw line.error(
        fmt::format("the grid must have from 1 to {} steps, within {} degrees", kMostSteps, most_deg));
  return std::lround(steps) + 1;
}

double ionex_unit_tecu(const FixedLine& line) {
  const std::vector<double> values = line.numbers(0, 60);
  if (values.empty() || std::abs(values[0]) > 5) throw line.error("the exponent must be from -5 to 5");
  return std::pow(10, values[0]);
}

IonexHeader read_ionex_header(TextFile& file) {
  FixedLine line = FixedLine::expect(file, "its header");
  if (!line.label().starts_with("ionex version"))
    throw line.error("this is no IONEX file, whose first line says IONEX VERSION");
  IonexHeader header = {{.shell = {0, 0}}};
  gnss::TecMap& grid = header.grid;
  for (; line.label() != "end of header"; line = FixedLine::expect(file, "its header")) {
    const std::string label = line.label();
    if (label == "base radius") {
      const std::vector<double> radius_km = line.numbers(0, 60);
      grid.shell.base_radius_m = radius_km.empty() ? 0 : 1e3 * radius_km[0];
    } else if (label == "hgt1 / hgt2 / dhgt") {
      const Eigen::Vector3d heights_km = ionex_axis(line);
      if (heights_km[0] != heights_km[1])
        throw line.error("the maps have several heights, and only those of one shell are read");
      grid.shell.height_m = 1e3 * heights_km[0];
    } else if (label == "lat1 / lat2 / dlat") {
      const Eigen::Vector3d axis = ionex_axis(line);
      header.rows = ionex_count(line, axis, 90);
      grid.first_lat_deg = axis[0];
      grid.lat_step_deg = axis[2];
    } else if (label == "lon1 / lon2 / dlon") {
      const Eigen::Vector3d axis = ionex_axis(line);
      header.columns = ionex_count(line, axis, 360);
      grid.first_lon_deg = axis[0];
      grid.lon_step_deg = axis[2];
    } else if (label == "exponent") {
      header.unit_tecu = ionex_unit_tecu(line);
    }
  }
  if (header.rows == 0 || header.columns == 0)
    throw line.error("the header has no grid of latitudes and longitudes");
  if (std::abs(grid.shell.base_radius_m - 6371e3) > 100e3 || grid.shell.height_m < 50e3 ||
      grid.shell.height_m > 2000e3)
    throw line.error("the header must give a base radius near 6371 km, and a height from 50 to 2000 km");
  return header;
}

void read_tec_row(TextFile& file, const IonexHeader& header, double unit_tecu, Eigen::Index row,
                  Eigen::MatrixXf& tecu) {
  constexpr Eigen::Index kValuesInLine = 16;
  constexpr double kMissing = 9999;
  constexpr double kMostTecu = 2000;
  for (Eigen::Index first = 0; first < header.columns; first += kValuesInLine) {
    const FixedLine line = FixedLine::expect(file, "a map");
    for (Eigen::Index column = first; column < std::min(first + kValuesInLine, header.columns); ++column) {
      const double count = line.number(5 * (column - first), 5, "a value of the map");
      if (count == kMissing) continue;
      if (std::abs(count * unit_tecu) > kMostTecu)
        throw line.error(fmt::format("a value is over {} TECU", kMostTecu));
      tecu(row, column) = static_cast<float>(count * unit_tecu);
    }
  }
}

// None for a map that has no value at all.
std::optional<gnss::Tabulated<gnss::TecMap>> read_tec_map(TextFile& file, const IonexHeader& header,
                                                          const LeapTable& leaps) {
  gnss::TecMap map = header.grid;
  map.tecu.setConstant(header.rows, header.columns, NAN);
  std::optional<GpsTime> time;
  double unit_tecu = header.unit_tecu;
  Eigen::Index rows_read = 0;
  FixedLine line = FixedLine::expect(file, "a map");
  for (; line.label() != "end of tec map"; line = FixedLine::expect(file, "a map")) {
    const std::string label = line.label();
    if (label == "epoch of current map") {
      // Some centres end their day at hour 24.
      const std::vector<double> fields = line.numbers(0, 60);
      const bool ends_day = fields.size() == 6 && fields[3] == 24;
      const std::string as_start = fmt::format("{} 0 0 0", line.columns(0, 18));
      time = leaps.gps_time(
          gps_calendar(ends_day ? FixedLine(file, as_start).epoch(0, 60) + kNsPerDay : line.epoch(0, 60)));
    } else if (label == "exponent") {
      unit_tecu = ionex_unit_tecu(line);
    } else if (label == "lat/lon1/lon2/dlon/h") {
      const double lat_deg = map.first_lat_deg + static_cast<double>(rows_read) * map.lat_step_deg;
      if (rows_read == header.rows || std::abs(line.number(2, 6, "the latitude") - lat_deg) > 0.051)
        throw line.error("this row is not the next one of the header's grid");
      read_tec_row(file, header, unit_tecu, rows_read++, map.tecu);
    } else if (label != "comment") {
      throw line.error("this line does not belong in a map");
    }
  }
  if (!time || rows_read < header.rows) throw line.error("the map lacks its epoch or some of its rows");

  const auto is_known = map.tecu.array().isFinite().eval();
  if (!is_known.any()) return std::nullopt;
  const float mean_tecu = is_known.select(map.tecu, 0).sum() / static_cast<float>(is_known.count());
  map.tecu = is_known.select(map.tecu, mean_tecu);
  if (map.lon_step_deg < 0) {
    map.tecu.rowwise().reverseInPlace();
    map.first_lon_deg += map.lon_step_deg * static_cast<double>(header.columns - 1);
    map.lon_step_deg = -map.lon_step_deg;
  }
  return gnss::Tabulated<gnss::TecMap>{*time, std::move(map)};
}

}  // namespace

void read_ionex(TextFile& file, const LeapTable& leaps, std::vector<gnss::Tabulated<gnss::TecMap>>& maps) {
  const IonexHeader header = read_ionex_header(file);
  const size_t earlier_count = maps.size();
  while (const std::optional<FixedLine> line = FixedLine::next(file)) {
    if (line->label() != "start of tec map") continue;
    if (auto map = read_tec_map(file, header, leaps)) maps.push_back(std::move(*map));
  }
  if (maps.size() == earlier_count) throw file.error("the file has no map of TEC");
}

}  // namespace navforge::io
