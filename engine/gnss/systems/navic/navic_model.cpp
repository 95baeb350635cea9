#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"

namespace navforge::gnss {
namespace {

class NavicModel final : public SystemModel {
 public:
  NavicModel()
      : SystemModel({.blank_terms = NavicTerms(),
                     .earth = kGpsEarth,
                     .orbit_height_m = kSynchronousHeightM,
                     .fit_interval_h = 4,
                     .worst_health = 3,
                     .legacy_message = "LNAV",
                     .time_step_ns = lnav::kEphemerisTimeStepNs,
                     .af0 = lnav::kAf0,
                     .af1 = lnav::kAf1,
                     .schedule = {7200, -3600, 3600},
                     .only_adds = true,
                     .typical_errors_m = {1.5, 3, 2, 2}}) {}

  std::vector<Signal> signals() const override { return {kNavicL5}; }

  std::optional<std::string> orbit_fault(const Ephemeris& p) const override { return unless_synchronous(p); }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    visit_kepler(p, {lnav::kAf2, navic::kRate, navic::kRate, navic::kAngleHarmonic, navic::kRadiusHarmonic},
                 visit);
    visit("TGD", p.as<NavicTerms>().tgd_s, lnav::kTgd);
  }

  // The low bit is for the S band.
  bool is_healthy(const Ephemeris& p, char /*band*/) const override { return (p.health & 0b10) == 0; }

  void clear_group_delays(Ephemeris& p) const override { p.as<NavicTerms>().tgd_s = 0; }

  void renumber(const Ephemeris& old, Ephemeris& fresh) const override {
    if (fresh.as<NavicTerms>().iodec == old.as<NavicTerms>().iodec) fresh.as<NavicTerms>().iodec ^= 0x80;
  }

  std::vector<Ephemeris> nominal_orbits() const override { return all_quantised(nominal_navic_orbits()); }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                          const LeapTable& /*leaps*/) const override {
    Ephemeris p = issued_at(orbit, toe);
    p.as<NavicTerms>().iodec =
        static_cast<int>(floor_mod(number, 12));  // these are for sets of two hours (table 29)
    return p;
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    rows.need_rows(8);
    read_kepler_rows(rows, p);
    p.health = rows.bounded(6, 1, "the health", 0, 3);
    p.terms = NavicTerms{rows.bounded(1, 0, "IODEC", 0, 255),
                         ura_index_of(rows.number_or_zero(6, 0, "the accuracy")), rows.number(6, 2, "TGD")};
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view /*message*/, GpsTime sent) const override {
    const auto& terms = p.as<NavicTerms>();
    RinexRows rows = kepler_rows(p, terms.iodec);
    rows[5] = {p.i_dot_radps, 0, toe_week(p), 0};
    rows.push_back({nominal_ura_m(terms.ura_index), p.health, terms.tgd_s, 0});
    rows.push_back({seconds_from_toe_week(p, sent)});
    return rows;
  }
};

}  // namespace

const SystemModel& navic_model() {
  static const NavicModel model;
  return model;
}

}  // namespace navforge::gnss
