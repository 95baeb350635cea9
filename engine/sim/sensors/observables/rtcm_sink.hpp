#pragma once

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/sim/sensors/gnss_receiver.hpp"

namespace navforge::sim {

/// Writes a fixed receiver's Observations as MSM4 or MSM7. The station and the ephemerides come before the
/// first epoch, and then before the first of each 30 s frame, where alone an ephemeris can change.
std::unique_ptr<streams::RecordSink> make_rtcm_sink(OutputFile file, const GnssReceiver& receiver, int msm);

}  // namespace navforge::sim
