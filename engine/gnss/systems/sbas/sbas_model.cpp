#include <fmt/core.h>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas.hpp"

namespace navforge::gnss {
namespace {

class SbasModel final : public SystemModel {
 public:
  // A new set comes about every four minutes. Two must be further apart than a handover lasts.
  SbasModel()
      : SystemModel({.blank_terms = SbasTerms(),
                     .earth = kGalileoEarth,
                     .orbit_height_m = kSynchronousHeightM,
                     .fit_interval_h = 1,
                     .worst_health = 63,
                     .legacy_message = "SBAS",
                     .time_step_ns = sbas::kEphemerisTimeStepNs,
                     .af0 = sbas::kAf0,
                     .af1 = sbas::kAf1,
                     .schedule = {240, -120, 120},
                     .least_spacing_s = 128,
                     .only_adds = true,
                     .typical_errors_m = {1, 3, 2, 2}}) {}

  std::vector<Signal> signals() const override { return {kSbasL1}; }

  // RTCA DO-229, A.4.4.11. The clock terms hold relativity already. A parabola soon leaves the orbit, so the
  // satellite stops after an hour.
  SatelliteState orbit_state(const Ephemeris& p, double tk_s) const override {
    const auto& terms = p.as<SbasTerms>();
    tk_s = std::clamp(tk_s, -3600.0, 3600.0);
    return {terms.ecef_m + tk_s * (terms.ecef_mps + tk_s / 2 * terms.ecef_mps2)};
  }

  void move_orbit(Ephemeris& p, GpsTime toe) const override {
    const double tk_s = seconds_from_ns(toe - p.toe);
    auto& terms = p.as<SbasTerms>();
    terms.ecef_m = orbit_state(p, tk_s).ecef_m;
    terms.ecef_mps += tk_s * terms.ecef_mps2;
    p.toe = toe;
  }

  std::optional<std::string> orbit_fault(const Ephemeris& p) const override {
    const double radius_km = p.as<SbasTerms>().ecef_m.norm() / 1e3;
    if (std::abs(radius_km - 42'164) < 1000) return std::nullopt;
    return fmt::format("{:.0f} km from the Earth's centre is not a geostationary orbit", radius_km);
  }

  // A receiver keeps a set for six minutes (table 2-1).
  TimeSpan fitted_span(const Ephemeris& p) const override {
    return {p.toe - 360 * kNsPerSecond, p.toe + 360 * kNsPerSecond};
  }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    auto& terms = p.as<SbasTerms>();
    visit("aGf0", p.af0_s, sbas::kAf0);
    visit("aGf1", p.af1_sps, sbas::kAf1);
    for (int axis = 0; axis < 3; ++axis) {
      visit("position", terms.ecef_m[axis], sbas::kPosition[axis]);
      visit("velocity", terms.ecef_mps[axis], sbas::kVelocity[axis]);
      visit("acceleration", terms.ecef_mps2[axis], sbas::kAcceleration[axis]);
    }
  }

  bool is_healthy(const Ephemeris& p, char /*band*/) const override {
    return (sbas::service_flags(p) & sbas::kRangingOff) == 0 && sbas::ura_index(p) != SbasTerms::kNoRanging;
  }

  void clear_group_delays(Ephemeris& /*p*/) const override {}

  std::vector<Ephemeris> nominal_orbits() const override { return nominal_sbas_orbits(); }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                          const LeapTable& /*leaps*/) const override {
    const StateVector state = state_vector_at(orbit, toe);
    Ephemeris p = Ephemeris::blank(orbit.satellite);
    p.toe = p.toc = toe;
    p.terms = SbasTerms{state.ecef_m, state.ecef_mps, state.ecef_mps2,
                        static_cast<int>(floor_mod(number, 256)), orbit.as<SbasTerms>().ura_index};
    return quantised(p);
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    auto& terms = p.as<SbasTerms>();
    rows.need_rows(4);
    p.toe = p.toc;
    for (int axis = 0; axis < 3; ++axis) {
      terms.ecef_m[axis] = 1e3 * rows.number(1 + axis, 0, "the position");
      terms.ecef_mps[axis] = 1e3 * rows.number(1 + axis, 1, "the velocity");
      terms.ecef_mps2[axis] = 1e3 * rows.number(1 + axis, 2, "the acceleration");
    }
    p.health = rows.bounded(1, 3, "the health", 0, 63);
    terms.ura_index = ura_index_of(rows.number_or_zero(2, 3, "the accuracy"));
    terms.iodn = rows.bounded(3, 3, "IODN", 0, 255);
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view /*message*/, GpsTime sent) const override {
    const auto& terms = p.as<SbasTerms>();
    RinexRows rows = {{p.af0_s, p.af1_sps, seconds_from_toe_week(p, sent)}};
    const std::array<double, 3> flags = {
        static_cast<double>(p.health),
        terms.ura_index == SbasTerms::kNoRanging ? 32'767 : nominal_ura_m(terms.ura_index),
        static_cast<double>(terms.iodn)};
    for (int axis = 0; axis < 3; ++axis)
      rows.push_back(
          {terms.ecef_m[axis] / 1e3, terms.ecef_mps[axis] / 1e3, terms.ecef_mps2[axis] / 1e3, flags[axis]});
    return rows;
  }
};

}  // namespace

const SystemModel& sbas_model() {
  static const SbasModel model;
  return model;
}

}  // namespace navforge::gnss
