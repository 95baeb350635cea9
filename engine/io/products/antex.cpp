#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/io/products/precise_files.hpp"
#include "navforge/engine/io/rinex/fixed_line.hpp"

namespace navforge::io {
namespace {

// ANTEX names a band by RINEX's letter and digit, such as G01.
std::optional<double> band_carrier_hz(std::string_view name) {
  for (const gnss::Signal& signal : gnss::signal_table()) {
    if (name.size() == 3 && name[0] == static_cast<char>(signal.system) && name[2] == signal.rinex_code[0])
      return signal.centre_hz;
  }
  return std::nullopt;
}

void read_variations(const FixedLine& line, Eigen::Index row, Eigen::MatrixXd& variations_m) {
  for (Eigen::Index column = 0; column < variations_m.cols(); ++column)
    variations_m(row, column) = 1e-3 * line.number(8 + 8 * column, 8, "a phase variation");
}

// `band` has the grid. Its azimuths, if it has any, follow the row that is their mean.
gnss::PhaseCentre read_band(TextFile& file, gnss::PhaseCentre band) {
  constexpr double kMostM = 10;
  const FixedLine offset = FixedLine::expect(file, "an antenna");
  band.offset_m =
      1e-3 * Eigen::Vector3d(offset.number(0, 10, "the offset"), offset.number(10, 10, "the offset"),
                             offset.number(20, 10, "the offset"));
  if (band.variations_m.size() == 0) throw offset.error("a frequency comes before ZEN1 / ZEN2 / DZEN");
  read_variations(FixedLine::expect(file, "an antenna"), 0, band.variations_m);
  for (Eigen::Index row = 0; band.variations_m.rows() > 1 && row < band.variations_m.rows(); ++row)
    read_variations(FixedLine::expect(file, "an antenna"), row, band.variations_m);
  if (band.offset_m.norm() > kMostM || band.variations_m.cwiseAbs().maxCoeff() > kMostM)
    throw offset.error(fmt::format("an offset or a variation is over {} m", kMostM));
  return band;
}

Eigen::Index antex_count(const FixedLine& line, double span_deg, double step_deg) {
  if (step_deg < 0.1 || span_deg < 0 || span_deg > 360)
    throw line.error("the angles must rise, in steps of 0.1 degrees or more");
  return std::lround(span_deg / step_deg) + 1;
}

void read_antenna(TextFile& file, gnss::AntennaCalibration& antenna) {
  gnss::PhaseCentre grid;
  Eigen::Index azimuths = 1;
  for (FixedLine line = FixedLine::expect(file, "an antenna"); line.label() != "end of antenna";
       line = FixedLine::expect(file, "an antenna")) {
    const std::string label = line.label();
    if (label == "dazi") {
      const double step_deg = line.number(2, 6, "DAZI");
      azimuths = step_deg == 0 || antenna.satellite ? 1 : antex_count(line, 360, step_deg);
    } else if (label == "zen1 / zen2 / dzen") {
      grid.first_zenith_deg = line.number(2, 6, "ZEN1");
      grid.zenith_step_deg = line.number(14, 6, "DZEN");
      grid.variations_m.setZero(azimuths, antex_count(line, line.number(8, 6, "ZEN2") - grid.first_zenith_deg,
                                                      grid.zenith_step_deg));
    } else if (label == "valid from" || label == "valid until") {
      // GPS's first satellites are older than its epoch.
      const GpsTime time = line.number(0, 6, "the year") < 1980 ? GpsTime{} : line.epoch(0, 43);
      (label == "valid from" ? antenna.valid.first : antenna.valid.last) = time;
    } else if (const auto carrier_hz =
                   label == "start of frequency" ? band_carrier_hz(line.columns(3, 3)) : std::nullopt) {
      grid.carrier_hz = *carrier_hz;
      gnss::PhaseCentre& band = antenna.bands.emplace_back(read_band(file, grid));
      if (!antenna.satellite) band.offset_m.y() = -band.offset_m.y();  // from east to west
    }
  }
}

}  // namespace

std::string padded_antenna_type(std::string_view type) {
  type = trim(type);
  const size_t blank = type.rfind(' ');
  const bool has_radome = blank != std::string_view::npos && type.size() - blank == 5;
  return fmt::format("{:<16}{}", has_radome ? trim(type.substr(0, blank)) : type,
                     has_radome ? type.substr(blank + 1) : "NONE");
}

void read_antex(TextFile& file, const std::function<bool(const gnss::AntennaCalibration&)>& is_wanted,
                std::vector<gnss::AntennaCalibration>& antennas) {
  const FixedLine first = FixedLine::expect(file, "its header");
  if (!first.label().starts_with("antex version") || !first.columns(0, 8).starts_with("1."))
    throw first.error("this is no ANTEX file of version 1, whose first line says ANTEX VERSION");
  while (const std::optional<FixedLine> line = FixedLine::next(file)) {
    const std::string label = line->label();
    if (label == "pcv type / refant" && line->columns(0, 1) != "A")
      throw line->error("its calibrations are relative, and only absolute ones are read");
    if (label != "type / serial no") continue;
    gnss::AntennaCalibration antenna = {padded_antenna_type(line->columns(0, 20))};
    const std::string_view serial = line->columns(20, 20);
    if (serial.size() == 3) antenna.satellite = gnss::parse_satellite(serial);
    if (!is_wanted(antenna)) continue;
    read_antenna(file, antenna);
    if (!antenna.bands.empty()) antennas.push_back(std::move(antenna));
  }
}

}  // namespace navforge::io
