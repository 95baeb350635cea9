#include <utility>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"

namespace navforge::io {
namespace {

constexpr double kMostClockS = 0.1;

/// The scale on which a file's times are written.
class TimeScale {
 public:
  explicit TimeScale(const LeapTable& leaps) : leaps_(&leaps) {}

  void set(const FixedLine& line, std::string_view name) {
    follows_utc_ = name == "UTC" || name == "GLO";
    behind_s_ = name == "BDT" || name == "BDS" ? 14 : name == "TAI" ? -19 : name == "GLO" ? -3 * 3600 : 0;
    constexpr std::array<std::string_view, 6> kSameAsGps = {"GPS", "GAL", "QZS", "IRN", "ccc", ""};
    if (!follows_utc_ && behind_s_ == 0 && std::ranges::count(kSameAsGps, name) == 0)
      throw line.error(fmt::format(R"(the time system "{}" is unknown)", excerpt(name)));
  }
  GpsTime gps_time(GpsTime reading) const {
    reading = reading + behind_s_ * kNsPerSecond;
    return follows_utc_ ? leaps_->gps_time(gps_calendar(reading)) : reading;
  }

 private:
  const LeapTable* leaps_;
  bool follows_utc_ = false;
  int64_t behind_s_ = 0;
};

void add_position(const FixedLine& line, gnss::SatelliteId satellite, GpsTime time, Sp3Tables& tables) {
  constexpr double kMostSpeedMps = 6000;
  const Eigen::Vector3d ecef_m =
      1e3 * Eigen::Vector3d(line.number(4, 14, "x"), line.number(18, 14, "y"), line.number(32, 14, "z"));
  const std::optional<double> clock_us = line.optional_number(46, 14, "the clock");
  if (clock_us && std::abs(*clock_us) < 1e6 * kMostClockS)
    tables.clock_s[satellite].push_back({time, *clock_us * 1e-6});
  if (ecef_m.isZero()) return;
  if (ecef_m.norm() < 20'000e3 || ecef_m.norm() > 50'000e3)
    throw line.error(fmt::format("{} is {:.0f} km from the Earth's centre, which is no GNSS orbit",
                                 to_string(satellite), ecef_m.norm() / 1e3));
  auto& points = tables.ecef_m[satellite];
  if (!points.empty() && points.back().time < time &&
      (ecef_m - points.back().value).norm() > kMostSpeedMps * seconds_from_ns(time - points.back().time))
    throw line.error(fmt::format("{} has moved faster than a satellite can", to_string(satellite)));
  points.push_back({time, ecef_m});
}

}  // namespace

void read_sp3(TextFile& file, const LeapTable& leaps, Sp3Tables& tables) {
  const FixedLine first = FixedLine::expect(file, "its header");
  const std::string_view version = first.columns(0, 2);
  if (version.size() != 2 || version < "#a" || version > "#d")
    throw first.error("this is no SP3 file, which starts with #a, #b, #c or #d");
  TimeScale scale(leaps);
  bool has_scale = false;
  std::optional<GpsTime> time;
  while (const std::optional<FixedLine> line = FixedLine::next(file)) {
    const std::string_view text = line->text();
    if (text.starts_with("%c") && !std::exchange(has_scale, true)) {
      scale.set(*line, line->columns(9, 3));
    } else if (text.starts_with('*')) {
      time = scale.gps_time(line->epoch(1, 30));
    } else if (text.starts_with('P')) {
      if (!time) throw line->error("a position comes before any epoch");
      if (const auto satellite = line->satellite(1)) add_position(*line, *satellite, *time, tables);
    } else if (std::string_view("#+%/EV").find(text[0]) == std::string_view::npos) {
      throw line->error(fmt::format(R"("{}" is no line of an SP3 file)", excerpt(text)));
    }
  }
  if (!time) throw file.error("the file has no epoch");
}

// Version 3.04 has longer names and lines, so all after them stands five columns later.
void read_rinex_clock(TextFile& file, const LeapTable& leaps, gnss::SatelliteTables<double>& clocks_s) {
  const auto is_labelled = [](const FixedLine& line, std::string_view label) {
    return line.columns(60, 25).starts_with(label);
  };
  FixedLine line = FixedLine::expect(file, "its header");
  const std::vector<double> version = line.numbers(0, 9);
  if (version.empty() || !is_labelled(line, "RINEX VERSION") || !line.columns(20, 2).starts_with('C'))
    throw line.error("this is no RINEX clock file, whose first line says CLOCK DATA or C");
  const size_t epoch_column = version[0] > 3.035 ? 12 : 7;
  TimeScale scale(leaps);
  for (; !is_labelled(line, "END OF HEADER"); line = FixedLine::expect(file, "its header")) {
    if (is_labelled(line, "TIME SYSTEM ID")) scale.set(line, line.columns(0, 10));
  }

  std::string_view epoch_text;
  GpsTime time;
  while (const std::optional<FixedLine> record = FixedLine::next(file)) {
    const auto satellite = record->text().starts_with("AS ") ? record->satellite(3) : std::nullopt;
    if (!satellite) continue;
    if (epoch_text.empty() || record->columns(epoch_column, 27) != epoch_text)
      time = scale.gps_time(record->epoch(epoch_column, 27));
    epoch_text = record->columns(epoch_column, 27);
    const std::string_view values = record->columns(epoch_column + 30, 30);
    const size_t exponent = values.find_first_of("EeDd");
    const std::vector<double> clock_s = record->numbers(epoch_column + 30, 23);
    // A line that is cut short has lost its exponent.
    if (clock_s.empty() || exponent == std::string_view::npos || values.size() < exponent + 4 ||
        std::abs(clock_s[0]) > kMostClockS)
      throw record->error(fmt::format(R"(the clock is "{}"; it must be under {} s, with an exponent)",
                                      excerpt(values), kMostClockS));
    clocks_s[*satellite].push_back({time, clock_s[0]});
  }
  if (epoch_text.empty()) throw file.error("the file has no satellite's clock");
}

}  // namespace navforge::io
