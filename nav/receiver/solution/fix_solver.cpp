#include "navforge/nav/receiver/solution/fix_solver.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "navforge/engine/gnss/atmosphere/troposphere.hpp"
#include "navforge/nav/receiver/solution/geometry.hpp"

namespace navforge::receiver {
namespace {

// Errors beyond thermal noise. The range's floor covers orbits, clocks and multipath, and the rate's a loop's
// lag. The shares are what the models of the atmosphere leave of their delays.
constexpr double kRangeFloorM = 0.5;
constexpr double kIonosphereShare = 0.2;
constexpr double kTroposphereShare = 0.03;
constexpr double kRateFloorMps = 0.02;
constexpr double kWorstPdop = 30;

int clock_of(gnss::System system) {
  return system == gnss::System::kGalileo ? 1 : system == gnss::System::kBeidou ? 2 : 0;
}

bool near_ground(const Eigen::Vector3d& ecef_m) { return ecef_m.norm() > 6.2e6; }

// None if the residuals do not determine the unknowns.
std::optional<Adjustment> adjust(std::span<const Residual> residuals) {
  using Vector = decltype(Adjustment::step);
  using Matrix = Eigen::Matrix<double, Vector::RowsAtCompileTime, Vector::RowsAtCompileTime>;
  const auto whitened_jacobian = [](const Residual& residual) {
    Vector row = Vector::Unit(3 + residual.clock);
    row.head<3>() = -residual.direction;
    return Vector(row / residual.sigma);
  };
  Matrix normal = Matrix::Zero();
  Vector right = Vector::Zero();
  for (const Residual& residual : residuals) {
    const Vector row = whitened_jacobian(residual);
    normal += row * row.transpose();
    right += row * residual.value / residual.sigma;
  }
  Adjustment result{.redundancy = static_cast<int>(residuals.size() - Vector::RowsAtCompileTime)};
  for (int clock = 3; clock < normal.rows(); ++clock) {
    if (normal(clock, clock) > 0) continue;
    normal(clock, clock) = 1;
    ++result.redundancy;
  }
  const Eigen::LLT<Matrix> factors(normal);
  if (result.redundancy < 0 || factors.info() != Eigen::Success) return std::nullopt;
  const Matrix covariance = factors.solve(Matrix::Identity());
  result.step = covariance * right;
  result.covariance = covariance.topLeftCorner<3, 3>();
  if (!result.step.allFinite()) return std::nullopt;

  double most = 0;
  result.slopes.resize(3, std::ssize(residuals));
  for (size_t i = 0; i < residuals.size(); ++i) {
    const Vector row = whitened_jacobian(residuals[i]);
    const double square = std::pow(residuals[i].value / residuals[i].sigma - row.dot(result.step), 2);
    const Vector gain = covariance * row;
    const double checked_share = std::max(1 - row.dot(gain), 1e-6);
    const double normalised_square = square / checked_share;
    result.slopes.col(static_cast<Eigen::Index>(i)) = gain.head<3>() / std::sqrt(checked_share);
    result.chi_square += square;
    if (normalised_square > most) result.worst = i;
    most = std::max(most, normalised_square);
  }
  return result;
}

// A Doppler that disagrees with the rest is left out of the velocity alone.
std::optional<Adjustment> velocity_of(std::span<Measurement* const> sources, const Eigen::Vector3d& ecef_m) {
  std::vector<Residual> rates;
  for (const Measurement* measurement : sources) {
    const RangeGeometry geometry = range_geometry_of(*measurement->transmitter, ecef_m);
    const double wavelength_m = kSpeedOfLightMps / measurement->signal->centre_hz;
    rates.push_back(
        {geometry.direction, 0,
         -measurement->doppler_hz * wavelength_m - geometry.rate_mps + measurement->transmitter->clock_mps,
         std::hypot(measurement->doppler_sigma_hz * wavelength_m, kRateFloorMps,
                    measurement->multipath_sigma_mps)});
  }
  std::optional<Adjustment> adjustment = adjust(rates);
  while (adjustment && !adjustment->consistent() && adjustment->redundancy > 1) {
    rates.erase(rates.begin() + static_cast<ptrdiff_t>(adjustment->worst));
    adjustment = adjust(rates);
  }
  if (adjustment && !adjustment->consistent()) adjustment->covariance *= adjustment->chi_square;
  return adjustment;
}

// Klobuchar's model is off by about half, and by much the same share for all satellites. The residuals hardly
// show that, and it moves the height. This is how far, at one sigma.
Eigen::Vector3d shared_ionosphere_error_m(std::vector<Residual> residuals, std::span<const double> delays_m) {
  constexpr double kSharedShare = 0.45;
  for (size_t i = 0; i < residuals.size(); ++i) residuals[i].value = kSharedShare * delays_m[i];
  const std::optional<Adjustment> moved = adjust(residuals);
  return moved ? Eigen::Vector3d(moved->step.head<3>()) : Eigen::Vector3d::Zero();
}

// Weighted RAIM: the error from the worst single fault that just passes the test,
// plus the noise at a missed detection of 1 in 1000.
Protection protection_of(const Adjustment& adjustment, const Eigen::Matrix3d& ecef_R_enu,
                         const Eigen::Matrix3d& covariance_enu_m2) {
  constexpr double kMissedSigmas = 3.29;
  const Eigen::Matrix3Xd faults_m =
      ecef_R_enu.transpose() * adjustment.slopes * std::sqrt(adjustment.threshold());
  return {faults_m.topRows<2>().colwise().norm().maxCoeff() +
              kMissedSigmas * std::sqrt(covariance_enu_m2.diagonal().head<2>().sum()),
          faults_m.row(2).cwiseAbs().maxCoeff() + kMissedSigmas * std::sqrt(covariance_enu_m2(2, 2))};
}

}  // namespace

bool FixSolver::corrects_troposphere() const {
  if (config_.troposphere != Troposphere::kAuto) return config_.troposphere == Troposphere::kOn;
  return chi_square_with_ < 4 * chi_square_without_ + 0.5;
}

void FixSolver::linearise(Solution& solution, std::span<Measurement* const> candidates, const Epoch& epoch,
                          const gnss::Klobuchar& klobuchar) const {
  solution.residuals.clear();
  solution.sources.clear();
  solution.troposphere_m.clear();
  solution.ionosphere_m.clear();
  const Geodetic place = geodetic_from_ecef(solution.ecef_m);
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(place).transpose();
  for (Measurement* measurement : candidates) {
    const RangeGeometry geometry = range_geometry_of(*measurement->transmitter, solution.ecef_m);
    double ionosphere_m = 0;
    double troposphere_m = 0;
    if (near_ground(solution.ecef_m)) {
      const gnss::LineOfSight line(place, enu_R_ecef * geometry.direction * geometry.range_m);
      // Real satellites never send four zeros. A simulator with no ionosphere does.
      if (config_.ionosphere && klobuchar.alpha != std::array<double, 4>{}) {
        ionosphere_m = std::pow(gnss::kGpsL1Hz / measurement->signal->centre_hz, 2) *
                       gnss::ionosphere_delay_m(klobuchar, epoch.clock_time(), line);
      }
      troposphere_m = gnss::troposphere_delay_m(epoch.clock_time(), line);
      measurement->azimuth_deg = line.azimuth_rad / kRadPerDeg + (line.azimuth_rad < 0 ? 360 : 0);
      measurement->elevation_deg = line.elevation_rad / kRadPerDeg;
      measurement->atmosphere_m = ionosphere_m + (corrects_troposphere() ? troposphere_m : 0);
      if (measurement->elevation_deg < config_.elevation_mask_deg) continue;
    }
    if (!measurement->transmitter->healthy) continue;
    const int clock = clock_of(measurement->satellite.system);
    const double predicted_m = geometry.range_m + solution.clocks_m[clock] -
                               measurement->transmitter->clock_m + measurement->atmosphere_m;
    const Eigen::Vector4d errors_m(measurement->pseudorange_sigma_m,
                                   std::hypot(kRangeFloorM, measurement->multipath_sigma_m),
                                   kIonosphereShare * ionosphere_m, kTroposphereShare * troposphere_m);
    solution.residuals.push_back(
        {geometry.direction, clock, measurement->pseudorange_m - predicted_m, errors_m.norm()});
    solution.sources.push_back(measurement);
    solution.troposphere_m.push_back(troposphere_m);
    solution.ionosphere_m.push_back(ionosphere_m);
  }
}

std::optional<FixSolver::Solution> FixSolver::converge(std::span<Measurement* const> candidates,
                                                       const Epoch& epoch,
                                                       const gnss::Klobuchar& klobuchar) const {
  Solution solution{.ecef_m = last_ecef_m_};
  for (int iteration = 0; iteration < 12; ++iteration) {
    linearise(solution, candidates, epoch, klobuchar);
    const std::optional<Adjustment> adjustment = adjust(solution.residuals);
    if (!adjustment) return std::nullopt;
    solution.adjustment = *adjustment;
    solution.ecef_m += adjustment->step.head<3>();
    for (int clock = 0; clock < kClockCount; ++clock) solution.clocks_m[clock] += adjustment->step[3 + clock];
    if (adjustment->step.head<3>().norm() < 0.01) break;
  }
  return solution;
}

// Averages chi-square with and without the troposphere's correction. The correction is turned off only if
// the fit is far better without it.
void FixSolver::test_troposphere(const Solution& solution) {
  if (config_.troposphere != Troposphere::kAuto || solution.adjustment.redundancy < 2) return;
  const bool corrected = corrects_troposphere();
  std::vector<Residual> otherwise = solution.residuals;
  for (size_t i = 0; i < otherwise.size(); ++i)
    otherwise[i].value += (corrected ? 1 : -1) * solution.troposphere_m[i];
  const double other_chi_square = adjust(otherwise)->chi_square;
  const double chi_square = solution.adjustment.chi_square;
  // If neither fits, the fault lies elsewhere.
  if (std::min(chi_square, other_chi_square) > 4 * solution.adjustment.redundancy) return;
  ++troposphere_tests_;
  const double share = 1.0 / std::min(troposphere_tests_, 300);
  chi_square_with_ += share * ((corrected ? chi_square : other_chi_square) - chi_square_with_);
  chi_square_without_ += share * ((corrected ? other_chi_square : chi_square) - chi_square_without_);
}

std::optional<Fix> FixSolver::solve(Epoch& epoch, const gnss::Klobuchar& klobuchar) {
  std::vector<Measurement*> candidates;
  for (Measurement& measurement : epoch.measurements) {
    if (measurement.transmitter) candidates.push_back(&measurement);
  }
  std::optional<Solution> solution = converge(candidates, epoch, klobuchar);
  if (solution && near_ground(solution->ecef_m) && multipath_.weigh(epoch.t_ns, candidates))
    solution = converge(candidates, epoch, klobuchar);
  if (!solution) return std::nullopt;
  const bool corrected = corrects_troposphere();
  test_troposphere(*solution);
  if (corrected != corrects_troposphere()) solution = converge(candidates, epoch, klobuchar);

  Fix fix;
  while (solution && !solution->adjustment.consistent()) {
    if (solution->adjustment.redundancy < 2) return std::nullopt;
    const Measurement* worst = solution->sources[solution->adjustment.worst];
    fix.excluded.push_back(worst->satellite);
    std::erase(candidates, worst);
    solution = converge(candidates, epoch, klobuchar);
  }
  if (!solution || !near_ground(solution->ecef_m) || solution->adjustment.step.head<3>().norm() > 1)
    return std::nullopt;

  fix.position_ecef_m = solution->ecef_m;
  fix.place = geodetic_from_ecef(fix.position_ecef_m);
  const Eigen::Matrix3d axes = ecef_R_enu(fix.place);
  const auto in_enu = [&](const Adjustment& of) {
    return Eigen::Matrix3d(axes.transpose() * of.covariance * axes);
  };
  const Eigen::Vector3d shared_m =
      axes.transpose() * shared_ionosphere_error_m(solution->residuals, solution->ionosphere_m);
  for (Residual& residual : solution->residuals) residual.sigma = 1;
  const std::optional<Adjustment> geometry = adjust(solution->residuals);
  const std::optional<Adjustment> velocity = velocity_of(solution->sources, fix.position_ecef_m);
  if (!velocity || !geometry || geometry->covariance.trace() > kWorstPdop * kWorstPdop) return std::nullopt;

  // Residuals that are larger than expected, though not enough for a fault, show that the sigmas are too
  // small.
  const Adjustment& adjustment = solution->adjustment;
  fix.position_covariance_enu_m2 =
      in_enu(adjustment) * std::max(1.0, adjustment.chi_square / std::max(adjustment.redundancy, 1)) +
      shared_m * shared_m.transpose();
  if (adjustment.redundancy > 0)
    fix.protection = protection_of(adjustment, axes, fix.position_covariance_enu_m2);
  fix.velocity_enu_mps = axes.transpose() * velocity->step.head<3>();
  fix.velocity_covariance_enu_m2ps2 = in_enu(*velocity);
  fix.clock_m = solution->clocks_m[std::ranges::min(solution->residuals, {}, &Residual::clock).clock];
  fix.clock_mps = velocity->step[3];
  fix.t_ns = epoch.t_ns - ns_from_seconds(fix.clock_m / kSpeedOfLightMps);
  fix.satellites = static_cast<int>(solution->sources.size());
  fix.hdop = std::sqrt(in_enu(*geometry).diagonal().head<2>().sum());
  fix.vdop = std::sqrt(in_enu(*geometry)(2, 2));
  for (Measurement* measurement : solution->sources) measurement->used = true;
  last_ecef_m_ = fix.position_ecef_m;
  return fix;
}

}  // namespace navforge::receiver
