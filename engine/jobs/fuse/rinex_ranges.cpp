// RINEX 3 and 4 observation files (RINEX 3.04, tables A2 and A3).
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/io/table/text_table.hpp"
#include "navforge/engine/io/table/time_order.hpp"
#include "navforge/engine/jobs/fuse/ranges.hpp"

namespace navforge::fuse {
namespace {

using io::FixedLine;

class RinexEpochs {
 public:
  explicit RinexEpochs(const std::filesystem::path& path) : file_(path, io::kLogLimitMib) {
    for (const auto& [letter, types] : read_header()) {
      // Signals share bands, so any other attribute is taken only if no signal has its own.
      for (const size_t code_length : {2, 1}) {
        for (const gnss::Signal& signal : gnss::signal_table()) {
          if (static_cast<char>(signal.system) == letter) add_columns(signal, code_length, types);
        }
      }
    }
    if (columns_.empty()) throw InputError("{} lists no pseudorange of a known signal", file_.name());
  }

  gnss::Systems systems() const {
    gnss::Systems found;
    for (const auto& [letter, columns] : columns_) found.insert(columns.signal->system);
    return found;
  }

  /// Fills `observations`, and returns their time. None at the end.
  std::optional<GpsTime> next(std::vector<gnss::Observation>& observations) {
    std::optional<Epoch> epoch = order_.next([&] { return read_epoch(); });
    if (!epoch) {
      tally_.finish(0);
      return std::nullopt;
    }
    observations = std::move(epoch->second);
    return epoch->first;
  }

 private:
  using Epoch = std::pair<GpsTime, std::vector<gnss::Observation>>;

  struct TypeColumns {
    const gnss::Signal* signal;
    size_t code;  // past the end where the type is missing
    size_t doppler;
    size_t strength;
  };

  std::map<char, std::vector<std::string>> read_header() {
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

  // Any tracking mode on the signal's band will do. The first signal of a system stays.
  void add_columns(const gnss::Signal& signal, size_t code_length, const std::vector<std::string>& types) {
    const std::string start = 'C' + std::string(signal.rinex_code.substr(0, code_length));
    const auto code =
        std::ranges::find_if(types, [&](const std::string& type) { return type.starts_with(start); });
    if (code == types.end()) return;
    const auto column = [&](char kind) -> size_t {
      return std::ranges::find(types, kind + code->substr(1)) - types.begin();
    };
    columns_.emplace(static_cast<char>(signal.system),
                     TypeColumns{&signal, column('C'), column('D'), column('S')});
  }

  // A satellite's line ends after a value, or after one of the two flags that follow each.
  bool cut_within_a_value(const std::vector<FixedLine>& lines) const {
    constexpr size_t kValueWidth = 14;
    if (lines.empty() || file_.text().ends_with('\n')) return false;
    const size_t into_field = (lines.back().text().size() + 13) % 16;
    return into_field > 0 && into_field < kValueWidth;
  }

  // An epoch is all the lines up to the next that starts with >, so that a bad one costs no other.
  bool read_epoch() {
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

  void read_satellite(const FixedLine& line, std::vector<gnss::Observation>& observations) const {
    constexpr double kUsualCn0Dbhz = 42;
    const auto found = columns_.find(line.text()[0]);
    if (found == columns_.end()) return;
    const TypeColumns& columns = found->second;
    const auto value = [&](size_t column, std::string_view name) {
      return line.optional_number(3 + 16 * column, 14, name).value_or(0);
    };
    const double pseudorange_m = value(columns.code, "the pseudorange");
    const double cn0_dbhz = value(columns.strength, "the signal strength");
    observations.push_back(
        {.satellite = {columns.signal->system, line.whole(1, 2, "the satellite's number", 99)},
         .signal = columns.signal,
         .tracked = pseudorange_m > 0 && pseudorange_m < 1e9,
         .pseudorange_m = pseudorange_m,
         .doppler_hz = value(columns.doppler, "the Doppler"),
         .cn0_dbhz = cn0_dbhz > 0 ? cn0_dbhz : kUsualCn0Dbhz});
  }

  TextFile file_;
  std::map<char, TypeColumns> columns_;
  std::optional<FixedLine> head_;  // of the next epoch
  io::RecordTally tally_{file_.name()};
  io::TimeOrder<Epoch> order_{tally_, 1};
};

}  // namespace

streams::Reader<fusion::RangeEpoch> ranges_from_rinex(const std::filesystem::path& path,
                                                      std::span<const std::string> nav_files,
                                                      Settings& settings,
                                                      const measurements::LogContext& context) {
  const auto epochs = std::make_shared<RinexEpochs>(path);
  io::NavigationData data = {.leaps = context.leaps};
  for (const std::string& name : nav_files) {
    TextFile file(name);
    io::read_rinex_nav(file, epochs->systems(), data);
  }
  const std::vector<gnss::Ephemeris> ephemerides =
      gnss::screen_records(std::move(data.records), data.leaps).ephemerides;
  if (ephemerides.empty())
    throw InputError("--nav must name a navigation file with ephemerides for the systems in {}",
                     path.string());
  fusion::GnssModel& model = settings.filter.gnss;
  if (model.ionosphere && !data.klobuchar.empty()) model.ionosphere = data.klobuchar.front().value;

  std::vector<gnss::Observation> observations;
  std::optional<GpsTime> time = epochs->next(observations);
  if (time) model.start = *time - context.onto_imu_scale({time->ns, WrittenTime::Scale::kGps})(time->ns);
  const RangeMaker maker = {std::make_shared<gnss::RecordedConstellation>(ephemerides, data.leaps),
                            model.start, settings.gnss};
  return streams::Reader<fusion::RangeEpoch>(
      [epochs, maker, observations, time]() mutable -> std::optional<fusion::RangeEpoch> {
        if (!time) return std::nullopt;
        fusion::RangeEpoch epoch = maker.epoch_of(*time - maker.start, observations);
        time = epochs->next(observations);
        return epoch;
      });
}

}  // namespace navforge::fuse
