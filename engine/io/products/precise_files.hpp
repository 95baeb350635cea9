#pragma once

#include "navforge/engine/core/base/text_file.hpp"
#include "navforge/engine/gnss/truth/antenna_calibration.hpp"
#include "navforge/engine/gnss/truth/true_atmosphere.hpp"

// Readers of the IGS's products. Each adds a file to what has been read, with its times on the GPS scale, and
// passes over satellites that have no signal here. Whatever is wrong is an InputError that names its line.
namespace navforge::io {

struct Sp3Tables {
  gnss::SatelliteTables<Eigen::Vector3d> ecef_m;
  gnss::SatelliteTables<double> clock_s;
};

/// Versions a to d. What the file marks as missing is left out.
void read_sp3(TextFile& file, const LeapTable& leaps, Sp3Tables& tables);

/// The satellites' clocks of a RINEX clock file, version 2 or 3.
void read_rinex_clock(TextFile& file, const LeapTable& leaps, gnss::SatelliteTables<double>& clocks_s);

/// Maps of one shell. A missing value becomes the mean of its map.
void read_ionex(TextFile& file, const LeapTable& leaps, std::vector<gnss::Tabulated<gnss::TecMap>>& maps);

/// Version 1, with absolute calibrations. An antenna is left out unless `is_wanted` takes its type and
/// satellite.
void read_antex(TextFile& file, const std::function<bool(const gnss::AntennaCalibration&)>& is_wanted,
                std::vector<gnss::AntennaCalibration>& antennas);

/// An antenna's type as ANTEX and RINEX write it: the model in 16 columns, and then the radome, or NONE.
std::string padded_antenna_type(std::string_view type);

}  // namespace navforge::io
