#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

namespace navforge::gnss {
namespace {

constexpr int kLastSisaIndex = 125;

// OS SIS ICD, 5.1.12. RINEX's -1 m is index 255: there is no prediction.
double sisa_m(int sisa_index) {
  if (sisa_index > kLastSisaIndex) return -1;
  if (sisa_index >= 100) return 2 + 0.16 * (sisa_index - 100);
  if (sisa_index >= 75) return 1 + 0.04 * (sisa_index - 75);
  return sisa_index >= 50 ? 0.5 + 0.02 * (sisa_index - 50) : 0.01 * sisa_index;
}

int sisa_index_of(double accuracy_m) {
  int index = 0;
  while (index <= kLastSisaIndex && sisa_m(index) < accuracy_m - 1e-3) ++index;
  return accuracy_m < 0 || index > kLastSisaIndex ? 255 : index;
}

class GalileoModel final : public SystemModel {
 public:
  // It has a new set every ten minutes, which is never sent before its toe.
  GalileoModel()
      : SystemModel({.blank_terms = GalileoTerms(),
                     .earth = kGalileoEarth,
                     .orbit_height_m = 23'222e3,
                     .fit_interval_h = 3,
                     .worst_health = 511,
                     .legacy_message = "INAV",
                     .time_step_ns = galileo::kEphemerisTimeStepNs,
                     .af0 = galileo::kAf0,
                     .af1 = galileo::kAf1,
                     .gps_offset = galileo::kGpsOffsetA0,
                     .schedule = {600, 0, 0},
                     .least_spacing_s = 60,
                     .fits_after_toe = true,
                     .typical_errors_m = {0.1, 0.25, 0.18, 0.1}}) {}

  std::vector<Signal> signals() const override {
    return {kGalileoE1, kGalileoE5a, kGalileoE5b, kGalileoE5, kGalileoE6};
  }

  // E14 and E18 were left at e = 0.17.
  std::optional<std::string> orbit_fault(const Ephemeris& p) const override {
    return unless_near(p, 5400, 200, 0.2);
  }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    KeplerFields fields = kLnavFields;
    fields.af2 = galileo::kAf2;
    visit_kepler(p, fields, visit);
    visit("BGD E5a/E1", p.as<GalileoTerms>().bgd_e5a_s, galileo::kBgd);
    visit("BGD E5b/E1", p.as<GalileoTerms>().bgd_e5b_s, galileo::kBgd);
  }

  // RINEX has three bits for each of E1, E5a and E5b. No open message has E6's, so it goes by E1's.
  bool is_healthy(const Ephemeris& p, char band) const override {
    return (p.health & (band == '5' ? 0070 : band == '7' ? 0700 : band == '8' ? 0770 : 0007)) == 0;
  }

  void clear_group_delays(Ephemeris& p) const override {
    p.as<GalileoTerms>().bgd_e5a_s = p.as<GalileoTerms>().bgd_e5b_s = 0;
  }

  // E1 and E5a.
  double precise_clock_delay_s(const Ephemeris& p) const override {
    return -p.as<GalileoTerms>().fnav_clock_ahead_s();
  }

  void renumber(const Ephemeris& old, Ephemeris& fresh) const override {
    int& issue = fresh.as<GalileoTerms>().iod_nav;
    if (issue % 256 == old.as<GalileoTerms>().iod_nav % 256) issue ^= 0x80;
  }

  std::vector<Ephemeris> nominal_orbits() const override { return all_quantised(nominal_galileo_orbits()); }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                          const LeapTable& /*leaps*/) const override {
    Ephemeris p = issued_at(orbit, toe);
    p.as<GalileoTerms>().iod_nav = static_cast<int>(floor_mod(number, 128));
    return p;
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    rows.need_rows(8);
    read_kepler_rows(rows, p);
    const int sources = rows.bounded(5, 1, "the data sources", 0, 1023);
    const bool fnav = (sources & 0x300) != 0 ? (sources & 0x200) == 0 : (sources & 0b111) == 0b010;
    record.message = fnav ? "FNAV" : "INAV";
    p.terms = GalileoTerms{rows.whole(1, 0, "IODnav", 1023), sisa_index_of(rows.number_or_zero(6, 0, "SISA")),
                           rows.number(6, 2, "BGD E5a/E1"), rows.number_or_zero(6, 3, "BGD E5b/E1")};
    if (p.e > 0.1) p.fit_interval_h = 1;  // E14 and E18 stray by tens of metres after that
    // A message tells only of its own signals. The others are taken to be in the same state.
    p.health = rows.whole(6, 1, "the health", 511);
    const int e5a = p.health >> 3 & 0b111;
    if (fnav) {
      p.health |= e5a | e5a << 6;
    } else if (e5a == 0) {
      p.health |= (p.health & p.health >> 6 & 0b111) << 3;
    }
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view /*message*/, GpsTime sent) const override {
    constexpr int kInavOnE1AndE5b = 0x205;
    const auto& terms = p.as<GalileoTerms>();
    RinexRows rows = kepler_rows(p, terms.iod_nav);
    rows[5] = {p.i_dot_radps, kInavOnE1AndE5b, toe_week(p), 0};
    rows.push_back({sisa_m(terms.sisa_index), p.health, terms.bgd_e5a_s, terms.bgd_e5b_s});
    rows.push_back({seconds_from_toe_week(p, sent)});
    return rows;
  }

  // Refers the clocks of F/NAV to I/NAV (OS SIS ICD, 5.1.5). BGD(E1, E5b) comes from the latest I/NAV record.
  // With none, it is taken as that of E5a, which it is usually near.
  void reconcile(std::span<NavigationRecord> sorted) const override {
    std::optional<double> inav_bgd_s;
    for (NavigationRecord& record : sorted) {
      auto& terms = record.ephemeris.as<GalileoTerms>();
      if (record.message != "FNAV") {
        inav_bgd_s = terms.bgd_e5b_s;
        continue;
      }
      if (terms.bgd_e5b_s == 0) terms.bgd_e5b_s = inav_bgd_s.value_or(terms.bgd_e5a_s);
      record.ephemeris.af0_s -= terms.fnav_clock_ahead_s();
    }
  }
};

}  // namespace

const SystemModel& galileo_model() {
  static const GalileoModel model;
  return model;
}

}  // namespace navforge::gnss
