#pragma once

#include <optional>
#include <string_view>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/orbits/ephemeris.hpp"

namespace navforge::gnss {

/// What a receiver would decode from the message of the satellite's system.
Ephemeris quantised(const Ephemeris& ephemeris, const LeapTable& leaps = {});

/// The name of the first term that is too large for its field.
std::optional<std::string_view> oversized_term(Ephemeris ephemeris);

}  // namespace navforge::gnss
