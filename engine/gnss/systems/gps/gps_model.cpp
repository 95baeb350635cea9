#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/nominal_orbits.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/systems/gps/cnav_terms.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::gnss {
namespace {

// IS-GPS-200, table 30-IV: the least value says that there is none. Writers also leave it blank.
std::optional<double> read_cnav_delay_s(const RinexRecord& rows, size_t row, size_t field) {
  const std::optional<double> delay_s = rows.optional_number(row, field, "a group delay");
  return delay_s && cnav::kDelay.count(*delay_s) != cnav::kDelay.count(-1) ? delay_s : std::nullopt;
}

// RINEX 4.00, the records CNAV and CNV2.
void read_cnav_rows(const RinexRecord& rows, bool is_cnav2, Ephemeris& p) {
  rows.need_rows(is_cnav2 ? 10 : 9);
  read_kepler_rows(rows, p, false);
  p.a_dot_mps = rows.number(1, 0, "A DOT");
  p.delta_n_dot_radps2 = rows.number(5, 1, "Delta n dot");
  p.health = (rows.whole(6, 1, "the health", 63) & (is_cnav2 ? 0b1 : 0b100)) != 0 ? 63 : 0;  // L1's bit
  auto& terms = p.as<GpsTerms>();
  terms.iodc = static_cast<int>(floor_mod(p.toe.ns / kCnavTimeStepNs, 239));
  terms.ura_index = rows.bounded(6, 0, "URAI_ED", 0, 15);
  auto& delays_s = terms.known_delays_s;
  delays_s[GpsTerms::kCnavTgd] = read_cnav_delay_s(rows, 6, 2);
  terms.tgd_s = delays_s[GpsTerms::kCnavTgd].value_or(0);
  for (size_t i = 0; i < (is_cnav2 ? 6 : 4); ++i)
    delays_s[GpsTerms::kIscL1Ca + i] = read_cnav_delay_s(rows, 7 + i / 4, i % 4);
}

RinexRows cnav_rows(const Ephemeris& p, bool is_cnav2, GpsTime sent) {
  const cnav::Status status = cnav::status_of(p);
  const auto delay_s = [&](GpsTerms::Delay delay) { return p.as<GpsTerms>().delay_s(delay); };
  RinexRows rows = kepler_rows(p, 0);
  rows[3][0] = seconds_from_ns(status.predicted_at.ns_of_week());
  rows[5] = {p.i_dot_radps, 0, status.ura_ned[0], status.ura_ned[1]};
  rows.push_back({status.ura_ed, is_cnav2 ? status.health >> 2 : status.health, delay_s(GpsTerms::kCnavTgd),
                  status.ura_ned[2]});
  rows.push_back({delay_s(GpsTerms::kIscL1Ca), delay_s(GpsTerms::kIscL2c), delay_s(GpsTerms::kIscL5I),
                  delay_s(GpsTerms::kIscL5Q)});
  if (is_cnav2) rows.push_back({delay_s(GpsTerms::kIscL1cData), delay_s(GpsTerms::kIscL1cPilot)});
  rows.push_back({seconds_from_toe_week(p, sent), status.predicted_at.week()});
  return rows;
}

// QZSS has GPS's messages.
class GpsModel final : public SystemModel {
 public:
  explicit GpsModel(bool is_qzss)
      : SystemModel({.blank_terms = GpsTerms(),
                     .earth = kGpsEarth,
                     .orbit_height_m = is_qzss ? kSynchronousHeightM : 20'200e3,
                     .fit_interval_h = is_qzss ? 2 : 4,
                     .worst_health = 63,
                     .legacy_message = "LNAV",
                     .time_step_ns = lnav::kEphemerisTimeStepNs,
                     .af0 = lnav::kAf0,
                     .af1 = lnav::kAf1,
                     .schedule = is_qzss ? IssueSchedule() : IssueSchedule{7200, -3600, 3600},
                     .only_adds = is_qzss}),
        is_qzss_(is_qzss) {}

  std::vector<Signal> signals() const override {
    if (is_qzss_) return {kQzssL1Ca, kQzssL1c, kQzssL2c, kQzssL5};
    return {kGpsL1Ca, kGpsL2c, kGpsL5, kGpsL1c};
  }

  std::optional<std::string> orbit_fault(const Ephemeris& p) const override {
    return is_qzss_ ? unless_synchronous(p) : unless_near(p, 5150, 250, 0.1);
  }

  void visit_terms(Ephemeris& p, const TermVisitor& visit) const override {
    visit_kepler(p, kLnavFields, visit);
    visit("TGD", p.as<GpsTerms>().tgd_s, lnav::kTgd);
    visit_modern_delays(p, cnav::kDelay, visit);
  }

  // QZSS's low bits are for its other signals, and one is always set on some healthy satellites.
  bool is_healthy(const Ephemeris& p, char /*band*/) const override {
    return (is_qzss_ ? p.health & 0b110000 : p.health) == 0;
  }

  void clear_group_delays(Ephemeris& p) const override {
    p.as<GpsTerms>().tgd_s = 0;
    p.as<GpsTerms>().known_delays_s = {};
  }

  std::span<std::optional<double>> modern_delays_s(Ephemeris& p) const override {
    return p.as<GpsTerms>().known_delays_s;
  }

  void renumber(const Ephemeris& old, Ephemeris& fresh) const override {
    if (fresh.as<GpsTerms>().iode() == old.as<GpsTerms>().iode()) fresh.as<GpsTerms>().iodc ^= 0x80;
  }

  std::vector<Ephemeris> nominal_orbits() const override {
    return all_quantised(is_qzss_ ? nominal_qzss_orbits() : nominal_gps_orbits());
  }

  Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                          const LeapTable& /*leaps*/) const override {
    Ephemeris p = issued_at(orbit, toe);
    // Issues from 240 up are kept for fit intervals of more than 4 hours (table 20-XI).
    p.as<GpsTerms>().iodc = static_cast<int>(floor_mod(number + 7 * p.satellite.prn, 240));
    return p;
  }

  void read_rows(const RinexRecord& rows, NavigationRecord& record) const override {
    Ephemeris& p = record.ephemeris;
    if (record.is_modern()) return read_cnav_rows(rows, record.message == "CNV2", p);
    rows.need_rows(8);
    read_kepler_rows(rows, p);
    auto& terms = p.as<GpsTerms>();
    terms.ura_index = ura_index_of(rows.number_or_zero(6, 0, "the accuracy"));
    terms.tgd_s = rows.number(6, 2, "TGD");
    terms.codes_on_l2 = rows.bounded(5, 1, "the L2 code flag", 0, 3);
    terms.l2p_data_off = rows.number_or_zero(5, 3, "the L2 P data flag") != 0;
    p.health = std::min(rows.whole(6, 1, "the health", 255), 63);
    // Receivers reject an IODC and an IODE that differ.
    terms.iodc = rows.bounded(6, 3, "IODC", 0, 1023) / 256 * 256 + rows.whole(1, 0, "IODE", 1023) % 256;
    if (!is_qzss_) p.fit_interval_h = rows.bounded(7, 1, "the fit interval", 4, 146);
  }

  RinexRows rows_of(const Ephemeris& p, std::string_view message, GpsTime sent) const override {
    if (message != "LNAV") return cnav_rows(p, message == "CNV2", sent);
    const auto& terms = p.as<GpsTerms>();
    RinexRows rows = kepler_rows(p, terms.iode());
    rows[5] = {p.i_dot_radps, terms.codes_on_l2, toe_week(p), terms.l2p_data_off ? 1 : 0};
    rows.push_back({nominal_ura_m(terms.ura_index), p.health, terms.tgd_s, terms.iodc});
    rows.push_back({seconds_from_toe_week(p, sent),
                    is_qzss_ ? 0 : p.fit_interval_h});  // QZSS has a flag, and 0 is two hours
    return rows;
  }

  // Block IIR-M sends CNAV on L2C alone. Its corrections for L5 are blank, or zero where that for L2C is not.
  bool shows_sender(const Ephemeris& p, const Signal& signal) const override {
    const auto& delays_s = p.as<GpsTerms>().known_delays_s;
    if (is_qzss_ || signal.centre_hz != kGpsL5Hz) return true;
    return delays_s[GpsTerms::kIscL5Q] &&
           (delays_s[GpsTerms::kIscL5Q] != 0 || delays_s[GpsTerms::kIscL5I] != 0 ||
            delays_s[GpsTerms::kIscL2c] == 0);
  }

 private:
  bool is_qzss_;
};

}  // namespace

double GpsTerms::delay_s(Delay delay) const {
  constexpr std::array<double, kDelayCount> kCarriersHz = {0,        kGpsL1Hz, kGpsL2Hz, kGpsL5Hz,
                                                           kGpsL5Hz, kGpsL1Hz, kGpsL1Hz};
  if (const std::optional<double>& known_s = known_delays_s[delay]) return *known_s;
  if (delay == kCnavTgd) return tgd_s;
  const double ratio = kGpsL1Hz / kCarriersHz[delay];
  return cnav::kDelay.rounded(tgd_s * (1 - ratio * ratio));
}

const SystemModel& gps_model() {
  static const GpsModel model(false);
  return model;
}

const SystemModel& qzss_model() {
  static const GpsModel model(true);
  return model;
}

}  // namespace navforge::gnss
