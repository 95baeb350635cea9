// GPX 1.0 and 1.1, and KML 2.2 with Google's gx:Track.

#include <utility>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/track/readers.hpp"
#include "navforge/engine/io/track/xml_elements.hpp"

namespace navforge::io {
namespace {

double xml_number(std::string_view what, std::string_view text) {
  const std::optional<double> value = parse_number(text);
  if (!value) throw InputError("the {} is \"{}\"; it must be a number", what, excerpt(trim(text)));
  return *value;
}

class XmlTrack {
 public:
  XmlTrack(TextStream& stream, TrackBuilder& track) : track_(track), times_(track.leaps(), {}) {
    constexpr ptrdiff_t kMostTags = 10'000'000;  // the tree takes 64 bytes for each
    ptrdiff_t tags = 0;
    for (std::string_view piece = stream.next_piece(); !piece.empty(); piece = stream.next_piece()) {
      text_ += piece;
      tags += std::ranges::count(piece, '<');
      if (tags > kMostTags)
        throw InputError("{} has more than {} XML tags, which is the limit", stream.name(), kMostTags);
    }
    const pugi::xml_parse_result parsed =
        document_.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (parsed) return;
    // A logger that lost power leaves its elements open. The tree then holds all that came before.
    cut_ = text_.find('<', parsed.offset + 1) == std::string::npos &&
           text_.find("</gpx") == std::string::npos && text_.find("</kml") == std::string::npos;
    const size_t line = line_at(parsed.offset);
    if (!cut_)
      throw InputError("{}, line {}: the XML is broken: {}", stream.name(), line, parsed.description());
    track.file().notes.push_back(fmt::format("it is cut short in line {}, and is used up to there", line));
  }

  std::vector<pugi::xml_node> elements(std::string_view name) const {
    return elements_below(document_, name);
  }

  bool is_cut() const { return cut_; }

  template <class Read>
  void add(pugi::xml_node node, const Read& read) {
    track_.add(line_of(node), read);
  }
  size_t line_of(pugi::xml_node node) { return line_at(node.offset_debug()); }

  WrittenTime date(std::string_view text) {
    const std::optional<WrittenTime> time = times_.read(text);
    if (!time || time->scale != WrittenTime::Scale::kGps)
      throw InputError("the time is \"{}\"; it must be like 2022-01-31T12:00:00Z", excerpt(text));
    return *time;
  }

 private:
  // Points come in the order of the text, so the count goes on from the last.
  size_t line_at(ptrdiff_t offset) {
    offset = std::clamp<ptrdiff_t>(offset, 0, std::ssize(text_));
    const auto [from, to] = std::minmax(offset, counted_to_);
    line_ += std::count(text_.begin() + from, text_.begin() + to, '\n') * (offset < counted_to_ ? -1 : 1);
    counted_to_ = offset;
    return line_;
  }

  TrackBuilder& track_;
  TimeReader times_;
  std::string text_;
  pugi::xml_document document_;
  bool cut_ = false;
  ptrdiff_t counted_to_ = 0;
  ptrdiff_t line_ = 1;
};

TrackPoint gpx_place(pugi::xml_node node) {
  TrackPoint point{.heights = TrackHeights::kAbsent};
  point.position.x() = xml_number("latitude", node.attribute("lat").value());
  point.position.y() = xml_number("longitude", node.attribute("lon").value());
  const std::string_view elevation = child_text(node, "ele");
  const std::string_view geoid = child_text(node, "geoidheight");
  if (elevation.empty()) return point;
  point.position.z() =
      xml_number("elevation", elevation) + (geoid.empty() ? 0 : xml_number("geoid height", geoid));
  point.heights = geoid.empty() ? TrackHeights::kSeaLevel : TrackHeights::kEllipsoid;
  return point;
}

// KML's default mode clamps a path to the ground, whatever its altitudes. No terrain is built
// in, but the altitudes of a recording were measured there, so they stand for it.
TrackHeights kml_heights(pugi::xml_node geometry, bool recorded) {
  std::string mode = lower_case(child_text(geometry, "altitudemode"));
  if (mode.empty()) mode = lower_case(child_text(geometry.parent(), "altitudemode"));  // of a gx:MultiTrack
  if (mode == "absolute") return TrackHeights::kSeaLevel;
  if (mode.starts_with("relative")) return TrackHeights::kAboveGround;
  return recorded ? TrackHeights::kSeaLevel : TrackHeights::kClamped;
}

// Longitude, latitude and perhaps altitude, with `separator` between them.
TrackPoint kml_place(std::string_view tuple, char separator, TrackHeights heights) {
  const auto take = [&](std::string_view what) {
    const std::string_view text = tuple.substr(0, tuple.find(separator));
    tuple = trim(tuple.substr(std::min(text.size() + 1, tuple.size())));
    return xml_number(what, text);
  };
  const double lon_deg = take("longitude");
  const double lat_deg = take("latitude");
  const double altitude_m = tuple.empty() ? 0 : xml_number("altitude", tuple);
  // Programs write 0 for an altitude that they do not have.
  if (altitude_m == 0 && heights == TrackHeights::kSeaLevel) heights = TrackHeights::kAbsent;
  return {.heights = heights, .position = {lat_deg, lon_deg, altitude_m}};
}

void read_kml_line(XmlTrack& xml, pugi::xml_node line) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const pugi::xml_node coordinates = child_element(line, "coordinates");
  const TrackHeights heights = kml_heights(line, false);
  // A point has one comma or two.
  if (std::cmp_greater(std::ranges::count(std::string_view(coordinates.child_value()), ','),
                       2 * PoseFile::kMostPoses))
    throw InputError("a line in the KML file has more than {} poses, which is the limit",
                     PoseFile::kMostPoses);
  for (std::string_view text = trim(coordinates.child_value()); !text.empty();) {
    size_t end = text.find_first_of(kBlanks);
    while (end != std::string_view::npos && text[end - 1] == ',') {  // typed as "lon, lat"
      end = text.find_first_of(kBlanks, text.find_first_not_of(kBlanks, end));
    }
    if (end == std::string_view::npos && xml.is_cut()) return;
    xml.add(coordinates, [&] { return kml_place(text.substr(0, end), ',', heights); });
    text = trim(text.substr(std::min(end, text.size())));
  }
}

void read_kml_timed(XmlTrack& xml, pugi::xml_node element) {
  std::vector<pugi::xml_node> times;
  std::vector<pugi::xml_node> nodes;
  for (const pugi::xml_node node : element.children()) {
    if (is_element(node, "when")) times.push_back(node);
    if (is_element(node, "coord")) nodes.push_back(node);
  }
  if (xml.is_cut() && !nodes.empty()) nodes.resize(std::min(nodes.size() - 1, times.size()));
  const TrackHeights heights = kml_heights(element, true);
  for (size_t i = 0; i < nodes.size(); ++i) {
    xml.add(nodes[i], [&]() -> std::optional<TrackPoint> {
      if (times.size() != nodes.size() && !xml.is_cut())
        throw InputError("the track has {} times for {} points", times.size(), nodes.size());
      const std::string_view tuple = trim(nodes[i].child_value());
      if (tuple.empty()) return std::nullopt;
      TrackPoint point = kml_place(tuple, ' ', heights);
      point.time = xml.date(times[i].child_value());
      return point;
    });
  }
}

// Placemarks that each have a point and a time, as RTKLIB and some loggers write.
void read_kml_points(XmlTrack& xml) {
  for (const pugi::xml_node node : xml.elements("point")) {
    const std::string_view when = child_text(child_element(node.parent(), "timestamp"), "when");
    if (when.empty()) continue;
    xml.add(node, [&] {
      TrackPoint point = kml_place(child_text(node, "coordinates"), ',', kml_heights(node, true));
      point.time = xml.date(when);
      return point;
    });
  }
}

}  // namespace

void read_gpx_track(TextStream& text, TrackBuilder& track) {
  XmlTrack xml(text, track);
  std::vector<pugi::xml_node> nodes;
  for (const std::string_view name : {"trkpt", "rtept", "wpt"}) {
    if (nodes.empty()) nodes = xml.elements(name);
  }
  if (xml.is_cut() && !nodes.empty()) nodes.pop_back();
  const auto has_time = [](pugi::xml_node node) { return !child_text(node, "time").empty(); };
  // The times of route points say when they were drawn.
  const bool timed =
      2 * std::ranges::count_if(nodes, has_time) > std::ssize(nodes) && is_element(nodes[0], "trkpt");
  for (const pugi::xml_node node : nodes) {
    if (timed && !has_time(node)) {
      track.tally().leave_out(RecordTally::kIncomplete, xml.line_of(node), "no time");
      continue;
    }
    xml.add(node, [&]() -> std::optional<TrackPoint> {
      if (child_text(node, "fix") == "none") return std::nullopt;
      TrackPoint point = gpx_place(node);
      if (timed) point.time = xml.date(child_text(node, "time"));
      return point;
    });
  }
}

void read_kml_track(TextStream& text, TrackBuilder& track) {
  XmlTrack xml(text, track);
  for (const pugi::xml_node element : xml.elements("track")) read_kml_timed(xml, element);
  const std::vector<pugi::xml_node> lines = xml.elements("linestring");
  // Beside a path, two stamped placemarks are only its start and its end.
  if (track.empty() && (lines.empty() || xml.elements("timestamp").size() > 2)) read_kml_points(xml);
  if (track.empty()) {
    for (const pugi::xml_node line : lines) read_kml_line(xml, line);
  }
  if (track.empty() && track.tally().left_out() == 0)
    throw InputError("{} holds no path: no LineString, no gx:Track and no points with times", text.name());
  // Altitudes that are all 0 say nothing.
  const auto is_level = [](const Eigen::Vector3d& place) { return place.z() == 0; };
  if (std::ranges::all_of(track.file().poses.position_m, is_level))
    track.file().heights = TrackHeights::kAbsent;
}

}  // namespace navforge::io
