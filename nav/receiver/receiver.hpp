#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/nav/receiver/decoding/broadcasts.hpp"
#include "navforge/nav/receiver/input.hpp"
#include "navforge/nav/receiver/measurements.hpp"
#include "navforge/nav/receiver/monitors/alert.hpp"
#include "navforge/nav/receiver/solution/fix.hpp"

namespace navforge::receiver {

/// A signal that was found, for the first time or again.
struct Acquisition {
  int64_t t_ns = 0;
  gnss::SatelliteId satellite;  // for GLONASS the slot is unknown, and 0
  const gnss::Signal* signal = nullptr;
  int frequency_channel = 0;
  double doppler_hz = 0;
  double code_phase_chips = 0;  // the part of the code that has gone by at `t_ns`
  double cn0_dbhz = 0;
};

/// Gets the results as they come, on the thread that runs the receiver.
class Listener {
 public:
  virtual ~Listener() = default;
  /// The inputs have been accepted, and their first samples read.
  virtual void started() {}
  virtual void acquired(const Acquisition& /*acquisition*/) {}
  virtual void alerted(const Alert& /*alert*/) {}
  /// At each epoch once the time is known, even with nothing in view.
  virtual void measured(const Epoch& /*epoch*/, const std::optional<Fix>& /*fix*/) {}
  /// A few times for each second of samples.
  virtual void reached(int64_t /*t_ns*/) {}
  /// An exception is ending the run, so there will be no summary. These were decoded until then.
  virtual void stopped(const Broadcasts& /*broadcasts*/) {}
};

struct Summary {
  Broadcasts broadcasts;
  double duration_s = 0;
  double nulled_s = 0;   // for which a jammer was nulled
  double coupled_s = 0;  // for which the fusion filter steered
  bool corrected_troposphere = true;
};

/// Runs until the inputs end. Inputs with the same tuning are an array, and fixes are of the first input's
/// antenna. Throws InputError for inputs that cannot hold their signals.
Summary run_receiver(std::vector<Input> inputs, const Config& config, Listener& listener);

}  // namespace navforge::receiver
