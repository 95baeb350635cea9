#include "navforge/nav/receiver/solution/fix_solver.hpp"

#include <algorithm>

#include "navforge/engine/gnss/atmosphere/troposphere.hpp"
#include "navforge/nav/receiver/solution/geometry.hpp"

namespace navforge::receiver {
namespace {

// Errors beyond thermal noise.
constexpr double kSignalFloorM = 0.15;      // of the biases between one satellite's signals
constexpr double kTroposphereShare = 0.03;  // that its model leaves
constexpr double kRateFloorMps = 0.02;      // of a loop's lag
constexpr double kWorstPdop = 30;

// QZSS and SBAS keep GPS's time.
int time_scale_of(gnss::System system) {
  if (system == gnss::System::kQzss || system == gnss::System::kSbas) return 0;
  return static_cast<int>(std::ranges::find(gnss::kSystems, system, &gnss::SystemFacts::system) -
                          gnss::kSystems.begin());
}

bool near_ground(const Eigen::Vector3d& ecef_m) { return ecef_m.norm() > 6.2e6; }

// A Doppler that disagrees with the rest is left out of the velocity alone.
std::optional<Adjustment> velocity_of(std::span<const Measurement* const> used,
                                      const Eigen::Vector3d& ecef_m) {
  std::vector<Residuals> rates;
  for (const Measurement* one : used) {
    const RangeGeometry geometry = range_geometry_of(*one->transmitter, ecef_m);
    rates.push_back(Residuals::single(
        geometry.direction, 0,
        -one->doppler_hz * one->wavelength_m() - geometry.rate_mps + one->transmitter->clock_mps,
        std::hypot(one->doppler_sigma_hz * one->wavelength_m(), kRateFloorMps, one->multipath_sigma_mps)));
  }
  std::optional<Adjustment> adjustment = adjust(rates);
  while (adjustment && !adjustment->consistent() && adjustment->redundancy > 1) {
    rates.erase(rates.begin() + static_cast<ptrdiff_t>(adjustment->worst.satellite));
    adjustment = adjust(rates);
  }
  if (adjustment && !adjustment->consistent()) adjustment->covariance *= adjustment->chi_square;
  return adjustment;
}

Eigen::VectorXd ionosphere_scales_of(std::span<Measurement* const> signals) {
  return Eigen::VectorXd::NullaryExpr(std::ssize(signals),
                                      [&](Eigen::Index i) { return signals[i]->ionosphere_scale(); });
}

// A reflection's detour is the same for all signals, as far as all are suspected of it.
Eigen::MatrixXd covariance_of(std::span<Measurement* const> signals, double troposphere_m,
                              double ionosphere_sigma_m) {
  const double reflected_m =
      std::ranges::min(signals, {}, &Measurement::multipath_sigma_m)->multipath_sigma_m;
  const double shared_m = std::hypot(signals[0]->transmitter->range_sigma_m, 0.8 * reflected_m,
                                     kTroposphereShare * troposphere_m);
  const Eigen::VectorXd ionosphere_m = ionosphere_sigma_m * ionosphere_scales_of(signals);
  Eigen::MatrixXd covariance =
      ionosphere_m.lazyProduct(ionosphere_m.transpose()).array() + shared_m * shared_m;
  for (Eigen::Index i = 0; i < covariance.rows(); ++i) {
    const Measurement& one = *signals[i];
    covariance(i, i) += Eigen::Vector4d(one.pseudorange_sigma_m, kSignalFloorM,
                                        one.transmitter->delay_sigma_m, one.multipath_sigma_m)
                            .squaredNorm() -
                        std::pow(0.8 * reflected_m, 2);
  }
  return covariance;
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

bool describe_geometry(std::span<const Measurement* const> used, Fix& fix) {
  std::map<int, int> clocks;
  std::set<gnss::SatelliteId> satellites;
  std::vector<Residuals> lines;
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(fix.place).transpose();
  for (const Measurement* one : used) {
    if (!satellites.insert(one->satellite).second) continue;
    const int clock = clocks.emplace(time_scale_of(one->satellite.system), clocks.size()).first->second;
    lines.push_back(Residuals::single(
        enu_R_ecef * range_geometry_of(*one->transmitter, fix.position_ecef_m).direction, clock, 0, 1));
  }
  const std::optional<Adjustment> geometry = adjust(lines);
  if (!geometry || geometry->covariance.trace() > kWorstPdop * kWorstPdop) return false;
  fix.satellites = static_cast<int>(satellites.size());
  fix.hdop = std::sqrt(geometry->covariance.diagonal().head<2>().sum());
  fix.vdop = std::sqrt(geometry->covariance(2, 2));
  return true;
}

bool FixSolver::corrects_troposphere() const {
  if (config_.troposphere != Troposphere::kAuto) return config_.troposphere == Troposphere::kOn;
  return chi_square_with_ < 4 * chi_square_without_ + 0.5;
}

FixSolver::Clock FixSolver::clock_of(const Measurement& measurement) {
  return {time_scale_of(measurement.satellite.system), measurement.transmitter->augmented,
          -measurement.signal->centre_hz};
}

int FixSolver::Solution::spare_satellites() const {
  std::set<std::pair<int, bool>> scales;
  for (const auto& [clock, ahead_m] : clocks_m) scales.emplace(clock.system, clock.augmented);
  return static_cast<int>(std::ssize(satellites) - 3 - std::ssize(scales));
}

void FixSolver::linearise(Solution& solution, std::span<Measurement* const> candidates, GpsTime time,
                          const Broadcasts& broadcasts) const {
  solution.satellites.clear();
  solution.residuals.clear();
  const Geodetic place = geodetic_from_ecef(solution.ecef_m);
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(place).transpose();
  std::map<Clock, double> clocks_m;
  for (auto first = candidates.begin(), end = first; first != candidates.end(); first = end) {
    end = std::find_if(first, candidates.end(),
                       [&](const Measurement* one) { return one->satellite != (*first)->satellite; });
    Satellite satellite = {{first, end}};
    if (near_ground(solution.ecef_m)) {
      const RangeGeometry geometry = range_geometry_of(*(*first)->transmitter, solution.ecef_m);
      const gnss::LineOfSight line(place, enu_R_ecef * geometry.direction * geometry.range_m);
      satellite.ionosphere = ionosphere_.along(line, time, broadcasts);
      satellite.troposphere_m = gnss::troposphere_delay_m(time, line);
      for (Measurement* one : satellite.signals) {
        one->look_along(line);
        one->atmosphere_m = one->ionosphere_scale() * satellite.ionosphere.delay_m +
                            (corrects_troposphere() ? satellite.troposphere_m : 0);
      }
      if ((*first)->elevation_deg < config_.elevation_mask_deg) continue;
    }
    std::erase_if(satellite.signals, [](const Measurement* one) { return !one->transmitter->healthy; });
    for (const Measurement* one : satellite.signals)
      clocks_m[clock_of(*one)] = solution.clocks_m[clock_of(*one)];
    if (!satellite.signals.empty()) solution.satellites.push_back(std::move(satellite));
  }
  solution.clocks_m = std::move(clocks_m);
  for (const Satellite& satellite : solution.satellites) {
    Residuals& residuals = solution.residuals.emplace_back();
    residuals.covariance =
        covariance_of(satellite.signals, satellite.troposphere_m, satellite.ionosphere.sigma_m);
    residuals.values.resize(std::ssize(satellite.signals));
    for (const Measurement* one : satellite.signals) {
      const RangeGeometry geometry = range_geometry_of(*one->transmitter, solution.ecef_m);
      const auto clock = solution.clocks_m.find(clock_of(*one));
      residuals.direction = geometry.direction;
      residuals.values[std::ssize(residuals.clocks)] =
          one->pseudorange_m -
          (geometry.range_m + clock->second - one->transmitter->clock_m + one->atmosphere_m);
      residuals.clocks.push_back(static_cast<int>(std::distance(solution.clocks_m.begin(), clock)));
    }
  }
}

std::optional<FixSolver::Solution> FixSolver::converge(std::span<Measurement* const> candidates, GpsTime time,
                                                       const Broadcasts& broadcasts) const {
  Solution solution{.ecef_m = last_ecef_m_};
  for (int iteration = 0; iteration < 12; ++iteration) {
    linearise(solution, candidates, time, broadcasts);
    std::optional<Adjustment> adjustment =
        solution.satellites.size() < 4 ? std::nullopt : adjust(solution.residuals);
    if (!adjustment) return std::nullopt;
    solution.adjustment = std::move(*adjustment);
    const Eigen::VectorXd& step = solution.adjustment.step;
    solution.ecef_m += step.head<3>();
    for (int index = 3; auto& [clock, ahead_m] : solution.clocks_m) ahead_m += step[index++];
    if (step.head<3>().norm() < 0.01) break;
  }
  return solution;
}

// Averages chi-square with and without the troposphere's correction. The correction is turned off only if
// the fit is far better without it.
void FixSolver::test_troposphere(const Solution& solution) {
  if (config_.troposphere != Troposphere::kAuto || solution.spare_satellites() < 2) return;
  const bool corrected = corrects_troposphere();
  std::vector<Residuals> otherwise = solution.residuals;
  for (size_t i = 0; i < otherwise.size(); ++i)
    otherwise[i].values.array() += (corrected ? 1 : -1) * solution.satellites[i].troposphere_m;
  const double other_chi_square = adjust(otherwise)->chi_square;
  const double chi_square = solution.adjustment.chi_square;
  // If neither fits, the fault lies elsewhere.
  if (std::min(chi_square, other_chi_square) > 4 * solution.adjustment.redundancy) return;
  ++troposphere_tests_;
  const double share = 1.0 / std::min(troposphere_tests_, 300);
  chi_square_with_ += share * ((corrected ? chi_square : other_chi_square) - chi_square_with_);
  chi_square_without_ += share * ((corrected ? other_chi_square : chi_square) - chi_square_without_);
}

bool FixSolver::describe(const Solution& solution, Fix& fix) {
  fix.position_ecef_m = solution.ecef_m;
  fix.place = geodetic_from_ecef(fix.position_ecef_m);
  const Eigen::Matrix3d axes = ecef_R_enu(fix.place);
  std::vector<const Measurement*> used;
  std::vector<Residuals> shared = solution.residuals;
  for (size_t i = 0; i < shared.size(); ++i) {
    const Satellite& satellite = solution.satellites[i];
    used.insert(used.end(), satellite.signals.begin(), satellite.signals.end());
    shared[i].values = satellite.ionosphere.shared_sigma_m * ionosphere_scales_of(satellite.signals);
  }
  const std::optional<Adjustment> velocity = velocity_of(used, fix.position_ecef_m);
  if (!velocity || !describe_geometry(used, fix)) return false;

  // Residuals that are larger than expected, though not enough for a fault, show that the sigmas are too
  // small.
  const Adjustment& adjustment = solution.adjustment;
  const Eigen::Vector3d shared_m = adjust(shared)->step.head<3>();
  const double growth = std::max(1.0, adjustment.chi_square / std::max(adjustment.redundancy, 1));
  fix.position_covariance_enu_m2 =
      axes.transpose() * (growth * adjustment.covariance + shared_m * shared_m.transpose()) * axes;
  if (solution.spare_satellites() > 0)
    fix.protection = protection_of(adjustment, axes, fix.position_covariance_enu_m2);
  fix.velocity_enu_mps = axes.transpose() * velocity->step.head<3>();
  fix.velocity_covariance_enu_m2ps2 = axes.transpose() * velocity->covariance * axes;
  fix.clock_mps = velocity->step[3];
  return true;
}

// It is that of the first band in order. While that is away, the others stand in with the biases that they
// had, so that the clock does not step.
double FixSolver::own_clock_m(const std::map<Clock, double>& clocks_m) {
  constexpr double kSmallStepM = 50;
  const auto known =
      std::ranges::find_if(clocks_m, [&](const auto& entry) { return biases_m_.contains(entry.first); });
  const auto& [first, first_m] = *clocks_m.begin();
  double own_m = known == clocks_m.end() ? first_m : known->second - biases_m_.at(known->first);
  if (!biases_m_.empty() && first < biases_m_.begin()->first && std::abs(first_m - own_m) < kSmallStepM)
    own_m = first_m;
  for (const auto& [clock, ahead_m] : clocks_m) biases_m_[clock] = ahead_m - own_m;
  return own_m;
}

std::optional<Fix> FixSolver::solve(Epoch& epoch, const Broadcasts& broadcasts) {
  std::vector<Measurement*> candidates;
  for (Measurement& measurement : epoch.measurements) {
    if (measurement.transmitter && measurement.has_carrier) candidates.push_back(&measurement);
  }
  const auto solved = [&] { return converge(candidates, epoch.clock_time(), broadcasts); };
  std::optional<Solution> solution = solved();
  if (solution && near_ground(solution->ecef_m)) {
    const bool reflected = multipath_.weigh(epoch.t_ns, candidates);
    if (ionosphere_.check(epoch.t_ns, candidates) || reflected) solution = solved();
  }
  if (!solution) return std::nullopt;
  const bool corrected = corrects_troposphere();
  test_troposphere(*solution);
  if (corrected != corrects_troposphere()) solution = solved();

  Fix fix;
  while (solution && !solution->adjustment.consistent()) {
    const auto [index, signal] = solution->adjustment.worst;
    const std::vector<Measurement*>& signals = solution->satellites[index].signals;
    if (solution->adjustment.redundancy < 2 || (!signal && solution->spare_satellites() < 2))
      return std::nullopt;
    if (!signal) fix.excluded.push_back(signals[0]->satellite);
    std::erase_if(candidates, [&, one = signal](const Measurement* other) {
      return one ? other == signals[*one] : other->satellite == signals[0]->satellite;
    });
    solution = solved();
  }
  if (!solution || !near_ground(solution->ecef_m) || solution->adjustment.step.head<3>().norm() > 1 ||
      !describe(*solution, fix))
    return std::nullopt;
  fix.clock_m = own_clock_m(solution->clocks_m);
  fix.t_ns = epoch.t_ns - ns_from_seconds(fix.clock_m / kSpeedOfLightMps);
  for (const Satellite& satellite : solution->satellites) {
    for (Measurement* one : satellite.signals) one->used = true;
  }
  last_ecef_m_ = fix.position_ecef_m;
  return fix;
}

}  // namespace navforge::receiver
