#pragma once

#include <map>

#include "navforge/engine/gnss/signals/observation.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"
#include "navforge/engine/io/table/time_order.hpp"

namespace navforge::io {

/// Reads a RINEX 3 or 4 observation file an epoch at a time. Bad epochs are left out and counted.
class RinexObsReader {
 public:
  /// With no `wanted` signals, it reads one of each system. Throws InputError if it finds none.
  explicit RinexObsReader(const std::filesystem::path& path,
                          std::span<const gnss::Signal* const> wanted = {});

  gnss::Systems systems() const;
  /// Fills `observations`, in which a missing value is zero, and returns their time. None at the end.
  std::optional<GpsTime> next(std::vector<gnss::Observation>& observations);

 private:
  using Epoch = std::pair<GpsTime, std::vector<gnss::Observation>>;

  struct TypeColumns {
    const gnss::Signal* signal;
    size_t code;
    size_t carrier;  // these are past the end where the type is missing
    size_t doppler;
    size_t strength;
  };

  std::map<char, std::vector<std::string>> read_header();
  void add_columns(const gnss::Signal& signal, size_t code_length, const std::vector<std::string>& types);
  bool cut_within_a_value(const std::vector<FixedLine>& lines) const;
  bool read_epoch();
  void read_satellite(const FixedLine& line, std::vector<gnss::Observation>& observations) const;

  TextFile file_;
  std::multimap<char, TypeColumns> columns_;  // by the system's letter
  std::optional<FixedLine> head_;             // of the next epoch
  RecordTally tally_{file_.name()};
  TimeOrder<Epoch> order_{tally_, 1};
};

}  // namespace navforge::io
