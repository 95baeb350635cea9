#pragma once

#include "navforge/engine/core/base/csv_file.hpp"
#include "navforge/engine/core/base/csv_writer.hpp"
#include "navforge/engine/jobs/receive/logs.hpp"
#include "navforge/engine/jobs/receive/source.hpp"
#include "navforge/engine/runtime/folder/output_folder.hpp"

namespace navforge::reception {

CsvFile acquisition_csv();
CsvFile alerts_csv();
CsvFile fixes_csv(bool with_attitude);

/// Writes the output folder. It writes no file until the receiver has accepted its inputs.
class Output final : public receiver::Listener {
 public:
  /// Claims `options.folder`.
  Output(const Options& options, const Source& source, double rate_hz);
  ~Output() override;

  void started() override;
  void acquired(const receiver::Acquisition& found) override;
  void alerted(const receiver::Alert& alert) override;
  void measured(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) override;
  /// Keeps the results so far, without replacing earlier ones.
  void stopped(const receiver::Broadcasts& broadcasts) override;
  void commit(const receiver::Broadcasts& broadcasts);

 private:
  void write_fix(const receiver::Fix& fix);
  void close(const receiver::Broadcasts& broadcasts);

  runtime::OutputFolder folder_;
  std::optional<Geodetic> origin_;  // the first fix, if the source has none
  bool with_attitude_;
  bool acquired_any_ = false;
  std::optional<Logs> logs_;
  std::optional<CsvWriter> acquisitions_;
  std::optional<CsvWriter> alerts_;
  std::optional<CsvWriter> fixes_;
};

}  // namespace navforge::reception
