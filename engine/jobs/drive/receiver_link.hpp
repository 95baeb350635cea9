#pragma once

#include <semaphore>

#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/nav/fusion/measurements.hpp"
#include "navforge/nav/receiver/receiver.hpp"

namespace navforge::drive {

/// The software receiver on the rings of a lockstep simulation. It pulls its samples, so it has a thread of
/// its own, but that and the caller take turns. Its fixes therefore arrive at the same step in every run.
class ReceiverLink final : receiver::Listener {
 public:
  /// The simulation outlives it.
  explicit ReceiverLink(runtime::Simulation& simulation);
  ~ReceiverLink() override;

  /// Runs the receiver until it wants samples after `t_ns`, and returns its new fixes.
  std::vector<fusion::PositionFix> fixes_by(int64_t t_ns);
  bool has_had_a_fix() const { return has_had_a_fix_; }

 private:
  bool await_block(const kernels::Ring::Reader& reader);
  void measured(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) override;

  runtime::Simulation& simulation_;
  int64_t settled_ns_ = 0;
  std::vector<fusion::PositionFix> fixes_;
  bool has_had_a_fix_ = false;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::binary_semaphore receivers_turn_{0};
  std::binary_semaphore callers_turn_{0};
  std::jthread thread_;
};

}  // namespace navforge::drive
