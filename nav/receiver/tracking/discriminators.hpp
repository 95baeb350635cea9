#pragma once

#include "navforge/nav/receiver/tracking/loops.hpp"

namespace navforge::receiver {

/// Measures a signal against an oscillator that the navigation filter steers. It needs no lock of the phase,
/// and adds up runs as long as a symbol, so it hears signals that the loops cannot hold.
class Discriminators {
 public:
  Discriminators(const Target& target, int run_periods) : target_(&target), run_periods_(run_periods) {}

  /// One period's sums, with any known sign taken off. Runs start where `place` is a multiple of their
  /// length.
  void add_period(const TapValues& sums, int64_t place);

  /// What to add to the oscillator.
  struct Errors {
    double code_s;
    double code_sigma_s;
    double doppler_hz;
    double doppler_sigma_hz;
  };
  /// Over the runs since the last call. None unless the signal's power stands clear of the noise.
  std::optional<Errors> take(const Loops& loops);
  double cn0_dbhz() const { return cn0_dbhz_of(*target_, snr_, run_periods_); }

 private:
  struct Sums {
    int runs = 0;
    double power = 0;
    double early_minus_late = 0;
    double turn = 0;  // from the first half of a run to the second
  };

  void average_snr(double snr, int runs);

  const Target* target_;
  int run_periods_;
  int periods_ = 0;
  TapValues run_{};
  std::complex<double> first_half_;
  Sums sums_;
  double snr_ = 0;   // of a run
  double runs_ = 0;  // that it is the mean of
  double drift_ = 0;
};

}  // namespace navforge::receiver
