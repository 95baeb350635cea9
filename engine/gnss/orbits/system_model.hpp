#pragma once

#include <functional>

#include "navforge/engine/gnss/orbits/field.hpp"
#include "navforge/engine/gnss/orbits/rinex_record.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {

struct Signal;

/// The constants with which a system's ICD turns an ephemeris into a position and a clock.
struct EarthModel {
  double mu_m3ps2;
  double rate_radps;
  double relativity_f;  // seconds per square root of metres
};
inline constexpr EarthModel kGpsEarth = {3.986005e14, kEarthRateRadps,
                                         -4.442807633e-10};  // IS-GPS-200, table 20-IV
inline constexpr EarthModel kGalileoEarth = {3.986004418e14, kEarthRateRadps, -4.442807309e-10};
inline constexpr EarthModel kBeidouEarth = {3.986004418e14, 7.292115e-5, -4.442807309e-10};
inline constexpr EarthModel kGlonassEarth = kBeidouEarth;

inline constexpr double kSynchronousHeightM = 35'786e3;

/// On the system's own clock, turn n of the nominal constellation starts at first_s + n period_s.
struct IssueSchedule {
  int64_t period_s = 3600;
  int64_t first_s = -1800;
  int64_t toe_s = 1800;  // into the turn
};

using TermVisitor = std::function<void(std::string_view name, double& value, const Field& field)>;

/// All that differs between systems. The defaults suit one with Keplerian orbits.
class SystemModel {
 public:
  struct Constants {
    SystemTerms blank_terms;
    EarthModel earth;
    double orbit_height_m;
    int fit_interval_h;
    int worst_health;                 // everything is flagged
    std::string_view legacy_message;  // in RINEX 4
    int64_t time_step_ns;             // of toe and toc
    Field af0;
    Field af1;
    std::optional<Field> gps_offset;  // that tells the system's offset from GPS time
    IssueSchedule schedule;
    /// A fresh upload has a toe a little before that of the set it replaces (IS-GPS-200, 20.3.4.5). Of two
    /// toes that are closer than this, the later is dropped.
    int64_t least_spacing_s = 900;
    bool fits_after_toe = false;  // not around it
    bool only_adds = false;       // to other systems, so that one satellite makes a sky
    /// The RMS error of its broadcast orbit (radial, along the track and across it) and of its clock.
    std::array<double, 4> typical_errors_m = {0.15, 1.0, 0.45, 0.5};
  };

  explicit SystemModel(Constants of_system) : constants(std::move(of_system)) {}
  virtual ~SystemModel() = default;

  virtual std::vector<Signal> signals() const = 0;

  /// The position `tk_s` after toe, and what the orbit adds to the clock.
  virtual SatelliteState orbit_state(const Ephemeris& p, double tk_s) const;
  virtual void move_orbit(Ephemeris& p, GpsTime toe) const;
  /// Why it cannot be an orbit of this system.
  virtual std::optional<std::string> orbit_fault(const Ephemeris& p) const = 0;
  virtual TimeSpan fitted_span(const Ephemeris& p) const;
  /// For which the system sets its power.
  virtual double orbit_height_m(double /*range_m*/) const { return constants.orbit_height_m; }

  /// Visits each number that the messages hold.
  virtual void visit_terms(Ephemeris& p, const TermVisitor& visit) const = 0;
  virtual bool is_healthy(const Ephemeris& p, char /*band*/) const { return p.health == 0; }
  virtual void clear_group_delays(Ephemeris& p) const = 0;
  /// The group delay of the ionosphere-free combination that precise clocks refer to.
  virtual double precise_clock_delay_s(const Ephemeris& /*p*/) const { return 0; }
  /// Those that only the modern messages hold.
  virtual std::span<std::optional<double>> modern_delays_s(Ephemeris& /*p*/) const { return {}; }
  /// Gives `fresh` another issue number if it has that of `old`, since a receiver notices new data only by
  /// it.
  virtual void renumber(const Ephemeris& /*old*/, Ephemeris& /*fresh*/) const {}

  /// The built-in satellites, in order, as Keplerian elements at the start of week 0. Their clocks are zero.
  virtual std::vector<Ephemeris> nominal_orbits() const = 0;
  virtual Ephemeris nominal_issue(const Ephemeris& orbit, GpsTime toe, int64_t number,
                                  const LeapTable& leaps) const = 0;

  /// Reads what follows toc, af0 and af1.
  virtual void read_rows(const RinexRecord& rows, NavigationRecord& record) const = 0;
  /// `sent` is on the system's own scale. For a modern message, `p` is with_cnav_times().
  virtual RinexRows rows_of(const Ephemeris& p, std::string_view message, GpsTime sent) const = 0;
  virtual std::string_view legacy_message(SatelliteId /*satellite*/) const {
    return constants.legacy_message;
  }
  /// Brings one satellite's records, sorted by toe, to the meaning that its terms have here.
  virtual void reconcile(std::span<NavigationRecord> /*sorted*/) const {}
  /// Whether a record of the signal's message shows that the satellite sends the signal.
  virtual bool shows_sender(const Ephemeris& /*p*/, const Signal& /*signal*/) const { return true; }

  const Constants constants;

 protected:
  /// The fields in which the Keplerian systems differ.
  struct KeplerFields {
    Field af2;
    Field delta_n;
    Field omega_dot;
    Field angle_harmonic;
    Field radius_harmonic;
  };
  static const KeplerFields kLnavFields;
  void visit_kepler(Ephemeris& p, const KeplerFields& fields, const TermVisitor& visit) const;
  void visit_modern_delays(Ephemeris& p, const Field& field, const TermVisitor& visit) const;
  /// A fault, unless sqrt(A) is within `reach` of `sqrt_a` and the eccentricity at most `most_e`.
  static std::optional<std::string> unless_near(const Ephemeris& p, double sqrt_a, double reach,
                                                double most_e);
  static std::optional<std::string> unless_synchronous(const Ephemeris& p) {
    return unless_near(p, 6493, 100, 0.15);
  }
};

inline const SystemModel& model_of(System system) { return facts_of(system).model(); }
inline const SystemModel::Constants& constants_of(System system) { return model_of(system).constants; }

}  // namespace navforge::gnss
