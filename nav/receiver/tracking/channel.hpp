#pragma once

#include <variant>

#include "navforge/nav/receiver/measurements.hpp"
#include "navforge/nav/receiver/tracking/beam.hpp"
#include "navforge/nav/receiver/tracking/discriminators.hpp"
#include "navforge/nav/receiver/tracking/overlay_sync.hpp"
#include "navforge/nav/receiver/tracking/symbol_sync.hpp"
#include "navforge/nav/receiver/tracking/symbols.hpp"

namespace navforge::receiver {

/// The other antennas are compared with the first for this long either side of an epoch.
inline constexpr int64_t kArrayReachNs = 10'000'000;

/// A channel at an epoch.
struct Reading {
  Oscillator oscillator;
  double cn0_dbhz = 0;
  double code_sigma_s = 0;
  double doppler_sigma_hz = 0;
  double distortion_s = 0;
  double peak_width = 0;
  bool guided = false;  // by the navigation filter, so that it has no carrier phase
  /// For each other antenna, its prompt times the conjugate of the first one's.
  std::vector<std::complex<double>> array_products;
};

/// What the navigation filter expects of a signal.
struct Guidance {
  int64_t sampled_ns;
  GpsTime clock_time;  // at that sample
  double pseudorange_m;
  double rate_mps;
};

/// Tracks one signal: it asks for correlations, steers its loops by them, and feeds its decoder.
class Channel {
 public:
  /// The decoder outlives it, so that a loss of signal does not cost the subframes so far.
  Channel(const Handover& handover, Decoder& decoder, const LoopConfig& config);

  const Target& target() const { return *oscillator_.target; }
  /// A GLONASS slot is 0 until it has been decoded or set.
  gnss::SatelliteId satellite() const { return satellite_; }
  void set_satellite(gnss::SatelliteId satellite) { satellite_ = satellite; }
  int64_t next_sample() const { return next_sample_; }

  /// Follows the periods that end by `limit`. It touches nothing that other channels do.
  void track(int64_t limit, int64_t epoch_ns, kernels::Correlator& correlator);
  /// Passes the symbols that tracking has found to the decoder.
  void decode(Broadcasts& broadcasts);

  /// Once the epoch is kArrayReachNs past. None if the channel was not locked at it.
  std::optional<Reading> take_reading();

  /// A period's time of transmission, by the satellite's clock, on the GPS scale. None before a frame.
  std::optional<int64_t> ns_of_week(int64_t period) const;
  /// Sets that time, which also gives the symbols' edges.
  void set_time(int64_t period, int64_t ns_of_week);

  /// A period that starts on a whole second, from a message that does not tell which.
  std::optional<int64_t> period_on_a_second() const { return period_on_a_second_; }
  /// Of a channel that has its time. `oscillator` stands at `clock_time`.
  double pseudorange_m(const Oscillator& oscillator, GpsTime clock_time) const;

  /// Where another signal of the satellite should be at one of its band's samples. None unless this one is
  /// heard.
  std::optional<Detection> predict(const Target& other, int64_t sample) const;

  /// At each epoch of vector tracking. A signal that is too weak for the loops follows it until the next.
  void guide(const std::optional<Guidance>& guidance);

  /// Sets the carrier of a measurement that has its pseudorange. After each loss of lock, whole cycles are
  /// added to bring the two near.
  void measure_carrier(const Reading& reading, Measurement& measurement);
  /// For when the receiver's clock has been set.
  void restart_carrier() { carrier_offset_cycles_.reset(); }

  /// No lock for a second, no frame for long, or guided for long with nothing heard.
  bool lost() const;
  /// As they were when it was last locked.
  double last_doppler_hz() const { return last_doppler_hz_; }
  double last_cn0_dbhz() const { return last_cn0_dbhz_; }

 private:
  /// The Costas loop may lock half a cycle off, which only a preamble or a pilot's secondary code shows.
  enum class Polarity { kUnknown, kUpright, kInverted };
  struct Planned {
    int64_t end;
    int other_antennas;
  };

  bool ends_update(int64_t period) const;
  double since_s(int64_t period) const { return static_cast<double>(period_ - period) * target().period_s(); }
  void take_long_pilot();
  void set_polarity(Polarity polarity);
  void plan(int64_t limit, int64_t epoch_ns);
  void absorb(int64_t epoch_ns);
  void add_period(const Beam::Taps& sums);
  void update_loops();
  void update_beam();

  Oscillator oscillator_;
  Loops loops_;
  std::shared_ptr<const kernels::Replica> replica_;
  std::shared_ptr<const kernels::Replica> data_replica_;  // where a pilot is tracked
  std::complex<double> data_turn_ = 1;                    // brings the data into phase with the pilot
  std::shared_ptr<kernels::Replica> long_replica_;  // of L2C's pilot, which is made anew for each period
  std::vector<float> long_code_;
  Decoder* decoder_;
  gnss::SatelliteId satellite_;
  std::vector<float> pattern_;
  std::variant<SymbolSync, OverlaySync> sync_;
  Symbols symbols_;
  std::optional<Discriminators> discriminators_;  // while it is guided
  std::optional<Beam> beam_;                      // while a jammer is nulled

  int64_t period_;  // the next to be absorbed
  int64_t next_sample_;
  double position_carry_ = 0;
  std::vector<Planned> planned_;
  std::vector<kernels::Correlation> jobs_;
  std::vector<kernels::TapSums> sums_;

  std::optional<int64_t> pattern_start_;  // a period
  std::optional<int64_t> found_pattern_start_;
  int64_t last_unlocked_period_ = INT64_MIN;
  std::optional<int64_t> period_zero_ns_;
  std::optional<int64_t> period_on_a_second_;
  Polarity polarity_ = Polarity::kUnknown;
  std::optional<double> carrier_offset_cycles_;

  std::optional<Reading> reading_;
  std::vector<std::complex<double>> array_products_;
  int64_t last_lock_period_;
  int64_t last_frame_period_;
  int64_t released_period_ = INT32_MIN;  // by the navigation filter
  double last_doppler_hz_;
  double last_cn0_dbhz_;
};

}  // namespace navforge::receiver
