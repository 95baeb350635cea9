// RINEX 3.04, tables A2 and A3.
#include "navforge/engine/io/rinex/rinex_obs.hpp"

#include <utility>

#include "navforge/engine/io/table/text_table.hpp"

namespace navforge::io {

RinexObsReader::RinexObsReader(const std::filesystem::path& path, std::span<const gnss::Signal* const> wanted)
    : file_(path, kLogLimitMib) {
  for (const auto& [letter, types] : read_header()) {
    // Signals share bands, so any other attribute is taken only once each signal has had its own.
    for (const size_t code_length : {2, 1}) {
      for (const gnss::Signal& signal : gnss::signal_table()) {
        const bool is_wanted =
            wanted.empty() ? !columns_.contains(letter) : std::ranges::count(wanted, &signal) > 0;
        if (is_wanted && static_cast<char>(signal.system) == letter) add_columns(signal, code_length, types);
      }
    }
  }
  if (columns_.empty())
    throw InputError("{} lists no pseudorange of {}", file_.name(),
                     wanted.empty() ? "a known signal" : "the run's signals");
}

gnss::Systems RinexObsReader::systems() const {
  gnss::Systems found;
  for (const auto& [letter, columns] : columns_) found.insert(columns.signal->system);
  return found;
}

std::optional<GpsTime> RinexObsReader::next(std::vector<gnss::Observation>& observations) {
  std::optional<Epoch> epoch = order_.next([&] { return read_epoch(); });
  if (!epoch) {
    tally_.finish(0);
    return std::nullopt;
  }
  observations = std::move(epoch->second);
  return epoch->first;
}

std::map<char, std::vector<std::string>> RinexObsReader::read_header() {
  std::optional<FixedLine> line = FixedLine::next(file_);
  if (!line || line->label() != "rinex version / type" || line->columns(20, 1) != "O")
    throw InputError("{} is not a RINEX observation file; a Hatanaka file must go through crx2rnx",
                     file_.name());
  if (line->columns(0, 9).starts_with('2')) throw line->error("RINEX 2 is not read; convert it to RINEX 3");
  std::map<char, std::vector<std::string>> types;
  char letter = ' ';
  while ((line = FixedLine::next(file_)) && line->label() != "end of header") {
    const std::string_view scale = line->columns(48, 3);
    if (line->label() == "time of first obs" && !scale.empty() && scale != "GPS" && scale != "GAL" &&
        scale != "QZS")
      throw line->error("the epochs must be in GPS time");
    if (line->label() != "sys / # / obs types") continue;
    if (line->text()[0] != ' ') letter = line->text()[0];
    for (size_t column = 7; column < 58 && !line->columns(column, 3).empty(); column += 4)
      types[letter].emplace_back(line->columns(column, 3));
  }
  return types;
}

// A type that is another signal's very own is never taken, and none is taken twice.
void RinexObsReader::add_columns(const gnss::Signal& signal, size_t code_length,
                                 const std::vector<std::string>& types) {
  const auto letter = static_cast<char>(signal.system);
  const std::string start = 'C' + std::string(signal.rinex_code.substr(0, code_length));
  for (size_t code = 0; code < types.size(); ++code) {
    const std::string ending = types[code].substr(1);
    const auto takes_it = [&](const auto& entry) {
      return entry.first == letter && (entry.second.signal == &signal || entry.second.code == code);
    };
    const auto owns_it = [&](const gnss::Signal& other) {
      return &other != &signal && other.system == signal.system && other.rinex_code == ending;
    };
    if (!types[code].starts_with(start) || std::ranges::any_of(columns_, takes_it) ||
        std::ranges::any_of(gnss::signal_table(), owns_it))
      continue;
    const auto column = [&](char kind) -> size_t {
      return std::ranges::find(types, kind + ending) - types.begin();
    };
    columns_.emplace(letter, TypeColumns{&signal, code, column('L'), column('D'), column('S')});
  }
}

// A satellite's line ends after a value, or after one of the two flags that follow each.
bool RinexObsReader::cut_within_a_value(const std::vector<FixedLine>& lines) const {
  constexpr size_t kValueWidth = 14;
  if (lines.empty() || file_.text().ends_with('\n')) return false;
  const size_t into_field = (lines.back().text().size() + 13) % 16;
  return into_field > 0 && into_field < kValueWidth;
}

// An epoch is all the lines up to the next that starts with >, so that a bad one costs no other.
bool RinexObsReader::read_epoch() {
  constexpr int kMostSatellites = 999;
  if (!head_) head_ = FixedLine::next(file_);
  if (!head_) return false;
  const FixedLine head = *head_;
  const size_t line_number = file_.line_number();
  std::vector<FixedLine> lines;
  while ((head_ = FixedLine::next(file_)) && !head_->text().starts_with('>')) {
    if (lines.size() <= kMostSatellites) lines.push_back(*head_);
  }
  tally_.attempt(line_number, [&] {
    if (!head.text().starts_with('>')) throw InputError("an epoch must start with >");
    if (head.whole(31, 1, "the epoch's flag", 6) > 1) return;  // an event
    const int count = head.whole(32, 3, "the number of satellites", kMostSatellites);
    if (std::cmp_not_equal(count, lines.size()) || (!head_ && cut_within_a_value(lines)))
      throw InputError("the epoch is cut short, or has other than its {} satellites", count);
    // FixedLine::epoch stops at the whole seconds.
    Epoch epoch(head.epoch(2) + ns_from_seconds(head.number(21, 8, "the seconds' fraction")), {});
    for (const FixedLine& line : lines) read_satellite(line, epoch.second);
    tally_.use();
    order_.push(epoch.first.ns, line_number, epoch);
  });
  return true;
}

void RinexObsReader::read_satellite(const FixedLine& line,
                                    std::vector<gnss::Observation>& observations) const {
  const auto value = [&](size_t column, std::string_view name) {
    return line.optional_number(3 + 16 * column, 14, name).value_or(0);
  };
  const auto [first, last] = columns_.equal_range(line.text()[0]);
  for (const auto& [letter, columns] : std::ranges::subrange(first, last)) {
    const double pseudorange_m = value(columns.code, "the pseudorange");
    const auto lock_bits =
        static_cast<int>(line.optional_number(17 + 16 * columns.carrier, 1, "the loss of lock").value_or(0));
    observations.push_back(
        {.satellite = {columns.signal->system, line.whole(1, 2, "the satellite's number", 99)},
         .signal = columns.signal,
         .tracked = pseudorange_m > 0 && pseudorange_m < 1e9,
         .lost_lock = (lock_bits & 1) != 0,
         .half_cycle_unknown = (lock_bits & 2) != 0,
         .pseudorange_m = pseudorange_m,
         .carrier_cycles = value(columns.carrier, "the carrier"),
         .doppler_hz = value(columns.doppler, "the Doppler"),
         .cn0_dbhz = value(columns.strength, "the signal strength")});
  }
}

}  // namespace navforge::io
