#include "navforge/engine/io/rinex/almanac.hpp"

#include <algorithm>
#include <array>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::io {
namespace {

constexpr int kLastAlmanacWeek = 9999;

std::optional<std::string_view> next_filled_line(TextFile& file) {
  while (const std::optional<std::string_view> line = file.next_line()) {
    if (line->find_first_not_of(" \t\x1A") != std::string_view::npos) return trim(*line);
  }
  return std::nullopt;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

// A value of the line that `file` is at.
struct AlmanacValue {
  const TextFile* file;
  std::string_view name;
  std::string_view text;

  double number() const {
    const std::optional<double> value = parse_number(text);
    if (!value) throw file->error(fmt::format(R"({} is "{}"; it must be a number)", name, excerpt(text)));
    return *value;
  }
  int whole(int most) const {
    const double value = number();
    if (value < 0 || value > most || value != std::floor(value)) {
      throw file->error(fmt::format("{} is {}, not a whole number from 0 to {}", name, excerpt(text), most));
    }
    return static_cast<int>(value);
  }
};

gnss::NavigationRecord entry_for(const AlmanacValue& prn) {
  return {{.satellite = {gnss::System::kGps, prn.whole(255)}},
          fmt::format("{}, line {}", prn.file->name(), prn.file->line_number())};
}

// Takes the next line, "Label: value". Writers vary the labels after their first letters.
AlmanacValue yuma_value(TextFile& file, std::string_view name, size_t fixed_letters) {
  const std::optional<std::string_view> line = next_filled_line(file);
  if (!line) throw file.error(fmt::format("the almanac ends before this satellite's {}", name));
  const size_t colon = line->find(':');
  if (colon == std::string_view::npos ||
      !lower_case(*line).starts_with(lower_case(name.substr(0, fixed_letters)))) {
    throw file.error(
        fmt::format(R"("{}" is not the line "{}: ..." of a YUMA almanac)", excerpt(*line), name));
  }
  return {&file, name, trim(line->substr(colon + 1))};
}

std::vector<gnss::NavigationRecord> read_yuma(TextFile& file) {
  std::vector<gnss::NavigationRecord> entries;
  while (const std::optional<std::string_view> line = next_filled_line(file)) {
    if (line->starts_with('*')) continue;
    if (!lower_case(*line).starts_with("id:")) {
      throw file.error(
          fmt::format(R"("{}" is not the start of a satellite in a YUMA almanac)", excerpt(*line)));
    }
    gnss::Ephemeris& p = entries.emplace_back(entry_for({&file, "ID", line->substr(3)})).ephemeris;
    p.health = std::min(yuma_value(file, "Health", 6).whole(255), 63);
    p.e = yuma_value(file, "Eccentricity", 3).number();
    const int64_t toa_s = yuma_value(file, "Time of Applicability", 4).whole(kSecondsPerWeek - 1);
    p.i0_rad = yuma_value(file, "Orbital Inclination", 3).number();
    p.omega_dot_radps = yuma_value(file, "Rate of Right Ascen", 4).number();
    p.sqrt_a = yuma_value(file, "SQRT(A)", 4).number();
    p.omega0_rad = yuma_value(file, "Right Ascen at Week", 5).number();
    p.omega_rad = yuma_value(file, "Argument of Perigee", 3).number();
    p.m0_rad = yuma_value(file, "Mean Anom", 4).number();
    p.af0_s = yuma_value(file, "Af0", 3).number();
    p.af1_sps = yuma_value(file, "Af1", 3).number();
    p.toe = p.toc =
        GpsTime::from_week(yuma_value(file, "week", 4).whole(kLastAlmanacWeek), toa_s * kNsPerSecond);
  }
  return entries;
}

// Takes the next line, which holds these values and no more.
template <size_t N>
std::array<AlmanacValue, N> sem_values(TextFile& file, const std::array<std::string_view, N>& names) {
  std::optional<std::string_view> line = next_filled_line(file);
  if (!line) throw file.error(fmt::format("the almanac ends early; {} should follow", names[0]));
  std::array<AlmanacValue, N> values{};
  for (size_t i = 0; i < N; ++i) values[i] = {&file, names[i], i + 1 < N ? take_word(*line) : *line};
  return values;
}

gnss::NavigationRecord read_sem_entry(TextFile& file, GpsTime toa) {
  const auto single = [&](std::string_view name) { return sem_values<1>(file, {name})[0]; };
  gnss::NavigationRecord entry = entry_for(single("a PRN"));
  gnss::Ephemeris& p = entry.ephemeris;
  p.toe = p.toc = toa;
  single("the SVN").whole(999);
  p.as<gnss::GpsTerms>().ura_index = single("the URA").whole(15);
  auto row = sem_values<3>(file, {"the eccentricity", "the inclination", "the node's rate"});
  p.e = row[0].number();
  p.i0_rad = (0.3 + row[1].number()) * gnss::kSemicircleRad;
  p.omega_dot_radps = row[2].number() * gnss::kSemicircleRad;
  row = sem_values<3>(file, {"sqrt(A)", "the node", "the perigee"});
  p.sqrt_a = row[0].number();
  p.omega0_rad = row[1].number() * gnss::kSemicircleRad;
  p.omega_rad = row[2].number() * gnss::kSemicircleRad;
  row = sem_values<3>(file, {"the mean anomaly", "af0", "af1"});
  p.m0_rad = row[0].number() * gnss::kSemicircleRad;
  p.af0_s = row[1].number();
  p.af1_sps = row[2].number();
  p.health = std::min(single("the health").whole(255), 63);
  single("the configuration").whole(15);
  return entry;
}

// Almanacs may be joined end to end.
std::vector<gnss::NavigationRecord> read_sem(TextFile& file) {
  std::vector<gnss::NavigationRecord> entries;
  while (std::optional<std::string_view> title = next_filled_line(file)) {
    const int count = AlmanacValue{&file, "the number of satellites", take_word(*title)}.whole(99);
    const auto [week, toa_s] = sem_values<2>(file, {"the week", "the time of applicability"});
    const int whole_week = week.whole(kLastAlmanacWeek);
    const GpsTime toa = GpsTime::from_week(whole_week, toa_s.whole(kSecondsPerWeek - 1) * kNsPerSecond);
    for (int i = 0; i < count; ++i) entries.push_back(read_sem_entry(file, toa));
  }
  return entries;
}

enum class AlmanacLayout { kOther, kYuma, kSem };

AlmanacLayout layout_of(TextFile& file) {
  std::string_view first = next_filled_line(file).value_or("");
  std::string_view second = next_filled_line(file).value_or("");
  file.rewind();
  if (lower_case(first.starts_with('*') ? second : first).starts_with("id:")) return AlmanacLayout::kYuma;
  const auto is_count = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
  };
  return is_count(take_word(first)) && is_count(take_word(second)) && is_count(second)
             ? AlmanacLayout::kSem
             : AlmanacLayout::kOther;
}

}  // namespace

bool is_almanac(TextFile& file) { return layout_of(file) != AlmanacLayout::kOther; }

std::vector<gnss::NavigationRecord> read_almanac(TextFile& file) {
  return layout_of(file) == AlmanacLayout::kSem ? read_sem(file) : read_yuma(file);
}

}  // namespace navforge::io
