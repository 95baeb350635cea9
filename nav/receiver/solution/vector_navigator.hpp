#pragma once

#include "navforge/nav/fusion/navigator.hpp"
#include "navforge/nav/receiver/solution/kinematic_filter.hpp"
#include "navforge/nav/receiver/tracking/channel.hpp"

namespace navforge::receiver {

/// The navigation filter of vector tracking. All signals correct it, and it predicts each of them. With an
/// IMU it is the fusion filter, from when that has aligned itself.
class VectorNavigator {
 public:
  /// The configuration outlives it.
  explicit VectorNavigator(const Config& config);

  /// `snapshot` is the epoch's own fix. It is returned if it has a satellite to spare. Otherwise the filter's
  /// is, provided that four satellites are heard.
  std::optional<Fix> update(Epoch& epoch, const std::optional<Fix>& snapshot);

  /// For the last epoch. None if the filter is too unsure to keep the signal within the correlators' reach.
  std::optional<Guidance> guidance(const Channel& channel, int64_t sampled_ns, GpsTime clock_time,
                                   const Broadcasts& broadcasts) const;
  /// At which the fusion filter gave the estimate.
  int64_t coupled_epochs() const { return coupled_epochs_; }

 private:
  void start_inertial();
  void calibrate(const Epoch& epoch, const Fix& snapshot);
  std::optional<fusion::AntennaEstimate> update_inertial(const fusion::RangeEpoch& ranges);
  void choose_estimate(const fusion::RangeEpoch& ranges, bool is_among_walls);
  void find_fault(std::span<Measurement* const> heard, std::span<const Eigen::Array2d> residuals);
  std::optional<Fix> fix_of(std::span<Measurement* const> heard) const;

  const Config& config_;
  std::optional<KinematicFilter> kinematic_;
  std::optional<fusion::Navigator> inertial_;
  std::optional<fusion::ImuSample> next_sample_;
  std::optional<fusion::AntennaEstimate> estimate_;
  int64_t coupled_epochs_ = 0;
  int disagreements_ = 0;  // between the two filters, in a row
  bool has_warned_ = false;
  int64_t calibrated_ns_ = 0;
  std::optional<int64_t> walls_ns_;  // when a reflection was last suspected
  std::map<gnss::SatelliteId, Eigen::Array2d>
      mean_residuals_;  // in sigmas, of the satellites that are steered
  std::set<gnss::SatelliteId> faulty_;
  /// What the atmosphere, the front end and the system's time add to each signal, as the snapshots showed it.
  std::map<std::pair<gnss::SatelliteId, const gnss::Signal*>, double> offsets_m_;
  Eigen::Matrix3d offsets_covariance_enu_m2_ =
      Eigen::Matrix3d::Zero();  // of the position that they stand for
};

}  // namespace navforge::receiver
