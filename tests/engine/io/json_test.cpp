#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "navforge/engine/io/json/json_text.hpp"
#include "navforge/engine/io/map/footprints.hpp"
#include "navforge/engine/io/samples/recording_reader.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge::testing::json_text {
namespace {

using namespace io;

using ::testing::HasSubstr;

std::string repeated(std::string_view piece, size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST(Json, IsWhatTheLibrarysOwnParserGives) {
  const char* text =
      R"({"b": [1, -2, 3.5, {"c": null, "a": [[], {}]}], "a": "\u00e9", "d": true, "e": 1, "f": {}})";
  EXPECT_EQ(parse_json(text, "x"), nlohmann::ordered_json::parse(text));
}

TEST(Json, StreamedItemsDoNotCountAsHeld) {
  std::vector<int> seen;
  const JsonRules rules = {.most_values = 8, .streamed_key = "list", .take_item = [&](const auto& item) {
                             seen.push_back(item.at("n"));
                           }};
  const auto root = parse_json(R"({"list": [{"n": 1}, {"n": 2}, {"n": 3}], "other": [4]})", "x", rules);
  EXPECT_THAT(seen, ::testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(root.dump(), R"({"list":[],"other":[4]})");
}

// None of these is closed, so only a reader that stops at its limit names that limit.
TEST(Json, EachReaderStopsAtItsLimit) {
  const TempFolder folder;
  const auto geojson_error = [&](const std::string& text) {
    return input_error_of([&] { read_footprints(folder.write("a.geojson", text), {}); });
  };
  EXPECT_THAT(geojson_error(repeated("[", 100)), HasSubstr("nests deeper than 32"));
  EXPECT_THAT(geojson_error(R"({"features": [)" + repeated("{},", 500'001)),
              HasSubstr("over 500000 features"));
  EXPECT_THAT(geojson_error(R"({"features": [[)" + repeated("{},", 1'000'000)),
              HasSubstr("over 1000000 values in one of its features"));
  EXPECT_THAT(
      input_error_of([&] { read_recording_facts(folder.write("a.sigmf-meta", repeated(R"({"a":)", 100))); }),
      HasSubstr("nests deeper"));
}

}  // namespace
}  // namespace navforge::testing::json_text
