#pragma once

#include <cstdint>

namespace navforge {

/// Sample n is taken n / rate seconds after the scenario's start. The rate is a whole number of microhertz,
/// or else the one sample in a whole number of seconds that rounds to it. The arithmetic is exact, so nothing
/// drifts however long the run.
class SampleClock {
 public:
  explicit SampleClock(double rate_hz);

  double rate_hz() const { return static_cast<double>(samples_) / static_cast<double>(span_s_); }

  struct Instant {
    int64_t t_ns;        // rounded down
    double fraction_ns;  // the rest, in [0, 1)
  };
  Instant instant(int64_t index) const;
  int64_t time_ns(int64_t index) const { return instant(index).t_ns; }

  /// How long after `t_ns` a sample is taken.
  double seconds_after(int64_t t_ns, int64_t index) const {
    const Instant at = instant(index);
    return (static_cast<double>(at.t_ns - t_ns) + at.fraction_ns) * 1e-9;
  }

  /// The first sample at or after `t_ns` (not negative), which is also the number of samples before it.
  int64_t first_index_from(int64_t t_ns) const;

  /// The phase at a sample, in (-1, 1), of a tone that starts at zero. For rates of 1 Hz and more.
  double tone_phase_cycles(double frequency_hz, int64_t index) const;

 private:
  // So many samples in so many seconds.
  int64_t samples_;
  int64_t span_s_ = 1'000'000;
};

}  // namespace navforge
