#pragma once

#include "navforge/engine/sim/sensors/sensor.hpp"

namespace navforge::sim {

/// spoofers.csv: where and when each spoofer says that the vehicle is.
Sensor spoofer_truth(const Stage& stage, double rate_hz);
streams::RowLayout spoofer_columns();

}  // namespace navforge::sim
