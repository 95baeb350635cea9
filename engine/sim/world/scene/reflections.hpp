#pragma once

#include <functional>
#include <span>

#include "navforge/engine/sim/world/scene/town.hpp"

namespace navforge::sim {

/// One bounce of a plane wave, with both legs clear.
struct Reflection {
  /// Faces further than this from the antenna do not reflect.
  static constexpr double kReachM = 1000;

  int64_t id;  // the same from every place
  const Reflector* reflector;
  Eigen::Vector3d point_m;
  Eigen::Vector3d normal;   // on the antenna's side
  Eigen::Vector3d arrival;  // from the antenna towards the point
  double extra_m;           // of the mirror's path over the direct one
  /// A rough wall also scatters from beside the mirror's point, or where that is in shadow. Such a path is
  /// longer by this, and has only a share of the diffuse power.
  double aside_m = 0;
  std::optional<double> scattered_share;
  double amplitude = 0;  // before any fading
};

/// The strongest, and of equal ones the shortest. `amplitude_of` gives what a whole mirror would reflect.
std::vector<Reflection> find_reflections(const Town& town, std::span<const Building> movers,
                                         const Line& sight, size_t most,
                                         const std::function<double(const Reflection&)>& amplitude_of);

}  // namespace navforge::sim
