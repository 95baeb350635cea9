#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"

// An ephemeris as the rows of a RINEX navigation record. Each system knows its own rows, and engine/io their
// text.
namespace navforge::gnss {

/// Rows of four fields, of which the very first is the epoch. What is wrong is an InputError that names the
/// line.
class RinexRecord {
 public:
  virtual size_t row_count() const = 0;
  virtual void need_rows(size_t count) const = 0;
  virtual GpsTime epoch() const = 0;
  virtual std::optional<double> optional_number(size_t row, size_t field, std::string_view name) const = 0;
  virtual double number(size_t row, size_t field, std::string_view name) const = 0;
  virtual int whole(size_t row, size_t field, std::string_view name, int most) const = 0;

  /// Writers leave out terms that they do not know.
  double number_or_zero(size_t row, size_t field, std::string_view name) const {
    return optional_number(row, field, name).value_or(0);
  }
  /// The nearest whole number in a range, for a flag that is not worth an error.
  int bounded(size_t row, size_t field, std::string_view name, double least, double most) const {
    return static_cast<int>(std::clamp(number_or_zero(row, field, name), least, most));
  }

 protected:
  ~RinexRecord() = default;
};

/// The first row has no epoch. A field with no value is left blank.
using RinexRows = std::vector<std::vector<std::optional<double>>>;

struct NavigationRecord {
  Ephemeris ephemeris;
  std::string source;  // file and line
  /// RINEX 4's name for it. An older file's record has none, unless it is Galileo's.
  std::string message;

  /// Of CNAV, CNAV-2 or B-CNAV.
  bool is_modern() const { return message.starts_with("CN"); }
};

/// The Keplerian terms of the first six rows, and af2. With `has_toe` false, toe is toc.
void read_kepler_rows(const RinexRecord& record, Ephemeris& p, bool has_toe = true);
/// The first six rows, of which the last has only IDOT. `first` is the first field after the clock.
RinexRows kepler_rows(const Ephemeris& p, double first);
/// The week of toe on the system's scale, and a time on that scale in seconds from that week's start.
int toe_week(const Ephemeris& p);
double seconds_from_toe_week(const Ephemeris& p, GpsTime reading);

}  // namespace navforge::gnss
