#include "navforge/engine/io/rinex/rinex_nav_header.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::io::rinex_nav {
namespace {

constexpr int kLastWeek = 9999;

Header read_version_line(const FixedLine& line) {
  if (line.label() != kVersionLabel) {
    throw line.error(
        fmt::format(R"(this is not a RINEX file, which starts with a RINEX VERSION / TYPE line, )"
                    R"(nor a YUMA or SEM almanac; it starts with "{}")",
                    excerpt(line.text())));
  }
  const double version = parse_number(line.columns(0, 20)).value_or(0);
  if (version < 2 || version >= 5) {
    throw line.error(
        fmt::format(R"(the RINEX version is "{}"; it must be 2, 3 or 4)", excerpt(line.columns(0, 20))));
  }
  // RINEX 2 has a type for each system: N is GPS, G is GLONASS, H is SBAS, and so on.
  const std::string type = lower_case(line.columns(20, 1));
  constexpr std::string_view kTypes = "nghejlc";
  constexpr std::string_view kLetters = "GRSEJEC";
  const size_t row = type.empty() ? std::string_view::npos : kTypes.find(type);
  if (row == std::string_view::npos) {
    throw line.error(fmt::format(R"(this RINEX file holds "{}"; ephemerides are in a navigation file)",
                                 excerpt(line.columns(20, 20))));
  }
  Header header{.version = static_cast<int>(version)};
  // RINEX 2.12 may name another system, or a mix, beside the type N.
  const std::string_view named = line.columns(40, 1);
  const bool is_mixed = type == "n" && (header.version > 2 || named == "M" || named == "J");
  if (!is_mixed) header.only_system = kLetters[row];
  return header;
}

std::vector<double> header_numbers(const FixedLine& line, size_t first, size_t least_count) {
  std::vector<double> numbers = line.numbers(first, 60 - first);
  if (numbers.size() < least_count)
    throw line.error(fmt::format("{} has {} of its {} numbers", excerpt(line.columns(60, 20)), numbers.size(),
                                 least_count));
  return numbers;
}

int header_whole(const FixedLine& line, double value, std::string_view name, int most) {
  if (value < 0 || value > most)
    throw line.error(fmt::format("{} is {}; it must be from 0 to {}", name, value, most));
  return static_cast<int>(value);
}

std::array<double, 4> read_coefficients(const FixedLine& line, size_t first) {
  const std::vector<double> terms = header_numbers(line, first, 4);
  return {terms[0], terms[1], terms[2], terms[3]};
}

gnss::UtcOffset read_utc_offset(const FixedLine& line, size_t first) {
  std::vector<double> terms = header_numbers(line, first, 2);
  terms.resize(4);  // the time of week and the week may be blank
  return {terms[0], terms[1],
          GpsTime::from_week(header_whole(line, terms[3], "the week", kLastWeek),
                             header_whole(line, terms[2], "T", kSecondsPerWeek) * kNsPerSecond)};
}

void read_leap_seconds(const FixedLine& line, Header& header) {
  const std::vector<double> terms = line.numbers(0, 60);
  if (terms.empty() || line.columns(0, 60).find("BDS") != std::string_view::npos) return;
  header.leap_seconds_s = header_whole(line, terms[0], "the number of leap seconds", 127);
  if (terms.size() < 4) return;
  header.named_leap_second =
      gnss::LeapNotice{.future_s = header_whole(line, terms[1], "the future number of leap seconds", 127),
                       .week = header_whole(line, terms[2], "the leap second's week", kLastWeek),
                       .day = header_whole(line, terms[3], "the leap second's day", 7)}
          .event();
}

void read_header_terms(const FixedLine& line, const gnss::Systems& systems, Header& header) {
  const std::string label = line.label();
  const std::string kind = lower_case(line.columns(0, 4));
  // In a RINEX 2 file of Galileo these labels hold that system's own terms.
  if (header.only_system != 'E') {
    if (label == "ion alpha") header.alpha = read_coefficients(line, 0);
    if (label == "ion beta") header.beta = read_coefficients(line, 0);
  }
  if (label == "ionospheric corr" && kind == "gpsa") header.alpha = read_coefficients(line, 4);
  if (label == "ionospheric corr" && kind == "gpsb") header.beta = read_coefficients(line, 4);
  if (label == "delta-utc: a0,a1,t,w") header.utc_offset = read_utc_offset(line, 0);
  if (label == "time system corr" && kind == "gput") header.utc_offset = read_utc_offset(line, 4);
  if (const auto system = system_of_gps_offset(kind);
      label == "time system corr" && system && systems.contains(*system))
    header.system_ahead_s[*system] = header_numbers(line, 4, 1).front();
  if (label == "leap seconds") read_leap_seconds(line, header);
}

}  // namespace

Header Header::read(const FixedLine& first, const gnss::Systems& systems, TextFile& file) {
  Header header = read_version_line(first);
  constexpr int kMostFaults = 20;
  int fault_count = 0;
  while (const std::optional<FixedLine> line = FixedLine::next(file)) {
    if (line->label() == "end of header") return header;
    try {
      read_header_terms(*line, systems, header);
    } catch (const InputError& fault) {
      if (fault_count == kMostFaults) throw;
      ++fault_count;
      warn(fmt::format("{}; skipped that line", fault.what()));
    }
  }
  throw file.error("the file ends with no END OF HEADER in columns 61 to 80");
}

void Header::add_to(NavigationData& data, GpsTime first, GpsTime last, const std::string& file_name) const {
  const GpsTime middle = first + (last - first) / 2;
  if (alpha && beta) add_klobuchar(data, {middle, {*alpha, *beta}}, file_name);

  for (const auto& [system, ahead_s] : system_ahead_s)
    add_gps_offset(data, system, {middle, ahead_s}, file_name);

  if (utc_offset) {
    gnss::UtcOffset offset = *utc_offset;
    constexpr int64_t kRolloverNs = 256 * kNsPerWeek;
    offset.reference.ns += floor_div(middle - offset.reference + kRolloverNs / 2, kRolloverNs) * kRolloverNs;
    data.utc_offsets.push_back({middle, offset});
  }

  const int known_s = data.leaps.gps_minus_utc_s(first);
  if (!leap_seconds_s || *leap_seconds_s == known_s || *leap_seconds_s == data.leaps.gps_minus_utc_s(last))
    return;
  // A BeiDou file counts them from that system's own epoch.
  if (*leap_seconds_s + gnss::facts_of(gnss::System::kBeidou).time_lag_s == known_s) return;
  warn(
      fmt::format("{}: LEAP SECONDS is {}, but on {} it was {}, which is what will be broadcast; "
                  "sky.leap_second adds a new one",
                  file_name, *leap_seconds_s, to_string(first), known_s));
}

void Header::add_leap_second_to(NavigationData& data) const {
  const LeapSecond known = leap_seconds().back();
  if (!data.leaps.added() && named_leap_second && named_leap_second->effective > known.effective &&
      std::abs(named_leap_second->gps_minus_utc_s - known.gps_minus_utc_s) == 1)
    data.leaps = LeapTable(named_leap_second);
}

void add_klobuchar(NavigationData& data, const Dated<gnss::Klobuchar>& model, const std::string& source) {
  const auto& [alpha, beta] = model.value;
  for (size_t n = 0; n < alpha.size(); ++n) {
    if (gnss::lnav::kAlpha[n].holds(alpha[n]) && gnss::lnav::kBeta[n].holds(beta[n])) continue;
    warn(fmt::format("{}: skipped ionosphere terms that do not fit the navigation message", source));
    return;
  }
  if (model.value != gnss::Klobuchar{{}, {}}) data.klobuchar.push_back(model);
}

std::optional<gnss::System> system_of_gps_offset(std::string_view code) {
  if (code == "gagp" || code == "gpga") return gnss::System::kGalileo;  // the same A0G, renamed in RINEX 3.04
  if (code == "bdgp") return gnss::System::kBeidou;
  if (code == "glgp") return gnss::System::kGlonass;
  return std::nullopt;
}

void add_gps_offset(NavigationData& data, gnss::System system, const Dated<double>& ahead_s,
                    const std::string& source) {
  if (gnss::constants_of(system).gps_offset.value().holds(ahead_s.value)) {
    data.system_ahead_s[system].push_back(ahead_s);
  } else {
    warn(fmt::format("{}: skipped an offset of {} time that does not fit the navigation message", source,
                     gnss::facts_of(system).name));
  }
}

}  // namespace navforge::io::rinex_nav
