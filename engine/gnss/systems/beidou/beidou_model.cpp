#include <Eigen/Geometry>

#include "navforge/engine/gnss/orbits/kepler.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav_terms.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

namespace navforge::gnss {
namespace {

// BDS-SIS-ICD-B1I, table 5-11: a GEO's elements are in the Earth-fixed frame of toe, tilted about its x axis.
Eigen::Matrix3d ecef_R_tilted(double tk_s) {
  return Eigen::AngleAxisd(-kBeidouEarth.rate_radps * tk_s, Eigen::Vector3d::UnitZ()).matrix() *
         Eigen::AngleAxisd(5 * kRadPerDeg, Eigen::Vector3d::UnitX()).matrix();
}

// `p` has been moved on by `tk_s` as if its frame had turned about its own z axis, not the Earth's.
void retilt(Ephemeris& p, double tk_s) {
  const double node_rad = node_at_toe_rad(p);
  const double old_node_rad = node_rad + kBeidouEarth.rate_radps * tk_s;
  const Eigen::Matrix3d new_R_old = ecef_R_tilted(0).transpose() * ecef_R_tilted(tk_s);
  const Eigen::Matrix3d new_R_plane = new_R_old *
                                      Eigen::AngleAxisd(old_node_rad, Eigen::Vector3d::UnitZ()).matrix() *
                                      Eigen::AngleAxisd(p.i0_rad, Eigen::Vector3d::UnitX()).matrix();
  const Eigen::Vector3d normal = new_R_plane.col(2);
  const Eigen::Vector3d node = Eigen::Vector3d::UnitZ().cross(normal).normalized();
  const Eigen::Vector3d summit = normal.cross(node);
  const double shift_rad = std::atan2(summit.dot(new_R_plane.col(0)), node.dot(new_R_plane.col(0)));
  p.i0_rad = std::atan2(summit.z(), normal.z());
  p.omega0_rad = within_half_turn(p.omega0_rad + std::atan2(node.y(), node.x()) - node_rad);
  p.omega_rad = within_half_turn(p.omega_rad + shift_rad);

  const Eigen::Vector3d turn_radps =
      p.omega_dot_radps * new_R_old.col(2) + p.i_dot_radps * new_R_plane.col(0);
  p.i_dot_radps = turn_radps.dot(node);
  p.omega_dot_radps = turn_radps.dot(summit) / summit.z();
  p.delta_n_radps += turn_radps.dot(normal) - p.omega_dot_radps * normal.z();

  const auto shift_harmonic = [&](double& cosine, double& sine) {
    const Eigen::Vector2d shifted = Eigen::Rotation2Dd(2 * shift_rad) * Eigen::Vector2d(cosine, sine);
    cosine = shifted.x();
    sine = shifted.y();
  };
  shift_harmonic(p.cuc_rad, p.cus_rad);
  shift_harmonic(p.crc_m, p.crs_m);
  shift_harmonic(p.cic_rad, p.cis_rad);
}

// RINEX 4.00, the records CNV1, CNV2 and CNV3. The terms of D1 are for a satellite that has no record of it.
void read_bcnav_rows(const RinexRecord& rows, bool is_b2b, Ephemeris& p) {
  rows.need_rows(is_b2b ? 9 : 10);
  read_kepler_rows(rows, p);
  p.a_dot_mps = rows.number(1, 0, "A DOT");
  p.delta_n_dot_radps2 = rows.number(5, 1, "Delta n dot");
  p.health = rows.number(is_b2b ? 7 : 8, 1, "the health") != 0 ? 1 : 0;
  auto& terms = p.as<BeidouTerms>();
  const auto read_delay = [&](BeidouTerms::Delay delay, size_t field) {
    terms.known_delays_s[delay] = rows.optional_number(7, field, "a group delay");
  };
  if (is_b2b) return read_delay(BeidouTerms::kTgdB2b, 3);
  read_delay(BeidouTerms::kIscB1cData, 0);
  read_delay(BeidouTerms::kIscB2aData, 1);
  read_delay(BeidouTerms::kTgdB1cPilot, 2);
  read_delay(BeidouTerms::kTgdB2aPilot, 3);
  terms.tgd1_s = beidou::kTgd.rounded(terms.delay_s(BeidouTerms::kTgdB1cPilot));
  terms.tgd2_s = beidou::kTgd.rounded(terms.delay_s(BeidouTerms::kTgdB2aPilot));
}

RinexRows bcnav_rows(const Ephemeris& p, std::string_view message, GpsTime sent) {
  const bcnav::Status status = bcnav::status_of(p);
  const auto delay_s = [&](BeidouTerms::Delay delay) { return p.as<BeidouTerms>().delay_s(delay); };
  const std::nullopt_t blank = std::nullopt;
  RinexRows rows = kepler_rows(p, 0);
  rows[5] = {p.i_dot_radps, 0, bcnav::orbit_type(p), seconds_from_ns(status.predicted_at.ns_of_week())};
  rows.push_back(
      {status.orbit_accuracy, status.clock_accuracy[0], status.clock_accuracy[1], status.clock_accuracy[2]});
  if (message == "CNV3") {
    rows.push_back(
        {status.monitoring_accuracy, p.health, status.integrity_flags, delay_s(BeidouTerms::kTgdB2b)});
    rows.push_back({seconds_from_toe_week(p, sent)});
    return rows;
  }
  rows.push_back({blank, blank, delay_s(BeidouTerms::kTgdB1cPilot), delay_s(BeidouTerms::kTgdB2aPilot)});
  rows.back()[message == "CNV1" ? 0 : 1] =
      delay_s(message == "CNV1" ? BeidouTerms::kIscB1cData : BeidouTerms::kIscB2aData);
  rows.push_back({status.monitoring_accuracy, p.health, status.integrity_flags, status.iodc});
  rows.push_back({seconds_from_toe_week(p, sent), blank, blank, status.iodc % 256});
  return rows;
}

class BeidouModel final : public SystemModel {
 public:
  BeidouModel()
      : SystemModel({.blank_terms = BeidouTerms(),
                     .earth = kBeidouEarth,
                     .orbit_height_m = 21'528e3,
                     .fit_interval_h = 2,
                     .worst_health = 1,
                     .legacy_message = "D1",
                     .time_step_ns = beidou::kEphemerisTimeStepNs,
                     .af0 = beidou::kAf0,
                     .af1 = beidou::kAf1,
                     .gps_offset = beidou::kGpsOffsetA0,
                     .typical_errors_m = {0.2, 0.8, 0.5, 0.6}}) {}

  std::vector<Signal> signals() const override {
    return {kBeidouB1I, kBeidouB2I, kBeidouB3I, kBeidouB1C, kBeidouB2a, kBeidouB2b};
  }

  SatelliteState orbit_state(const Ephemeris& p, double tk_s) const override {
    if (!is_beidou_geo(p.satellite)) return SystemModel::orbit_state(p, tk_s);
    const SatelliteState tilted = kepler_state(p, tk_s, 0);
    return {ecef_R_tilted(tk_s) * tilted.ecef_m, tilted.clock_s};
  }

  // A GEO's elements are turned into the tilted frame of the new toe.
  void move_orbit(Ephemeris& p, GpsTime toe) const override {
    const double tk_s = seconds_from_ns(toe - p.toe);
    move_elements(p, toe);
    if (is_beidou_geo(p.satellite) && tk_s != 0) retilt(p, tk_s);
  }

  std::optional<std::string> orbit_fault(const Ephemeris& p) const override {
    return !is_beidou_geo(p.satellite) && p.sqrt_a < 6000 ? unless_near(p, 5283, 100, 0.1)
                                                          : unless_synchronous(p);
  }

  // From the ground, the MEOs are within 28,000 km and the others beyond 35,000.
  double orbit_height_m(double range_m) const override {
    return range_m < 35'000e3 ? constants.orbit_height_m : kSynchronousHeightM;
  }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    visit_kepler(
        p, {beidou::kAf2, lnav::kDeltaN, lnav::kOmegaDot, beidou::kAngleHarmonic, beidou::kRadiusHarmonic},
        visit);
    visit("TGD1", p.as<BeidouTerms>().tgd1_s, beidou::kTgd);
    visit("TGD2", p.as<BeidouTerms>().tgd2_s, beidou::kTgd);
    visit_modern_delays(p, beidou::kCnavDelay, visit);
  }

  void clear_group_delays(Ephemeris& p) const override {
    auto& terms = p.as<BeidouTerms>();
    terms = {terms.aode, terms.aodc, terms.ura_index};
  }

  // B1I and B3I.
  double precise_clock_delay_s(const Ephemeris& p) const override {
    return p.as<BeidouTerms>().tgd1_s / (1 - std::pow(kBeidouB3I.centre_hz / kBeidouB1I.centre_hz, 2));
  }

  std::span<std::optional<double>> modern_delays_s(Ephemeris& p) const override {
    return p.as<BeidouTerms>().known_delays_s;
  }

  std::vector<Ephemeris> nominal_orbits() const override { return all_quantised(nominal_beidou_orbits()); }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                          const LeapTable& /*leaps*/) const override {
    Ephemeris p =
        is_beidou_geo(orbit.satellite) ? quantised(referred_to(orbit, toe, toe)) : issued_at(orbit, toe);
    // The hours since a daily upload, for both clock and orbit.
    p.as<BeidouTerms>().aode = p.as<BeidouTerms>().aodc =
        static_cast<int>(1 + floor_mod(number + p.satellite.prn, 24));
    return p;
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    if (record.is_modern()) return read_bcnav_rows(rows, record.message == "CNV3", p);
    rows.need_rows(8);
    read_kepler_rows(rows, p);
    p.health = rows.number(6, 1, "SatH1") != 0 ? 1 : 0;
    p.terms = BeidouTerms{rows.bounded(1, 0, "AODE", 0, 31), rows.bounded(7, 1, "AODC", 0, 31),
                          ura_index_of(rows.number_or_zero(6, 0, "the accuracy")), rows.number(6, 2, "TGD1"),
                          rows.number_or_zero(6, 3, "TGD2")};
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view message, GpsTime sent) const override {
    if (message != legacy_message(p.satellite)) return bcnav_rows(p, message, sent);
    const auto& terms = p.as<BeidouTerms>();
    RinexRows rows = kepler_rows(p, terms.aode);
    rows[5] = {p.i_dot_radps, 0, toe_week(p) - beidou::kFirstGpsWeek, 0};
    rows.push_back({nominal_ura_m(terms.ura_index), p.health, terms.tgd1_s, terms.tgd2_s});
    rows.push_back({seconds_from_toe_week(p, sent), terms.aodc});
    return rows;
  }

  std::string_view legacy_message(SatelliteId satellite) const override {
    return is_beidou_geo(satellite) ? "D2" : "D1";
  }
};

}  // namespace

const SystemModel& beidou_model() {
  static const BeidouModel model;
  return model;
}

}  // namespace navforge::gnss
