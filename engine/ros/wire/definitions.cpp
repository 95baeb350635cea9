#include "navforge/engine/ros/wire/definitions.hpp"

#include <fmt/core.h>
#include <map>
#include <regex>
#include <set>

#include "navforge/engine/core/base/embedded_files.hpp"

namespace navforge {
EmbeddedFiles ros_idl_files();
}  // namespace navforge

namespace navforge::ros {
namespace {

using Definitions = std::map<std::string, std::vector<MessageField>>;

std::string msg_type(const std::string& idl_type, const std::string& package) {
  static const std::map<std::string, std::string> kOtherNames = {
      {"double", "float64"}, {"float", "float32"}, {"boolean", "bool"}, {"octet", "byte"}};
  if (idl_type.ends_with('_')) return package + "/" + idl_type.substr(0, idl_type.size() - 1);
  return kOtherNames.contains(idl_type) ? kOtherNames.at(idl_type) : idl_type;
}

// The project's own IDL file, which keeps to these few forms.
Definitions read_definitions() {
  std::string text(ros_idl_files().at("ros_messages.idl"));
  text.erase(text.find("#define GRAPH"));
  text = std::regex_replace(text, std::regex("HEADER;"), "ROS(std_msgs, Header_) header;");
  const std::regex token(R"(module (\w+) \{ module (?:msg|srv)|struct (\w+)_ \{|)"
                         R"((sequence<)?(?:ROS\((\w+), )?(\w+)\)?>? _?(\w+)(?:\[(\d+)\])?;)");
  Definitions definitions;
  std::string package;
  std::vector<MessageField>* fields = nullptr;
  for (auto found = std::sregex_iterator(text.begin(), text.end(), token); found != std::sregex_iterator();
       ++found) {
    const std::smatch& part = *found;
    if (part[1].matched) {
      package = part[1];
    } else if (part[2].matched) {
      fields = &definitions[package + "/" + part[2].str()];
    } else if (fields != nullptr) {
      fields->push_back({msg_type(part[5], part[4].matched ? part[4].str() : package), part[6],
                         part[3].matched, part[7].matched ? std::stoul(part[7]) : 0});
    }
  }
  return definitions;
}

std::string own_definition(const std::string& type) {
  std::string text;
  for (const MessageField& field : fields_of(type)) {
    text += fmt::format("{}{} {}\n", field.type,
                        field.is_sequence  ? "[]"
                        : field.length > 0 ? fmt::format("[{}]", field.length)
                                           : "",
                        field.name);
  }
  return text;
}

}  // namespace

const std::vector<MessageField>& fields_of(const std::string& type) {
  static const Definitions kDefinitions = read_definitions();
  return kDefinitions.at(type);
}

// On the wire it is "sensor_msgs::msg::dds_::Imu_".
std::string type_name(const AnyTopic& topic) {
  const std::string wire = topic.type->m_typename;
  const size_t kind = wire.find(':') + 2;
  const size_t last = wire.rfind(':') + 1;
  return fmt::format("{}/{}/{}", wire.substr(0, kind - 2), wire.substr(kind, 3),
                     wire.substr(last, wire.size() - last - 1));
}

std::string short_type_name(const AnyTopic& topic) {
  std::string name = type_name(topic);
  return name.erase(name.find('/'), 4);
}

std::vector<std::string> types_within(const std::string& type) {
  std::set<std::string> types;
  for (std::vector<std::string> open = {type}; !open.empty();) {
    const std::vector<MessageField>& fields = fields_of(open.back());
    open.pop_back();
    for (const MessageField& field : fields) {
      if (field.is_nested() && types.insert(field.type).second) open.push_back(field.type);
    }
  }
  return {types.begin(), types.end()};
}

std::string definition_of(const std::string& type) {
  std::string text = own_definition(type);
  for (const std::string& inner : types_within(type))
    text += fmt::format("{:=<80}\nMSG: {}\n{}", "", inner, own_definition(inner));
  return text;
}

}  // namespace navforge::ros
