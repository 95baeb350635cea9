#pragma once

#include <system_error>

#include "navforge/engine/core/base/checked.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/jobs/drive/drive_log.hpp"
#include "navforge/engine/runtime/choose_backend.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/streams/columns.hpp"
#include "navforge/navforge.hpp"

// Public names hide the engine's, which are written in full here: navforge::Scenario.
namespace navforge::api {

struct ScenarioState {
  std::string name;  // for messages
  sim::Scenario scenario;
  std::optional<drive::DriveLog> log;  // of the drive that made it
  std::shared_ptr<sim::WaveformBank> bank = std::make_shared<sim::WaveformBank>();

  static const std::shared_ptr<const ScenarioState>& of(const Scenario& scenario) { return scenario.state_; }
  static Scenario share(std::shared_ptr<const ScenarioState> state) { return Scenario(std::move(state)); }
};

/// Throws InputError for an option that is out of range. `work` is what would be left on `given.device`.
runtime::RunOptions engine_options(const RunOptions& given, const ScenarioState& state,
                                   runtime::GpuWork work = runtime::GpuWork::kSynthesis);

/// Memory for a whole result, where the options want it. Throws InputError if the host has too little.
kernels::Memory allocate_result(size_t bytes, const runtime::RunOptions& options, std::string_view advice);

inline int gpu_of(kernels::Place place) { return place.kind == kernels::Place::kGpu ? place.gpu : -1; }

/// Gives the engine's errors their public types.
template <class Work>
auto translated(const Work& work) {
  try {
    return work();
  } catch (const navforge::InputError& error) {
    throw InputError(error.what());
  } catch (const navforge::Error& error) {
    throw JobError(error.what());
  } catch (const kernels::GpuError& error) {
    throw JobError(error.what());
  } catch (const std::system_error& error) {
    throw JobError(error.what());
  }
}

/// `sum` is that of all the numbers in `what`.
inline void require_finite(const std::string& what, double sum) {
  if (!std::isfinite(sum)) throw InputError(what + " must be finite numbers");
}

/// A view of the records, unless the layout gathers rows from them. `owner` keeps their memory.
Table table_of(const streams::RowLayout& layout, std::span<const std::byte> records,
               std::shared_ptr<void> owner);

/// `Row::columns()` gives the layout.
template <class Row>
Table table_of(std::vector<Row> rows) {
  const auto owner = std::make_shared<std::vector<Row>>(std::move(rows));
  return table_of(Row::columns(), std::as_bytes(std::span(*owner)), owner);
}

}  // namespace navforge::api
