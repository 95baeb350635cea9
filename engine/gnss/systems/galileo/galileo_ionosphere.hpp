#pragma once

#include "navforge/engine/gnss/orbits/field.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::gnss::galileo {

inline constexpr Field kAi0{11, 0x1p-2, Field::kUnsigned};  // OS SIS ICD, 5.1.6

/// NeQuick's ai0, as it is broadcast at `time`; ai1 and ai2 are zero. It is the level at which the model
/// leaves the receiver with the least error under the simulated ionosphere.
double ionisation_level_sfu(const Sky& sky, GpsTime time);

}  // namespace navforge::gnss::galileo
