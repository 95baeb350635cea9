#include "navforge/engine/io/rinex/rinex_nav.hpp"

#include <algorithm>
#include <span>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/sky/screening.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"
#include "navforge/engine/io/rinex/rinex_nav_header.hpp"

namespace navforge::io {
namespace rinex_nav {
namespace {

// The width of "G01 ". Without the letter, as in RINEX 2, it is one less.
constexpr size_t kLetteredIndent = 4;

// The lines of one record, in fields of 19 columns.
class Record final : public gnss::RinexRecord {
 public:
  explicit Record(std::span<const FixedLine> lines, size_t indent = kLetteredIndent)
      : lines_(lines), indent_(indent) {}

  size_t row_count() const override { return lines_.size(); }
  void need_rows(size_t count) const override {
    if (lines_.size() >= count) return;
    throw lines_.front().error(
        fmt::format("the record that starts here has {} of its {} lines", lines_.size(), count));
  }
  GpsTime epoch() const override { return lines_.front().epoch(indent_); }
  std::optional<double> optional_number(size_t row, size_t field, std::string_view name) const override {
    return lines_[row].optional_number(column(field), kWidth, name);
  }
  double number(size_t row, size_t field, std::string_view name) const override {
    return lines_[row].number(column(field), kWidth, name);
  }
  int whole(size_t row, size_t field, std::string_view name, int most) const override {
    return lines_[row].whole(column(field), kWidth, name, most);
  }

 private:
  static constexpr size_t kWidth = 19;
  size_t column(size_t field) const { return indent_ + kWidth * field; }

  std::span<const FixedLine> lines_;
  size_t indent_;
};

gnss::NavigationRecord read_ephemeris(gnss::System system, std::string_view message,
                                      std::span<const FixedLine> lines, size_t indent,
                                      const LeapTable& leaps) {
  const FixedLine& first = lines.front();
  gnss::NavigationRecord result = {
      gnss::Ephemeris::blank({system, first.whole(indent - 3, 2, "the PRN", 99)}), first.source(),
      std::string(message)};
  gnss::Ephemeris& p = result.ephemeris;
  const Record record(lines, indent);
  p.toc = gnss::time_of_reading(system, record.epoch(), leaps);
  p.af0_s = record.number(0, 1, "af0");
  p.af1_sps = record.number(0, 2, "af1");
  gnss::model_of(system).read_rows(record, result);
  return result;
}

// By RINEX 4's name for it.
bool is_simulated(gnss::System system, std::string_view message) {
  const auto has_message = [&](const gnss::Signal& signal) {
    return signal.system == system && signal.rinex_message == message;
  };
  if (message.starts_with("CN")) return std::ranges::any_of(gnss::signal_table(), has_message);
  return message == gnss::constants_of(system).legacy_message || message == "FNAV" || message == "D2";
}

constexpr std::string_view kSystemLetters = "GRECJIS";

bool starts_header(const FixedLine& line) {
  return line.text().size() > 60 && line.text()[60] == 'R' && line.label() == kVersionLabel;
}

// What follows one header.
class Body {
 public:
  Body(const Header& header, const gnss::Systems& systems, NavigationData& data)
      : header_(&header), systems_(&systems), data_(&data), earlier_count_(data.records.size()) {}

  /// Returns the first line of the next header, where files were joined end to end.
  std::optional<FixedLine> read(TextFile& file) {
    constexpr size_t kMostRecordLines = 16;
    std::vector<FixedLine> lines;
    std::optional<FixedLine> line = FixedLine::next(file);
    for (; line && !starts_header(*line); line = FixedLine::next(file)) {
      if (line->columns(60, 7) == "COMMENT") continue;
      if (starts_record(*line)) {
        read_or_skip(lines);
        lines.clear();
      }
      if (lines.size() < kMostRecordLines) lines.push_back(*line);
    }
    read_or_skip(lines);
    if (skipped_count_ > read_count()) throw InputError("{}", first_fault_);
    if (skipped_count_ > 0)
      warn(fmt::format("{}; malformed records skipped: {}", first_fault_, skipped_count_));
    return line;
  }

 private:
  size_t read_count() const { return data_->records.size() - earlier_count_; }

  bool starts_record(const FixedLine& line) const {
    return header_->version == 4 ? line.text()[0] == '>' : !line.columns(0, 3).empty();
  }

  void read_or_skip(std::span<const FixedLine> lines) {
    constexpr size_t kHopelessCount = 1000;
    const std::optional<char> only = header_->only_system;
    if (lines.empty() || (only && !systems_->contains(static_cast<gnss::System>(*only)))) return;
    try {
      read_record(lines);
    } catch (const InputError& fault) {
      if (skipped_count_ == 0) first_fault_ = fault.what();
      ++skipped_count_;
      if (skipped_count_ > kHopelessCount + read_count()) throw InputError("{}", first_fault_);
    }
  }

  void read_record(std::span<const FixedLine> lines) {
    const FixedLine& first = lines.front();
    const char letter = first.text()[0];
    const int version = header_->version;
    if (version == 4 && letter == '>') {
      read_announced(first, lines.subspan(1));
    } else if (version < 4 && kSystemLetters.find(letter) != std::string_view::npos) {
      add_ephemeris(letter, lines, kLetteredIndent);  // RINEX 2.12 has letters too, for QZSS
    } else if (version == 2) {
      add_ephemeris(header_->only_system.value_or('G'), lines, kLetteredIndent - 1);
    } else {
      throw first.error(
          fmt::format(R"("{}" is not the start of a RINEX {} record)", excerpt(first.text()), version));
    }
  }

  void add_ephemeris(char letter, std::span<const FixedLine> lines, size_t indent,
                     std::string_view message = {}) {
    const auto system = static_cast<gnss::System>(letter);
    if (systems_->contains(system))
      data_->records.push_back(read_ephemeris(system, message, lines, indent, data_->leaps));
  }

  // RINEX 4 announces each record with a line such as "> EPH G01 LNAV".
  void read_announced(const FixedLine& announcement, std::span<const FixedLine> lines) {
    const std::string_view type = announcement.columns(2, 3);
    const std::string_view sender = announcement.columns(6, 1);
    const std::string_view message = announcement.columns(10, 4);
    const bool in_use = !sender.empty() && systems_->contains(static_cast<gnss::System>(sender[0]));
    const bool gps_lnav = sender == "G" && message == "LNAV";
    const bool ephemeris =
        type == "EPH" && in_use && is_simulated(static_cast<gnss::System>(sender[0]), message);
    const bool offset = type == "STO" && (gps_lnav || (in_use && sender != "G"));
    if (!ephemeris && !offset && (type != "ION" || !gps_lnav)) return;

    if (lines.empty()) throw announcement.error("the record that this line announces is missing");
    if (ephemeris) {
      add_ephemeris(sender[0], lines, kLetteredIndent, message);
    } else if (offset) {
      read_time_offset(lines);
    } else {
      const Record record(lines);
      record.need_rows(3);
      const auto term = [&](size_t n) { return record.number(n / 4, n % 4, "an ionosphere term"); };
      const gnss::Klobuchar model{{term(1), term(2), term(3), term(4)}, {term(5), term(6), term(7), term(8)}};
      add_klobuchar(*data_, {record.epoch(), model}, lines.front().source());
    }
  }

  void read_time_offset(std::span<const FixedLine> lines) {
    const FixedLine& first = lines.front();
    const std::string kind = lower_case(first.columns(24, 4));
    const std::optional<gnss::System> system = system_of_gps_offset(kind);
    if (kind != "gput" && !system) return;
    const Record record(lines);
    record.need_rows(2);
    const gnss::UtcOffset offset{record.number(1, 1, "A0"), record.number(1, 2, "A1"), record.epoch()};
    // The terms refer to a time up to a few days after they are sent, or a little before.
    const double sent_s = std::fmod(record.number(1, 0, "the transmission time"), kSecondsPerWeek);
    const int64_t late_ns = system ? kNsPerWeek / 2 : 0;
    const int64_t lead_ns =
        floor_mod(offset.reference.ns_of_week() - ns_from_seconds(sent_s) + late_ns, kNsPerWeek) - late_ns;
    if (system) {
      add_gps_offset(*data_, *system, {offset.reference - lead_ns, offset.a0_s}, first.source());
    } else {
      data_->utc_offsets.push_back({offset.reference - lead_ns, offset});
    }
  }

  const Header* header_;
  const gnss::Systems* systems_;
  NavigationData* data_;
  size_t earlier_count_;
  size_t skipped_count_ = 0;
  std::string first_fault_;
};

}  // namespace
}  // namespace rinex_nav

void read_rinex_nav(TextFile& file, const gnss::Systems& systems, NavigationData& data) {
  std::optional<FixedLine> first = FixedLine::next(file);
  if (!first) throw InputError("{} is empty; it must be a RINEX navigation file or an almanac", file.name());
  while (first) {
    const rinex_nav::Header header = rinex_nav::Header::read(*first, systems, file);
    const size_t earlier_count = data.records.size();
    header.add_leap_second_to(data);
    first = rinex_nav::Body(header, systems, data).read(file);
    const auto added = std::span(data.records).subspan(earlier_count);
    if (added.empty()) continue;
    const auto toc = [](const gnss::NavigationRecord& record) { return record.ephemeris.toc; };
    const auto [oldest, newest] = std::ranges::minmax_element(added, {}, toc);
    header.add_to(data, toc(*oldest), toc(*newest), file.name());
  }
}

}  // namespace navforge::io
