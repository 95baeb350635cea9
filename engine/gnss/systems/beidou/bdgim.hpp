#pragma once

#include <array>

#include "navforge/engine/gnss/sky/sky.hpp"

// BDGIM, the ionosphere model of B-CNAV (BDS-SIS-ICD-B1C, 7.8).
namespace navforge::gnss::beidou {

using BdgimTerms = std::array<double, 9>;  // alpha 1 to 9, in TEC units

inline constexpr Field kBdgimSigned{8, 0.125};
inline constexpr Field kBdgimUnsigned{8, 0.125, Field::kUnsigned};
inline constexpr std::array<Field, 9> kBdgimFields = {{{10, 0.125, Field::kUnsigned},
                                                       kBdgimSigned,
                                                       kBdgimUnsigned,
                                                       kBdgimUnsigned,
                                                       {8, -0.125, Field::kUnsigned},
                                                       kBdgimSigned,
                                                       kBdgimSigned,
                                                       kBdgimSigned,
                                                       kBdgimSigned}};

double bdgim_vertical_tecu(const BdgimTerms& alpha, GpsTime time, const Geodetic& pierce_point);

/// The terms that come nearest to the simulated ionosphere around the receiver's latest waypoint.
BdgimTerms nearest_bdgim(const Sky& sky, GpsTime time);

}  // namespace navforge::gnss::beidou
