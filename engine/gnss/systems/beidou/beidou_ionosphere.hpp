#pragma once

#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::gnss::beidou {

/// The terms of BeiDou's model that come nearest to the simulated ionosphere over the receiver, as they are
/// broadcast at `time`.
Klobuchar nearest_ionosphere(const Sky& sky, GpsTime time);

/// Where a model is fitted, and with what weight. Angles are in semicircles.
struct PiercePoint {
  double lat;
  double lon;
  double weight;
};
std::vector<PiercePoint> pierce_points(const Geodetic& place);

/// Solves the normal equations of least squares, for terms that their fields can hold.
void fit_to_fields(Eigen::MatrixXd normal, Eigen::VectorXd moments, std::span<const Field> fields,
                   std::span<double> terms);

}  // namespace navforge::gnss::beidou
