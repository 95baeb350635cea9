#include "navforge/engine/ros/wire/type_hash.hpp"

#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <array>
#include <map>

#include "navforge/engine/ros/wire/definitions.hpp"

namespace navforge::ros {
namespace {

std::string as_message_name(std::string type) { return type.insert(type.find('/'), "/msg"); }

// type_description_interfaces/FieldType
int field_type_id(const MessageField& field) {
  static const std::map<std::string, int> kIds = {
      {"int8", 2},   {"uint8", 3}, {"int16", 4},  {"uint16", 5},   {"int32", 6},
      {"uint32", 7}, {"int64", 8}, {"uint64", 9}, {"float32", 10}, {"float64", 11},
      {"bool", 15},  {"byte", 16}, {"string", 17}};
  constexpr int kNested = 1;
  constexpr int kArray = 48;
  constexpr int kSequence = 144;
  return (field.is_nested() ? kNested : kIds.at(field.type)) + (field.is_sequence  ? kSequence
                                                                : field.length > 0 ? kArray
                                                                                   : 0);
}

// The hash is of JSON with just these spaces, and its keys in this order.
std::string type_description(const std::string& name, const std::string& type) {
  std::vector<std::string> fields;
  for (const MessageField& field : fields_of(type))
    fields.push_back(fmt::format(
        R"({{"name": "{}", "type": {{"type_id": {}, "capacity": {}, "string_capacity": 0, "nested_type_name": "{}"}}}})",
        field.name, field_type_id(field), field.length,
        field.is_nested() ? as_message_name(field.type) : ""));
  return fmt::format(R"({{"type_name": "{}", "fields": [{}]}})", name, fmt::join(fields, ", "));
}

}  // namespace

std::string type_hash(const AnyTopic& topic) {
  const std::string type = short_type_name(topic);
  std::vector<std::string> within;
  for (const std::string& inner : types_within(type))
    within.push_back(type_description(as_message_name(inner), inner));
  const std::string text = fmt::format(R"({{"type_description": {}, "referenced_type_descriptions": [{}]}})",
                                       type_description(type_name(topic), type), fmt::join(within, ", "));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("RIHS01_{:02x}", fmt::join(digest, ""));
}

}  // namespace navforge::ros
