#include "navforge/engine/io/rinex/fixed_line.hpp"

#include <algorithm>
#include <charconv>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/calendar.hpp"

namespace navforge::io {
namespace {

std::string with_e_exponents(std::string_view fortran) {
  std::string digits(fortran);
  std::ranges::replace_if(digits, [](char c) { return c == 'D' || c == 'd'; }, 'E');
  return digits;
}

}  // namespace

std::optional<FixedLine> FixedLine::next(TextFile& file) {
  while (const std::optional<std::string_view> text = file.next_line()) {
    if (text->find_first_not_of(" \t\x1A") != std::string_view::npos) return FixedLine(file, *text);
  }
  return std::nullopt;
}

FixedLine FixedLine::expect(TextFile& file, std::string_view within) {
  const std::optional<FixedLine> line = next(file);
  if (!line) throw file.error(fmt::format("the file ends within {}", within));
  return *line;
}

std::string_view FixedLine::columns(size_t first, size_t width) const {
  return first < text_.size() ? trim(text_.substr(first, width)) : std::string_view();
}

std::string FixedLine::label() const { return lower_case(columns(60, 20)); }

std::optional<double> FixedLine::optional_number(size_t first, size_t width, std::string_view name) const {
  const std::string_view field = columns(first, width);
  if (field.empty()) return std::nullopt;
  const std::optional<double> value = parse_number(with_e_exponents(field));
  // Numbers end in their last column. One that stops short was cut or shifted, and may have lost its
  // exponent.
  const bool aligned = first + width <= text_.size() && text_[first + width - 1] == field.back();
  if (!value || !aligned) {
    throw error(fmt::format(R"({} is "{}"; it must be a number that ends in column {})", name, excerpt(field),
                            first + width));
  }
  return value;
}

double FixedLine::number(size_t first, size_t width, std::string_view name) const {
  const std::optional<double> value = optional_number(first, width, name);
  if (!value) throw error(fmt::format("{} is missing from columns {} to {}", name, first + 1, first + width));
  return *value;
}

std::vector<double> FixedLine::numbers(size_t first, size_t width) const {
  const std::string digits = with_e_exponents(columns(first, width));
  std::vector<double> values;
  for (std::string_view rest = digits; !rest.empty();) {
    if (rest.starts_with('+')) rest.remove_prefix(1);
    double value = 0;
    const auto [end, fault] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    rest.remove_prefix(end - rest.data());
    // A sign may follow the number before with no blank.
    if (fault != std::errc{} || !std::isfinite(value) || (!rest.empty() && rest.find_first_of(" +-") != 0))
      break;
    values.push_back(value);
    rest = trim(rest);
  }
  return values;
}

int FixedLine::whole(size_t first, size_t width, std::string_view name, int most) const {
  const double value = number(first, width, name);
  if (value < 0 || value > most || value != std::floor(value)) {
    throw error(fmt::format("{} is {}; it must be a whole number from 0 to {}", name, value, most));
  }
  return static_cast<int>(value);
}

GpsTime FixedLine::epoch(size_t first, size_t width) const {
  const std::string_view field = columns(first, width);
  std::string_view rest = field;
  const auto take = [&] {
    const std::string_view word = rest.substr(0, rest.find(' '));
    rest = trim(rest.substr(word.size()));
    return std::clamp(parse_number(word).value_or(-1), -1.0, 9999.0);
  };
  const auto take_whole = [&] { return static_cast<int>(take()); };
  CalendarTime time{take_whole(), take_whole(), take_whole(),
                    take_whole(), take_whole(), ns_from_seconds(take())};
  if (time.year >= 0 && time.year < 100) time.year += time.year < 80 ? 2000 : 1900;
  if (!time.valid() || !rest.empty()) {
    throw error(fmt::format(R"(the epoch is "{}"; it must be a year, month, day, hour, minute and second)",
                            excerpt(field)));
  }
  return gps_time_from_gps_calendar(time);
}

std::optional<gnss::SatelliteId> FixedLine::satellite(size_t first) const {
  return gnss::parse_satellite((columns(first, 1).empty() ? "G" : "") + std::string(columns(first, 3)));
}

std::string FixedLine::source() const { return fmt::format("{}, line {}", file_->name(), number_); }

}  // namespace navforge::io
