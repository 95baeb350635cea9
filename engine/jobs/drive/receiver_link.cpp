#include "navforge/engine/jobs/drive/receiver_link.hpp"

#include <utility>

#include "navforge/engine/jobs/receive/source.hpp"

namespace navforge::drive {

ReceiverLink::ReceiverLink(runtime::Simulation& simulation) : simulation_(simulation) {
  const sim::Scenario& scenario = simulation.scenario();
  std::vector<receiver::Input> inputs;
  for (const size_t index : reception::chosen_channels(scenario.channels, {})) {
    inputs.push_back(
        reception::ring_input(simulation, scenario.channels[index],
                              [this](const kernels::Ring::Reader& reader) { return await_block(reader); }));
  }
  thread_ = std::jthread([this, inputs = std::move(inputs), start = scenario.stage.start]() mutable {
    receivers_turn_.acquire();
    try {
      if (!ended_) receiver::run_receiver(std::move(inputs), {.start = start}, *this);
    } catch (...) {
      failure_ = std::current_exception();
    }
    ended_ = true;
    callers_turn_.release();
  });
}

ReceiverLink::~ReceiverLink() {
  ended_ = true;
  receivers_turn_.release();
}

// A full ring may have held back samples that are due.
bool ReceiverLink::await_block(const kernels::Ring::Reader& reader) {
  while (!ended_ && !reader.is_ready()) {
    simulation_.advance_to(settled_ns_);
    if (reader.is_ready()) break;
    callers_turn_.release();
    receivers_turn_.acquire();
  }
  return !ended_;
}

void ReceiverLink::measured(const receiver::Epoch& /*epoch*/, const std::optional<receiver::Fix>& fix) {
  if (!fix) return;
  has_had_a_fix_ = true;
  fixes_.push_back({fix->t_ns, fix->position_ecef_m, fix->position_covariance_enu_m2, fix->velocity_enu_mps,
                    fix->velocity_covariance_enu_m2ps2});
}

std::vector<fusion::PositionFix> ReceiverLink::fixes_by(int64_t t_ns) {
  settled_ns_ = t_ns;
  if (!ended_) {
    receivers_turn_.release();
    callers_turn_.acquire();
  }
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(fixes_, {});
}

}  // namespace navforge::drive
