#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

namespace navforge::receiver {

/// The measured ranges or range rates of one satellite's signals, minus the predicted ones.
struct Residuals {
  Eigen::Vector3d direction;  // towards the satellite
  std::vector<int> clocks;    // each signal's, numbered with no gaps
  Eigen::VectorXd values;
  Eigen::MatrixXd covariance;

  static Residuals single(const Eigen::Vector3d& direction, int clock, double value, double sigma) {
    return {direction,
            {clock},
            Eigen::VectorXd::Constant(1, value),
            Eigen::MatrixXd::Constant(1, 1, sigma * sigma)};
  }
};

/// Weighted least squares for three coordinates and the clocks.
struct Adjustment {
  /// Of a whole satellite, or of one of its several signals.
  struct Fault {
    size_t satellite = 0;
    std::optional<size_t> signal;
  };

  Eigen::VectorXd step;
  Eigen::Matrix3d covariance;  // of the coordinates
  double chi_square = 0;
  int redundancy = 0;
  Fault worst;  // that explains the most of chi_square
  /// A column for each fault: how far it moves the coordinates, for each unit of the root of the chi-square
  /// that it adds.
  Eigen::Matrix3Xd slopes;

  /// False alarms are about 1 in 10,000, by the Wilson-Hilferty quantile. It needs some redundancy.
  double threshold() const {
    const double variance = 2.0 / (9 * redundancy);
    return redundancy * std::pow(1 - variance + 3.72 * std::sqrt(variance), 3);
  }
  bool consistent() const { return redundancy == 0 || chi_square < threshold(); }
};

/// None if the residuals do not determine the unknowns.
std::optional<Adjustment> adjust(std::span<const Residuals> satellites);

}  // namespace navforge::receiver
