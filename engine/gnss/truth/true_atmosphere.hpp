#pragma once

#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/truth/precise_products.hpp"
#include "navforge/engine/gnss/truth/random_field.hpp"

namespace navforge::gnss {

/// The ionosphere as a thin shell round a spherical Earth. The default is that of SBAS.
struct IonosphereShell {
  double base_radius_m = 6'378'136.3;
  double height_m = 350e3;
};

/// One map of an IONEX file.
struct TecMap {
  IonosphereShell shell;
  double first_lat_deg = 0;
  double lat_step_deg = 0;
  double first_lon_deg = 0;
  double lon_step_deg = 0;  // positive
  Eigen::MatrixXf tecu;     // a row for each latitude

  bool is_global() const { return lon_step_deg * static_cast<double>(tecu.cols() - 1) > 359.9; }
  /// Beyond a regional map, its edge holds.
  double at(double lat_deg, double lon_deg) const;
};

/// A time in which something holds, with a smooth start and end.
struct Episode {
  std::optional<GpsTime> from;  // none: it is there already
  std::optional<GpsTime> to;
  double rise_s = 1;  // after `from`, and to fall after `to`

  /// From 0 to 1.
  double strength_at(GpsTime time) const;
};

/// Extra electrons, in patches that are thousands of kilometres wide and drift.
struct Storm {
  Episode episode;
  double vertical_m = 0;  // their mean delay on L1
  RandomField patches;
};

/// A wedge of electrons that moves along the ground, as in the threat model of GBAS.
struct IonosphereFront {
  Eigen::Vector3d rise_ecef;  // the level direction in which the delay grows, at the place that it passes
  GpsTime passing;            // of its middle
  double slope = 0;           // of the vertical delay on L1
  double width_m = 0;
  double speed_mps = 0;  // against `rise_ecef`, so that the delay grows as it passes

  double vertical_m(GpsTime time, const Eigen::Vector3d& up) const;
};

/// The atmosphere, where that differs from the models that receivers use.
struct TrueAtmosphere {
  std::vector<Tabulated<TecMap>> maps;   // none: Klobuchar's model
  std::optional<RandomField> electrons;  // their typical departure from that model
  std::optional<RandomField> vapour;     // and that of the standard atmosphere's
  std::optional<Storm> storm;
  std::optional<IonosphereFront> front;

  void add_typical_errors(uint64_t seed);
  static RandomField storm_patches(uint64_t seed);

  // Of the code on L1.
  double vertical_ionosphere_m(const Klobuchar& model, GpsTime time, const Geodetic& place) const;
  double ionosphere_m(const Klobuchar& model, GpsTime time, const LineOfSight& line) const;
  /// The wet troposphere against the standard atmosphere's.
  double wet_factor(GpsTime time, const Eigen::Vector3d& place_ecef_m) const;

 private:
  /// What is added to Klobuchar's vertical delay or, with maps, to nothing.
  double added_vertical_m(const Klobuchar& model, GpsTime time, const Eigen::Vector3d& up) const;
  double mapped_tecu(GpsTime time, double lat_deg, double lon_deg) const;
};

}  // namespace navforge::gnss
