#include "navforge/engine/gnss/orbits/quantise.hpp"

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {

Ephemeris quantised(const Ephemeris& ephemeris, const LeapTable& leaps) {
  const System system = ephemeris.satellite.system;
  const int64_t step_ns = constants_of(system).time_step_ns;
  Ephemeris sent = referred_to(ephemeris, floor_to_step(system, ephemeris.toe, step_ns, leaps),
                               floor_to_step(system, ephemeris.toc, step_ns, leaps));
  model_of(system).visit_terms(
      sent, [](std::string_view, double& value, const Field& field) { value = field.rounded(value); });
  return sent;
}

Klobuchar lnav::quantised(Klobuchar model) {
  for (size_t n = 0; n < kAlpha.size(); ++n) {
    model.alpha[n] = kAlpha[n].rounded(model.alpha[n]);
    model.beta[n] = kBeta[n].rounded(model.beta[n]);
  }
  return model;
}

UtcOffset lnav::quantised(const UtcOffset& offset) {
  const GpsTime reference = almanac_time(offset.reference);
  return {kUtcA0.rounded(offset.a0_s + offset.a1_sps * seconds_from_ns(reference - offset.reference)),
          kUtcA1.rounded(offset.a1_sps), reference};
}

std::optional<std::string_view> oversized_term(Ephemeris ephemeris) {
  std::optional<std::string_view> first;
  model_of(ephemeris.satellite.system)
      .visit_terms(ephemeris, [&](std::string_view name, double value, const Field& field) {
        const bool absurd_angle = field.kind == Field::kAngle && std::abs(value) > 4 * kSemicircleRad;
        if (!first && (absurd_angle || !field.holds(value))) first = name;
      });
  return first;
}

}  // namespace navforge::gnss
