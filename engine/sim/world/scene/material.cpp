#include "navforge/engine/sim/world/scene/material.hpp"

#include <complex>

namespace navforge::sim {

// Fresnel's equations, as in P.2040 section 2.2.1. Half their sum keeps the wave's hand, and half their
// difference reverses it. The two parts meet the antenna at any phase, so their powers add.
double Reflector::amplitude(double cos_incidence, double carrier_hz, double left_power_gain) const {
  if (material == nullptr) return loss_db ? std::pow(10, -*loss_db / 20) : 0;
  const double ghz = carrier_hz / 1e9;
  const std::complex<double> permittivity(material->a * std::pow(ghz, material->b),
                                          -17.98 * material->c * std::pow(ghz, material->d) / ghz);
  const std::complex<double> root = std::sqrt(permittivity - (1 - cos_incidence * cos_incidence));
  const std::complex<double> te = (cos_incidence - root) / (cos_incidence + root);
  const std::complex<double> tm =
      (permittivity * cos_incidence - root) / (permittivity * cos_incidence + root);
  return std::sqrt(std::norm(te + tm) + left_power_gain * std::norm(te - tm)) / 2;
}

}  // namespace navforge::sim
