#pragma once

#include <list>

#include "navforge/nav/receiver/decoding/dating.hpp"
#include "navforge/nav/receiver/solution/attitude.hpp"
#include "navforge/nav/receiver/solution/fix_solver.hpp"
#include "navforge/nav/receiver/solution/vector_navigator.hpp"
#include "navforge/nav/receiver/tracking/channel.hpp"

namespace navforge::receiver {

/// Keeps the receiver's clock, and turns the channels' readings into measurements and fixes.
class Navigator {
 public:
  /// The arguments outlive it.
  Navigator(const Config& config, std::span<const Band> bands, Dating& dating);

  struct Result {
    Epoch epoch;
    std::optional<Fix> fix;
  };
  /// None while the time is unknown.
  std::optional<Result> at_epoch(int64_t sampled_ns, std::list<Channel>& channels, Broadcasts& broadcasts);

  bool corrects_troposphere() const { return fix_solver_.corrects_troposphere(); }
  int64_t coupled_epochs() const { return vector_ ? vector_->coupled_epochs() : 0; }

 private:
  using Readings = std::vector<std::pair<Channel*, Reading>>;

  void set_time_from_fix(int64_t t_ns, Channel& channel, const Reading& reading,
                         const Broadcasts& broadcasts) const;
  static void pass_times_on(const Readings& timed, Channel& channel, const Reading& reading);
  static void drop_wrong_times(Readings& readings);
  void check_start(int64_t sampled_ns, const Readings& readings);
  void find_start(int64_t t_ns, const Readings& readings, Broadcasts& broadcasts);
  static Epoch measure(GpsTime start, int64_t t_ns, const Readings& readings, const Broadcasts& broadcasts);
  std::optional<ArrayAttitude> attitude(const Result& result, const Readings& readings);

  const Config& config_;
  Dating& dating_;
  int64_t step_ns_ = 0;  // whole seconds by which the clock was set back from the samples' count
  FixSolver fix_solver_;
  std::optional<VectorNavigator> vector_;
  std::optional<Fix> last_fix_;
  const Band* array_band_ = nullptr;
  std::optional<AttitudeSolver> attitude_solver_;
};

}  // namespace navforge::receiver
