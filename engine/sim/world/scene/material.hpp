#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace navforge::sim {

/// ITU-R P.2040, table 3: the relative permittivity is a f^b and the conductivity c f^d S/m, with f in GHz.
struct Material {
  std::string_view name;
  double a, b, c, d;
  double diffuse_share;  // of the reflected power, which the surface's relief scatters; not from that table
};

/// A facade mixes masonry, coated glass and metal. Its terms are fitted to a real drive.
inline constexpr std::array<Material, 7> kMaterials = {{{"facade", 60, 0, 0.1, 0, 0.6},
                                                        {"concrete", 5.24, 0, 0.0462, 0.7822, 0.2},
                                                        {"brick", 3.91, 0, 0.0238, 0.16, 0.2},
                                                        {"wood", 1.99, 0, 0.0047, 1.0718, 0.2},
                                                        {"glass", 6.31, 0, 0.0036, 1.3394, 0},
                                                        {"metal", 1, 0, 1e7, 0, 0},
                                                        {"soil", 15, -0.1, 0.035, 1.63, 0.2}}};

/// How a face reflects a satellite's signal. With neither member, it does not.
struct Reflector {
  std::optional<double> loss_db;  // a plain mirror, the same at every angle
  const Material* material = nullptr;

  bool reflects() const { return loss_db || material != nullptr; }
  double diffuse_share() const { return material != nullptr ? material->diffuse_share : 0; }
  /// Of a right-handed wave, at an antenna whose gain for a left-handed one is `left_power_gain` of its own.
  double amplitude(double cos_incidence, double carrier_hz, double left_power_gain) const;
};

}  // namespace navforge::sim
