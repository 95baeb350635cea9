#pragma once

#include <span>

#include "navforge/engine/sim/world/scene/town.hpp"

namespace navforge::sim {

/// Beyond this Fresnel parameter, either way, an edge no longer counts. A shadow is then 33 dB deep.
inline constexpr double kFarFromEdge = 10;

/// J(v) of ITU-R P.526, equation 31. It leaves out the ripple on the lit side, which is under 1.4 dB.
double knife_edge_loss_db(double v);

/// The Fresnel parameter v of the edge that matters most to a line, within kFarFromEdge. It is positive if
/// the line is blocked. The edge is then the one with the shortest clear way round, and else the nearest.
double fresnel_parameter(const Town& town, std::span<const Building> movers, const Line& line,
                         double wavelength_m);

/// The way round an edge is this much longer than the line.
inline double way_round_m(double v, double wavelength_m) { return v > 0 ? v * v * wavelength_m / 4 : 0; }

}  // namespace navforge::sim
