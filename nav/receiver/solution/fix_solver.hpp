#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>
#include <span>

#include "navforge/nav/receiver/config.hpp"
#include "navforge/nav/receiver/measurements.hpp"
#include "navforge/nav/receiver/solution/fix.hpp"
#include "navforge/nav/receiver/solution/multipath.hpp"

namespace navforge::receiver {

inline constexpr int kClockCount = 3;  // GPS with QZSS, Galileo, BeiDou

/// A measured range or range rate, minus the predicted one.
struct Residual {
  Eigen::Vector3d direction;  // towards the satellite
  int clock = 0;
  double value = 0;
  double sigma = 1;
};

/// Weighted least squares for three coordinates and the clocks that are measured.
struct Adjustment {
  Eigen::Matrix<double, 3 + kClockCount, 1> step;
  Eigen::Matrix3d covariance;  // of the coordinates
  double chi_square = 0;
  int redundancy = 0;
  size_t worst = 0;  // whose removal lowers chi_square the most
  /// A column for each residual: how far a fault in it moves the coordinates, for each unit of the root of
  /// the chi-square that it adds.
  Eigen::Matrix3Xd slopes;

  /// False alarms are about 1 in 10,000, by the Wilson-Hilferty quantile. It needs some redundancy.
  double threshold() const {
    const double variance = 2.0 / (9 * redundancy);
    return redundancy * std::pow(1 - variance + 3.72 * std::sqrt(variance), 3);
  }
  bool consistent() const { return redundancy == 0 || chi_square < threshold(); }
};

/// Position, velocity and time from one epoch alone, with a clock for each system and fault exclusion.
class FixSolver {
 public:
  explicit FixSolver(const FixConfig& config) : config_(config) {}

  /// Fills in the measurements' angles, atmosphere and use. None with too few satellites, or with a fault
  /// that cannot be singled out.
  std::optional<Fix> solve(Epoch& epoch, const gnss::Klobuchar& klobuchar);

  bool corrects_troposphere() const;

 private:
  struct Solution {
    Eigen::Vector3d ecef_m;
    std::array<double, kClockCount> clocks_m{};
    Adjustment adjustment;
    std::vector<Residual> residuals;
    std::vector<Measurement*> sources;  // of each residual
    std::vector<double> troposphere_m;
    std::vector<double> ionosphere_m;
  };

  void linearise(Solution& solution, std::span<Measurement* const> candidates, const Epoch& epoch,
                 const gnss::Klobuchar& klobuchar) const;
  std::optional<Solution> converge(std::span<Measurement* const> candidates, const Epoch& epoch,
                                   const gnss::Klobuchar& klobuchar) const;
  void test_troposphere(const Solution& solution);

  FixConfig config_;
  MultipathMonitor multipath_;
  Eigen::Vector3d last_ecef_m_ = Eigen::Vector3d::Zero();
  // Running means of chi-square with and without the troposphere's correction.
  double chi_square_with_ = 0;
  double chi_square_without_ = 0;
  int troposphere_tests_ = 0;
};

}  // namespace navforge::receiver
