#include "navforge/engine/io/map/point_csv.hpp"

#include <set>

#include "navforge/engine/core/base/csv_writer.hpp"
#include "navforge/engine/io/table/text_table.hpp"

namespace navforge::io {
namespace {

double map_coordinate_m(TableRow& row, const TableColumn& column) {
  const double value_m = column.read(row);
  if (std::abs(value_m) > 1e5) throw row.error(column.index, "metres within 100 km of the map's origin");
  return value_m;
}

}  // namespace

CsvFile landmarks_csv() {
  return {kLandmarksFileName,
          "A run with a camera writes a row for each true landmark. `navforge map` writes one for each "
          "feature that three or\nmore sightings fix to 5 cm.",
          {{"id", "The landmark's number, as in `camera.csv`."},
           {"x_m,y_m,z_m", "The landmark's position in the map's frame."}}};
}

void write_landmarks_csv(const std::filesystem::path& path, std::span<const Landmark> landmarks) {
  CsvWriter csv(path, landmarks_csv().header());
  for (const Landmark& landmark : landmarks) {
    csv.integer(landmark.id);
    for (const double value_m : landmark.position_map_m) csv.fixed(value_m, 4);
    csv.end_row();
  }
  csv.close();
}

std::vector<Landmark> read_landmarks_csv(const std::filesystem::path& path) {
  TextStream text(path);
  TextTable table(text);
  const std::vector<TableColumn> columns = table.in_header(
      [](TableHeader& header) { return header.take_first({{"id", "x_m", "y_m", "z_m"}}).second; });
  RecordTally tally(text.name());
  std::vector<Landmark> landmarks;
  std::set<int32_t> ids;
  while (table.read_row(tally, [&](TableRow& row) {
    row.expect_header_size();
    const double id = columns[0].read(row, -INT32_MAX, INT32_MAX);
    if (id != std::floor(id)) throw row.error(columns[0].index, "a whole number");
    Landmark landmark{static_cast<int32_t>(id)};
    for (const int axis : {0, 1, 2}) landmark.position_map_m[axis] = map_coordinate_m(row, columns[1 + axis]);
    landmarks.push_back(landmark);
    tally.use();
  })) {
    if (landmarks.empty()) continue;
    ids.insert(landmarks.back().id);
    // A repeated id refuses the whole file, because either row could be the right one.
    if (ids.size() < landmarks.size())
      throw text.error(fmt::format("an earlier row has the id {} too", landmarks.back().id));
  }
  tally.finish(0);
  table.warn_of_columns();
  return landmarks;
}

std::vector<Eigen::Vector2d> read_route_csv(const std::filesystem::path& path) {
  TextStream text(path);
  TextTable table(text);
  const bool named = table.header().known_count() > 0;
  const std::vector<TableColumn> columns = table.in_header([&](TableHeader& header) {
    return named ? header.take_first({{"x_m", "y_m"}, {"east_m", "north_m"}}).second
                 : std::vector<TableColumn>{{0, 1, false}, {1, 1, false}};
  });
  RecordTally tally(text.name());
  std::vector<Eigen::Vector2d> points_m;
  while (table.read_row(tally, [&](TableRow& row) {
    if (named) row.expect_header_size();
    if (!named) row.expect_size(2, 2, "a route with no header has two: x and y");
    const double x_m = map_coordinate_m(row, columns[0]);
    points_m.emplace_back(x_m, map_coordinate_m(row, columns[1]));
    tally.use();
  })) {
  }
  tally.finish(0);
  table.warn_of_columns();
  return points_m;
}

}  // namespace navforge::io
