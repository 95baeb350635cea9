#include "navforge/engine/core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace navforge {
namespace {

// Levenshtein distance.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string shown;
  for (std::string_view rest = text.substr(0, kLongest); !rest.empty();) {
    // Only whole characters of UTF-8 pass, since a message may go into JSON or Python.
    const auto first = static_cast<unsigned char>(rest[0]);
    const size_t length = first < 0x80 ? 1 : std::countl_one(first);
    const auto continues = [](unsigned char c) { return (c & 0xC0) == 0x80; };
    const bool whole = first < 0x80 ? std::iscntrl(first) == 0
                                    : first >= 0xC2 && first <= 0xF4 && length <= rest.size() &&
                                          std::ranges::all_of(rest.substr(1, length - 1), continues);
    shown += whole ? rest.substr(0, length) : "?";
    rest.remove_prefix(whole ? length : 1);
  }
  return text.size() > kLongest ? shown + "..." : shown;
}

std::string byte_count_text(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  const char* prefix = "kMGTPE";
  double count = static_cast<double>(bytes) / 1000;
  for (; count >= 1000; count /= 1000) ++prefix;
  return fmt::format("{:.1f} {}B", count, *prefix);
}

std::optional<std::string_view> nearest_word(std::string_view word,
                                             std::span<const std::string_view> candidates) {
  const std::string lower = lower_case(word.substr(0, 100));
  std::optional<std::string_view> nearest;
  size_t least = std::max<size_t>(3, lower.size() / 2 + 1);
  for (const std::string_view candidate : candidates) {
    size_t distance = edit_distance(lower, candidate);
    // The unit was left off, or the last letters.
    if (candidate.starts_with(lower + "_") || (candidate.starts_with(lower) && distance == 2)) distance = 1;
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace navforge
