#include "navforge/nav/receiver/solution/adjustment.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace navforge::receiver {

// Each satellite's rows are whitened by the Cholesky factor of its covariance. A fault is then a direction u
// among the rows, and with H the hat matrix it explains (u'r)^2 / u'(I - H)u of chi-square.
std::optional<Adjustment> adjust(std::span<const Residuals> satellites) {
  Eigen::Index rows = 0;
  Eigen::Index unknowns = 4;
  for (const Residuals& one : satellites) {
    rows += one.values.size();
    unknowns = std::max<Eigen::Index>(unknowns, 4 + std::ranges::max(one.clocks));
  }
  if (rows < unknowns) return std::nullopt;
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(rows, unknowns);
  Eigen::VectorXd values(rows);
  Eigen::MatrixXd directions = Eigen::MatrixXd::Zero(rows, rows + std::ssize(satellites));
  std::vector<Adjustment::Fault> faults;
  for (Eigen::Index first = 0, index = 0; index < std::ssize(satellites); ++index) {
    const Residuals& one = satellites[index];
    const Eigen::Index count = one.values.size();
    const Eigen::MatrixXd whitener =
        one.covariance.llt().matrixL().solve(Eigen::MatrixXd::Identity(count, count));
    values.segment(first, count) = whitener.lazyProduct(one.values);
    jacobian.block(first, 0, count, 3) = -whitener.rowwise().sum().lazyProduct(one.direction.transpose());
    directions.col(std::ssize(faults)).segment(first, count) = whitener.rowwise().sum().normalized();
    faults.push_back({static_cast<size_t>(index)});
    for (Eigen::Index signal = 0; signal < count; ++signal) {
      jacobian.col(3 + one.clocks[signal]).segment(first, count) += whitener.col(signal);
      if (count == 1) continue;
      directions.col(std::ssize(faults)).segment(first, count) = whitener.col(signal).normalized();
      faults.push_back({static_cast<size_t>(index), signal});
    }
    first += count;
  }
  const Eigen::LLT<Eigen::MatrixXd> factors(jacobian.transpose() * jacobian);
  if (factors.info() != Eigen::Success) return std::nullopt;
  const Eigen::MatrixXd covariance = factors.solve(Eigen::MatrixXd::Identity(unknowns, unknowns));
  Adjustment result = {.step = covariance.lazyProduct(jacobian.transpose().lazyProduct(values).eval()),
                       .covariance = covariance.topLeftCorner<3, 3>(),
                       .redundancy = static_cast<int>(rows - unknowns)};
  if (!result.step.allFinite()) return std::nullopt;
  values -= jacobian.lazyProduct(result.step);
  result.chi_square = values.squaredNorm();

  const Eigen::MatrixXd pulls = jacobian.transpose() * directions;
  const Eigen::MatrixXd gains = covariance * pulls;
  result.slopes.resize(3, std::ssize(faults));
  double most = 0;
  for (Eigen::Index i = 0; i < std::ssize(faults); ++i) {
    const double checked_share = std::max(1 - pulls.col(i).dot(gains.col(i)), 1e-6);
    result.slopes.col(i) = gains.col(i).head<3>() / std::sqrt(checked_share);
    const double explained = std::pow(directions.col(i).dot(values), 2) / checked_share;
    if (explained > most) result.worst = faults[i];
    most = std::max(most, explained);
  }
  return result;
}

}  // namespace navforge::receiver
