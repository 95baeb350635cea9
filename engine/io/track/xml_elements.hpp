#pragma once

#include <algorithm>
#include <pugixml.hpp>

#include "navforge/engine/core/base/text.hpp"

namespace navforge::io {

/// Whatever the namespace prefix or letter case.
inline bool is_element(pugi::xml_node node, std::string_view name) {
  const std::string_view full = node.name();
  return std::ranges::equal(full.substr(full.find(':') + 1), name, {},
                            [](unsigned char c) { return std::tolower(c); });
}

inline pugi::xml_node child_element(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return is_element(node, name); });
}

inline std::string_view child_text(pugi::xml_node parent, std::string_view name) {
  return trim(child_element(parent, name).child_value());
}

inline std::vector<pugi::xml_node> elements_below(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  parent.find_node([&](pugi::xml_node node) {
    if (is_element(node, name)) found.push_back(node);
    return false;
  });
  return found;
}

}  // namespace navforge::io
