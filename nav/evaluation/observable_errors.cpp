#include "navforge/nav/evaluation/observable_errors.hpp"

#include <algorithm>
#include <numeric>

#include "navforge/engine/core/base/median.hpp"

namespace navforge::evaluation {
namespace {

std::vector<double> values_of(std::span<const Residual> residuals, double Residual::* value) {
  std::vector<double> values(residuals.size());
  std::ranges::transform(residuals, values.begin(), value);
  return values;
}

// The mean of those within `reach` of the median is taken out, so that an outlier keeps its error to itself.
// The mean of n values takes 1/n of each one's variance with it, which is put back.
std::vector<double> less_common(std::vector<double> values, double reach) {
  const double median = finite_median(values);
  const auto is_near = [&](double value) { return std::abs(value - median) <= reach; };
  std::vector<double> near;
  std::ranges::copy_if(values, std::back_inserter(near), is_near);
  const auto count = static_cast<double>(near.size());
  const double mean = std::reduce(near.begin(), near.end()) / count;
  const auto finite = std::ranges::count_if(values, [](double value) { return std::isfinite(value); });
  for (double& value : values) {
    const double gain = is_near(value) && count > 1 ? std::sqrt(count / (count - 1)) : 1;
    value = finite < std::ptrdiff_t{ObservableErrors::kFewestSatellites} ? NAN : gain * (value - mean);
  }
  return values;
}

// Only the finite ones. An outlier is ten median deviations away.
std::vector<double> own_errors(const std::vector<double>& values) {
  const double median = finite_median(values);
  std::vector<double> deviations = values;
  for (double& value : deviations) value = std::abs(value - median);
  std::vector<double> errors = less_common(values, 10 * finite_median(deviations));
  std::erase_if(errors, [](double error) { return !std::isfinite(error); });
  return errors;
}

}  // namespace

double finite_median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values.empty() ? NAN : median_of(std::move(values));
}

void ObservableErrors::add(double t_s, std::span<const Residual> residuals) {
  double largest_m = NAN;
  for (const double error_m : own_errors(values_of(residuals, &Residual::code_m))) {
    code_m.add(error_m);
    largest_m = std::fmax(largest_m, std::abs(error_m));
  }
  code_trace_m.add(t_s, largest_m);

  // A clock's drift is the same speed on every frequency.
  std::vector<double> rates_mps;
  for (const Residual& one : residuals) rates_mps.push_back(one.doppler_hz * one.wavelength_m);
  for (const double error_mps : own_errors(rates_mps)) doppler_hz.add(error_mps / residuals[0].wavelength_m);

  for (const Residual& one : residuals) {
    if (!std::isfinite(one.cn0_db)) continue;
    cn0_db.add(one.cn0_db);
    cn0_by_truth_dbhz[std::lround(one.true_cn0_dbhz)].add(std::round(one.true_cn0_dbhz) + one.cn0_db);
  }
  add_carriers(residuals);
}

void ObservableErrors::add_carriers(std::span<const Residual> residuals) {
  std::map<int, double> carriers_m;
  std::vector<double> steps_m;
  for (const Residual& one : residuals) {
    const auto last = last_carrier_m_.find(one.satellite);
    steps_m.push_back(last == last_carrier_m_.end() ? NAN : one.carrier_m - last->second);
    carriers_m[one.satellite] = one.carrier_m;
  }
  last_carrier_m_ = std::move(carriers_m);
  if (residuals.empty()) return;
  const double slip_m = residuals[0].wavelength_m / 4;
  const std::vector<double> errors_m = less_common(steps_m, slip_m);
  for (size_t i = 0; i < residuals.size(); ++i) {
    if (std::abs(errors_m[i]) <= slip_m) carrier_step_m.add(errors_m[i]);
    if (std::abs(errors_m[i]) > slip_m) {
      ++slips;
      if (!residuals[i].warns_of_slip) ++unflagged_slips;
    }
  }
}

}  // namespace navforge::evaluation
