#pragma once

#include <map>
#include <span>

#include "navforge/nav/evaluation/envelope.hpp"
#include "navforge/nav/evaluation/statistics.hpp"

namespace navforge::evaluation {

/// One satellite's measurements less the truth, with the receiver's clock still in them. A missing one is
/// NaN.
struct Residual {
  int satellite = 0;
  double wavelength_m = 0;
  double code_m = NAN;
  double carrier_m = NAN;
  double doppler_hz = NAN;
  double cn0_db = NAN;
  double true_cn0_dbhz = NAN;
  bool warns_of_slip = false;
};

/// The middle one of the finite values, or NaN.
double finite_median(std::vector<double> values);

/// One signal's errors. What its satellites have in common at an epoch is the clock's, and is taken out.
class ObservableErrors {
 public:
  /// With fewer, the clock cannot be told from one satellite's error.
  static constexpr size_t kFewestSatellites = 3;

  ObservableErrors(double from_s, double to_s) : code_trace_m(from_s, to_s) {}
  /// Call it for every epoch, in order of time.
  void add(double t_s, std::span<const Residual> residuals);

  Statistics code_m;
  Statistics carrier_step_m;  // of the change since the epoch before, with slips left out
  Statistics doppler_hz;
  Statistics cn0_db;
  int64_t slips = 0;  // steps of over a quarter of a cycle
  int64_t unflagged_slips = 0;
  Envelope code_trace_m;
  std::map<long, Statistics> cn0_by_truth_dbhz;  // the measured values, by the nearest whole true one

 private:
  void add_carriers(std::span<const Residual> residuals);

  std::map<int, double> last_carrier_m_;  // by satellite
};

}  // namespace navforge::evaluation
