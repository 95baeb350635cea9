#include <fmt/core.h>

#include <Eigen/Geometry>

#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass.hpp"

namespace navforge::gnss {
namespace {

class GlonassModel final : public SystemModel {
 public:
  GlonassModel()
      : SystemModel({.blank_terms = GlonassTerms(),
                     .earth = kGlonassEarth,
                     .orbit_height_m = 19'100e3,
                     .fit_interval_h = 1,
                     .worst_health = 1,
                     .legacy_message = "FDMA",
                     .time_step_ns = glonass::kEphemerisTimeStepNs,
                     .af0 = glonass::kTau,
                     .af1 = glonass::kGamma,
                     .gps_offset = glonass::kTauGps,
                     .schedule = {1800, 0, 900},
                     .typical_errors_m = {0.35, 2.4, 0.8, 1.9}}) {}

  std::vector<Signal> signals() const override { return {kGlonassG1, kGlonassG2}; }

  // The clock terms hold relativity already.
  SatelliteState orbit_state(const Ephemeris& p, double tk_s) const override {
    return {integrated(p.as<GlonassTerms>().orbit, tk_s).ecef_m};
  }

  void move_orbit(Ephemeris& p, GpsTime toe) const override {
    GlonassOrbit& orbit = p.as<GlonassTerms>().orbit;
    orbit = integrated(orbit, seconds_from_ns(toe - p.toe));
    p.toe = toe;
  }

  std::optional<std::string> orbit_fault(const Ephemeris& p) const override {
    const GlonassOrbit& orbit = p.as<GlonassTerms>().orbit;
    const Eigen::Vector3d inertial_mps =
        orbit.ecef_mps + Eigen::Vector3d(0, 0, kEarthRateRadps).cross(orbit.ecef_m);
    const double radius_km = orbit.ecef_m.norm() / 1e3;
    const double climb_mps = inertial_mps.dot(orbit.ecef_m.normalized());
    if (std::abs(radius_km - 25'510) > 500 || std::abs(inertial_mps.norm() - 3953) > 80 ||
        std::abs(climb_mps) > 80) {
      return fmt::format(
          "{:.0f} km from the Earth's centre at {:.0f} m/s, climbing at {:.0f} m/s, is not a GLONASS orbit",
          radius_km, inertial_mps.norm(), climb_mps);
    }
    if (orbit.frequency_channel < -7 || orbit.frequency_channel > 6) {
      return fmt::format("its frequency channel is {}, and only -7 to 6 are sent", orbit.frequency_channel);
    }
    return std::nullopt;
  }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    auto& terms = p.as<GlonassTerms>();
    visit("TauN", p.af0_s, glonass::kTau);
    visit("GammaN", p.af1_sps, glonass::kGamma);
    visit("delta TauN", terms.delta_tau_s, glonass::kDeltaTau);
    for (int axis = 0; axis < 3; ++axis) {
      visit("position", terms.orbit.ecef_m[axis], glonass::kPosition);
      visit("velocity", terms.orbit.ecef_mps[axis], glonass::kVelocity);
      visit("acceleration", terms.orbit.lunisolar_ecef_mps2[axis], glonass::kAcceleration);
    }
  }

  void clear_group_delays(Ephemeris& p) const override { p.as<GlonassTerms>().delta_tau_s = 0; }

  // G1 and G2, whose carriers are as 9 to 7.
  double precise_clock_delay_s(const Ephemeris& p) const override {
    return -49.0 / (81 - 49) * p.as<GlonassTerms>().delta_tau_s;
  }

  std::vector<Ephemeris> nominal_orbits() const override { return nominal_glonass_orbits(); }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t /*number*/,
                          const LeapTable& leaps) const override {
    const StateVector state = state_vector_at(orbit, toe);
    Ephemeris p = {.satellite = orbit.satellite,
                   .fit_interval_h = orbit.fit_interval_h,
                   .toc = toe,
                   .toe = toe,
                   .terms = orbit.terms};
    p.as<GlonassTerms>().orbit.ecef_m = state.ecef_m;
    p.as<GlonassTerms>().orbit.ecef_mps = state.ecef_mps;
    return quantised(p, leaps);
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    auto& terms = p.as<GlonassTerms>();
    rows.need_rows(4);
    p.toe = p.toc;
    for (int axis = 0; axis < 3; ++axis) {
      terms.orbit.ecef_m[axis] = 1e3 * rows.number(1 + axis, 0, "the position");
      terms.orbit.ecef_mps[axis] = 1e3 * rows.number(1 + axis, 1, "the velocity");
      terms.orbit.lunisolar_ecef_mps2[axis] = 1e3 * rows.number(1 + axis, 2, "the acceleration");
    }
    p.health = rows.number(1, 3, "the health") != 0 ? 1 : 0;  // writers give B_n, or its top bit
    const auto channel =
        static_cast<int>(std::clamp(rows.number(2, 3, "the frequency number"), -255.0, 255.0));
    terms.orbit.frequency_channel = channel > 128 ? channel - 256 : channel;  // some write an unsigned byte
    terms.age_days = rows.bounded(3, 3, "the age", 0, 31);
    if (rows.row_count() == 4) return;  // RINEX 3.05 added a fifth
    const double delay_s = rows.number_or_zero(4, 1, "the L1/L2 group delay");
    terms.delta_tau_s = std::abs(delay_s) < 1e8 ? delay_s : 0;      // .999999999999e9 is "unknown"
    terms.accuracy_index = rows.bounded(4, 2, "URAI", 0, 15) % 15;  // and so is 15
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view /*message*/, GpsTime sent) const override {
    const auto& [orbit, age_days, accuracy_index, delta_tau_s] = p.as<GlonassTerms>();
    RinexRows rows = {{p.af0_s, p.af1_sps, seconds_from_ns(sent.ns_of_week())}};
    const std::array<int, 3> flags = {p.health, orbit.frequency_channel, age_days};
    for (int axis = 0; axis < 3; ++axis)
      rows.push_back({orbit.ecef_m[axis] / 1e3, orbit.ecef_mps[axis] / 1e3,
                      orbit.lunisolar_ecef_mps2[axis] / 1e3, flags[axis]});
    rows.push_back({std::nullopt, delta_tau_s, accuracy_index});
    return rows;
  }
};

}  // namespace

const SystemModel& glonass_model() {
  static const GlonassModel model;
  return model;
}

}  // namespace navforge::gnss
