#include "navforge/engine/gnss/orbits/satellite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "navforge/engine/core/base/text.hpp"

namespace navforge::gnss {

std::string to_string(SatelliteId satellite) {
  return fmt::format("{}{:02}", static_cast<char>(satellite.system), satellite.prn);
}

std::optional<SatelliteId> parse_satellite(std::string_view text) {
  text = trim(text);
  const auto* facts = std::ranges::find_if(kSystems, [&](const SystemFacts& row) {
    return !text.empty() &&
           std::toupper(static_cast<unsigned char>(text[0])) == static_cast<char>(row.system);
  });
  if (facts == kSystems.end()) return std::nullopt;
  text = trim(text.substr(1));
  int prn = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), prn);
  if (error != std::errc{} || end != text.data() + text.size() || !has_code({facts->system, prn})) {
    return std::nullopt;
  }
  return SatelliteId{facts->system, prn};
}

std::string describe_satellites(std::span<const SatelliteId> sorted, System system) {
  const auto all = std::ranges::equal_range(sorted, system, {}, &SatelliteId::system);
  std::string text;
  for (auto first = all.begin(); first != all.end();) {
    auto last = first;
    while (last + 1 != all.end() && last[1].prn == last->prn + 1) ++last;
    text += (text.empty() ? "" : ", ") + to_string(*first) + (last == first ? "" : " to " + to_string(*last));
    first = last + 1;
  }
  return text;
}

std::string describe_all_satellites() {
  std::string text;
  for (const SystemFacts& facts : kSystems) {
    text += fmt::format("{}{} to {}", text.empty() ? "" : ", ", to_string({facts.system, facts.first_prn}),
                        to_string({facts.system, facts.last_prn}));
  }
  return text;
}

}  // namespace navforge::gnss
