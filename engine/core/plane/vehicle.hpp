#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "navforge/engine/core/geodesy/constants.hpp"

namespace navforge {

/// A four-wheel car with Ackermann steering on the front axle.
struct Vehicle {
  double wheelbase_m = 2.7;
  double track_m = 1.6;
  double wheel_radius_m = 0.32;
  double steering_ratio = 15;  // steering wheel to road wheels
  double max_steering_deg = 35;
  double max_acceleration_mps2 = 5;
  double max_braking_mps2 = 9;
  double max_lateral_acceleration_mps2 = 8;

  // The footprint is a rectangle.
  double front_overhang_m = 0.9;
  double rear_overhang_m = 0.9;
  double width_m = 1.85;

  // How it answers commands.
  double max_speed_mps = 40;
  double max_steering_rate_dps = 35;
  double steering_lag_s = 0.1;
  double speed_lag_s = 0.25;
  // Side force over the axle's load: for each radian of slip, and at most.
  double front_cornering_per_rad = 11;
  double rear_cornering_per_rad = 15;
  double grip = 1;

  /// From the rear axle to the front bumper.
  double front_m() const { return wheelbase_m + front_overhang_m; }
  double length_m() const { return rear_overhang_m + front_m(); }

  /// Of its roof above the body's origin, for what hangs over the road. A car is about 0.8 as high as it is
  /// wide.
  double roof_m() const { return std::max(0.0, 0.8 * width_m - wheel_radius_m); }

  /// Of the path of the rear axle's middle.
  double min_turn_radius_m() const { return wheelbase_m / std::tan(max_steering_deg * kRadPerDeg); }
};

/// A 1:10 model racing car.
inline constexpr Vehicle kTenthScaleVehicle{.wheelbase_m = 0.33,
                                            .track_m = 0.25,
                                            .wheel_radius_m = 0.05,
                                            .steering_ratio = 1,
                                            .max_steering_deg = 24,
                                            .max_acceleration_mps2 = 7,
                                            .max_braking_mps2 = 8,
                                            .max_lateral_acceleration_mps2 = 8,
                                            .front_overhang_m = 0.125,
                                            .rear_overhang_m = 0.125,
                                            .width_m = 0.31,
                                            .max_speed_mps = 10,
                                            .max_steering_rate_dps = 185,
                                            .steering_lag_s = 0.04,
                                            .speed_lag_s = 0.08,
                                            .front_cornering_per_rad = 7,
                                            .rear_cornering_per_rad = 9,
                                            .grip = 1.1};

/// A 12 m city bus.
inline constexpr Vehicle kBusVehicle{.wheelbase_m = 6,
                                     .track_m = 2.1,
                                     .wheel_radius_m = 0.48,
                                     .max_acceleration_mps2 = 1.5,
                                     .max_braking_mps2 = 6,
                                     .max_lateral_acceleration_mps2 = 3.5,
                                     .front_overhang_m = 2.7,
                                     .rear_overhang_m = 3.3,
                                     .width_m = 2.55,
                                     .max_speed_mps = 25,
                                     .max_steering_rate_dps = 25,
                                     .steering_lag_s = 0.2,
                                     .speed_lag_s = 0.4};

/// Its size and its response lie between the car's and the model's or the bus's, on logarithmic scales. Below
/// the model its lengths shrink in proportion, and above the bus only its wheelbase grows.
inline Vehicle vehicle_of_size(double wheelbase_m) {
  Vehicle sized;
  const Vehicle& other = wheelbase_m < sized.wheelbase_m ? kTenthScaleVehicle : kBusVehicle;
  const double share = std::min(
      std::log(sized.wheelbase_m / wheelbase_m) / std::log(sized.wheelbase_m / other.wheelbase_m), 1.0);
  const auto blend = [&](double Vehicle::* term) {
    sized.*term *= std::pow(other.*term / sized.*term, share);
  };
  for (const auto length : {&Vehicle::track_m, &Vehicle::wheel_radius_m, &Vehicle::front_overhang_m,
                            &Vehicle::rear_overhang_m, &Vehicle::width_m}) {
    blend(length);
    sized.*length *= std::min(1.0, wheelbase_m / kTenthScaleVehicle.wheelbase_m);
  }
  sized.track_m = std::max(sized.track_m, 0.05);
  sized.width_m = std::max(sized.width_m, 0.05);
  for (const auto term :
       {&Vehicle::max_acceleration_mps2, &Vehicle::max_braking_mps2, &Vehicle::max_lateral_acceleration_mps2,
        &Vehicle::max_speed_mps, &Vehicle::max_steering_rate_dps, &Vehicle::steering_lag_s,
        &Vehicle::speed_lag_s, &Vehicle::front_cornering_per_rad, &Vehicle::rear_cornering_per_rad})
    blend(term);
  sized.wheelbase_m = wheelbase_m;
  return sized;
}

}  // namespace navforge
