#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/io/map/features.hpp"
#include "navforge/engine/io/track/xml_elements.hpp"

namespace navforge::io {
namespace {

// Commas join a position's numbers, with or without blanks. What is no number is left for the reader to
// refuse.
nlohmann::ordered_json kml_positions(pugi::xml_node line) {
  constexpr std::string_view kSeparators = " \t\r\n,";
  auto positions = nlohmann::ordered_json::array();
  bool continues = false;
  for (std::string_view rest = child_text(line, "coordinates"); !rest.empty();) {
    const size_t end = std::min(rest.find_first_of(kSeparators), rest.size());
    const size_t next = std::min(rest.find_first_not_of(kSeparators, end), rest.size());
    if (!continues) positions.push_back(nlohmann::ordered_json::array());
    const std::optional<double> number = parse_number(rest.substr(0, end));
    positions.back().push_back(number ? nlohmann::ordered_json(*number) : nullptr);
    continues = rest.substr(end, next - end).find(',') != std::string_view::npos;
    rest.remove_prefix(next);
  }
  return positions;
}

void take_outline(pugi::xml_node geometry, const nlohmann::ordered_json& rings,
                  nlohmann::ordered_json properties, const std::string& height_property,
                  const TakeFeature& take) {
  std::optional<double> top_m;
  for (const nlohmann::ordered_json& position : rings[0]) {
    if (position.size() > 2 && position[2].is_number())
      top_m = std::max(top_m, std::optional(position[2].get<double>()));
  }
  const std::string mode = lower_case(child_text(geometry, "altitudemode"));
  if (top_m && mode == "absolute") properties[kRoofAltitudeProperty] = *top_m;
  if (top_m > 0 && mode.starts_with("relative")) properties[height_property] = *top_m;
  take({{"properties", std::move(properties)}, {"geometry", {{"type", "Polygon"}, {"coordinates", rings}}}});
}

}  // namespace

void read_kml_features(const std::filesystem::path& path, const std::string& height_property,
                       const TakeFeature& take) {
  const TextFile file(path, 64);
  const std::string_view text = file.text();
  pugi::xml_document document;
  if (const auto parsed =
          document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed) {
    throw file.error_at(1 + std::ranges::count(text.substr(0, parsed.offset), '\n'),
                        fmt::format("the XML is broken: {}", parsed.description()));
  }
  for (const pugi::xml_node placemark : elements_below(document, "placemark")) {
    auto properties = nlohmann::ordered_json::object();
    for (const pugi::xml_node data : elements_below(placemark, "data"))
      properties[data.attribute("name").value()] = child_text(data, "value");
    for (const pugi::xml_node data : elements_below(placemark, "simpledata"))
      properties[data.attribute("name").value()] = data.child_value();
    for (const pugi::xml_node polygon : elements_below(placemark, "polygon")) {
      auto rings = nlohmann::ordered_json::array();
      for (const pugi::xml_node ring : elements_below(polygon, "linearring"))
        rings.push_back(kml_positions(ring));
      if (!rings.empty()) take_outline(polygon, rings, properties, height_property, take);
    }
    for (const pugi::xml_node line : elements_below(placemark, "linestring")) {
      auto rings = nlohmann::ordered_json::array();
      rings.push_back(kml_positions(line));
      const nlohmann::ordered_json& positions = rings[0];
      const bool is_closed = positions.size() > 3 && positions.front() == positions.back();
      if (is_closed || child_text(line, "extrude") == "1")
        take_outline(line, rings, properties, height_property, take);
    }
  }
}

}  // namespace navforge::io
