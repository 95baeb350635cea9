#pragma once

#include <memory>
#include <string>

#include "navforge/engine/core/geodesy/frames.hpp"

namespace navforge::gnss {
struct AntennaCalibration;
}  // namespace navforge::gnss

namespace navforge::sim {

class Trajectory;
struct AntennaPattern;

struct Antenna {
  std::string name;
  Mount mount;
  std::shared_ptr<const AntennaPattern> pattern;  // null: the one that the sky's C/N0 assumes
  std::string antex_type;
  bool is_base = false;          // and so is not on the vehicle
  double lhcp_rejection_db = 3;  // at the boresight

  // These two are set once the scenario's files have been read.
  std::shared_ptr<const gnss::AntennaCalibration> calibration;
  std::shared_ptr<const Trajectory> station;  // on which a base stands
};

}  // namespace navforge::sim
