#pragma once

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas_message.hpp"

namespace navforge::gnss::sbas {

/// Of the grid points on a meridian, in the order of the mask.
std::vector<int> grid_latitudes_deg(int lon_deg);

/// The grid points within 30 degrees of where the run starts, which serve a receiver for 1,500 km around it.
class IonosphereGrid {
 public:
  explicit IonosphereGrid(const Sky& sky);

  /// Each band's mask, and then its delays.
  size_t message_count() const { return messages_.size(); }
  Message message(size_t number, GpsTime time) const;

 private:
  struct Band {
    int number;
    Bits mask;
    std::vector<Geodetic> points;
  };

  const Sky* sky_;
  std::vector<Band> bands_;
  std::vector<std::pair<size_t, std::optional<int>>>
      messages_;  // a band's index, and a block of delays or else its mask
};

}  // namespace navforge::gnss::sbas
