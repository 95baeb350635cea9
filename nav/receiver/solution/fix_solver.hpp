#pragma once

#include "navforge/nav/receiver/solution/adjustment.hpp"
#include "navforge/nav/receiver/solution/fix.hpp"
#include "navforge/nav/receiver/solution/ionosphere.hpp"
#include "navforge/nav/receiver/solution/multipath.hpp"

namespace navforge::receiver {

/// Sets the count of satellites and the dilutions of a fix that has its place. False if they are too weak.
bool describe_geometry(std::span<const Measurement* const> used, Fix& fix);

/// Position, velocity and time from one epoch alone, with a clock for each system and band, and fault
/// exclusion. A satellite's signals share the errors of its orbit and of the ionosphere, so two frequencies
/// remove the ionosphere as far as its model is in doubt.
class FixSolver {
 public:
  explicit FixSolver(const FixConfig& config) : config_(config), ionosphere_(config.ionosphere) {}

  /// Fills in the measurements' angles, atmosphere and use. None with too few satellites, or with a fault
  /// that cannot be singled out.
  std::optional<Fix> solve(Epoch& epoch, const Broadcasts& broadcasts);

  bool corrects_troposphere() const;

 private:
  // GPS's highest band sorts first.
  struct Clock {
    int system;
    bool augmented;  // SBAS has a time scale of its own
    double minus_centre_hz;

    auto operator<=>(const Clock&) const = default;
  };
  struct Satellite {
    std::vector<Measurement*> signals;
    double troposphere_m = 0;
    SlantDelay ionosphere;
  };
  struct Solution {
    Eigen::Vector3d ecef_m;
    std::map<Clock, double> clocks_m;
    Adjustment adjustment;
    std::vector<Satellite> satellites;
    std::vector<Residuals> residuals;  // for each of those

    int spare_satellites() const;
  };

  static Clock clock_of(const Measurement& measurement);
  void linearise(Solution& solution, std::span<Measurement* const> candidates, GpsTime time,
                 const Broadcasts& broadcasts) const;
  std::optional<Solution> converge(std::span<Measurement* const> candidates, GpsTime time,
                                   const Broadcasts& broadcasts) const;
  void test_troposphere(const Solution& solution);
  double own_clock_m(const std::map<Clock, double>& clocks_m);
  static bool describe(const Solution& solution, Fix& fix);

  FixConfig config_;
  IonosphereModel ionosphere_;
  MultipathMonitor multipath_;
  std::map<Clock, double> biases_m_;  // over the receiver's own clock
  Eigen::Vector3d last_ecef_m_ = Eigen::Vector3d::Zero();
  // Running means of chi-square with and without the troposphere's correction.
  double chi_square_with_ = 0;
  double chi_square_without_ = 0;
  int troposphere_tests_ = 0;
};

}  // namespace navforge::receiver
