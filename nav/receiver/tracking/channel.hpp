#pragma once

#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/measurements.hpp"
#include "navforge/nav/receiver/tracking/beam.hpp"
#include "navforge/nav/receiver/tracking/loops.hpp"
#include "navforge/nav/receiver/tracking/symbol_sync.hpp"

namespace navforge::receiver {

/// The other antennas are compared with the first for this long either side of an epoch.
inline constexpr int64_t kArrayReachNs = 10'000'000;

/// A channel at an epoch.
struct Reading {
  Oscillator oscillator;
  double cn0_dbhz = 0;
  double code_sigma_s = 0;
  double doppler_sigma_hz = 0;
  /// For each other antenna, its prompt times the conjugate of the first one's.
  std::vector<std::complex<double>> array_products;
};

/// Tracks one signal: it asks for correlations, steers its loops by them, and feeds its decoder.
class Channel {
 public:
  /// The decoder outlives it, so that a loss of signal does not cost the subframes so far.
  Channel(const Handover& handover, Decoder& decoder, const LoopConfig& config);

  const Target& target() const { return *oscillator_.target; }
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

  /// Sets the carrier of a measurement that has its pseudorange. After each loss of lock, whole cycles are
  /// added to bring the two near.
  void measure_carrier(const Reading& reading, Measurement& measurement);

  /// No lock for a second, or no frame for long.
  bool lost() const;
  /// As they were when it was last locked.
  double last_doppler_hz() const { return last_doppler_hz_; }
  double last_cn0_dbhz() const { return last_cn0_dbhz_; }

 private:
  /// The Costas loop may lock half a cycle off, which only a frame's preamble shows.
  enum class Polarity { kUnknown, kUpright, kInverted };
  struct Planned {
    int64_t end;
    int other_antennas;
  };

  struct Symbol {
    float value;
    int64_t period;  // its last
  };

  bool ends_update(int64_t period) const;
  void plan(int64_t limit, int64_t epoch_ns);
  void absorb(int64_t epoch_ns);
  void add_period(const Beam::Taps& sums);
  void update_loops();
  void update_beam();

  Oscillator oscillator_;
  Loops loops_;
  std::shared_ptr<const kernels::Replica> replica_;
  std::shared_ptr<const kernels::Replica> data_replica_;  // where a pilot is tracked
  double data_sign_ = 1;
  Decoder* decoder_;
  std::vector<float> pattern_;
  SymbolSync sync_;
  std::optional<Beam> beam_;  // while a jammer is nulled

  int64_t period_;  // the next to be absorbed
  int64_t next_sample_;
  double position_carry_ = 0;
  std::vector<Planned> planned_;
  std::vector<kernels::Correlation> jobs_;
  std::vector<kernels::TapSums> sums_;

  std::optional<int64_t> pattern_start_;  // a period
  std::optional<int64_t> found_pattern_start_;
  double symbol_ = 0;
  std::vector<Symbol> symbols_;
  int64_t last_unlocked_period_ = INT64_MIN;
  std::optional<int64_t> period_zero_ns_;
  Polarity polarity_ = Polarity::kUnknown;
  std::optional<double> carrier_offset_cycles_;

  std::optional<Reading> reading_;
  std::vector<std::complex<double>> array_products_;
  int64_t last_lock_period_;
  int64_t last_frame_period_;
  double last_doppler_hz_;
  double last_cn0_dbhz_;
};

}  // namespace navforge::receiver
