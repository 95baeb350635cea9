#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"

namespace navforge::io {

/// One line of fixed columns, counted from 0. Whatever is wrong with it is an InputError that names it.
class FixedLine {
 public:
  FixedLine(const TextFile& file, std::string_view text)
      : file_(&file), number_(file.line_number()), text_(text) {}

  /// The next line that is not blank.
  static std::optional<FixedLine> next(TextFile& file);
  /// The same, where the file must not end. `within` names the part that is being read.
  static FixedLine expect(TextFile& file, std::string_view within);

  std::string_view text() const { return text_; }
  /// Without surrounding blanks.
  std::string_view columns(size_t first, size_t width) const;
  /// A header line's label, in lower case.
  std::string label() const;

  /// A Fortran number, with D or E; none if the columns are blank.
  std::optional<double> optional_number(size_t first, size_t width, std::string_view name) const;
  double number(size_t first, size_t width, std::string_view name) const;
  /// The numbers that some columns start with, wherever they stand. Writers misplace those of the header.
  std::vector<double> numbers(size_t first, size_t width) const;
  /// A whole number from 0 to `most`.
  int whole(size_t first, size_t width, std::string_view name, int most) const;
  /// Year, month, day, hour, minute and second, on whichever scale the file has.
  GpsTime epoch(size_t first, size_t width = 19) const;

  /// The satellite in three columns. None for a system or number that has no signal here. A blank letter is
  /// GPS.
  std::optional<gnss::SatelliteId> satellite(size_t first) const;

  std::string source() const;
  InputError error(std::string_view message) const { return file_->error_at(number_, message); }

 private:
  const TextFile* file_;
  size_t number_;
  std::string_view text_;
};

}  // namespace navforge::io
