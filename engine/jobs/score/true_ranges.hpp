#pragma once

#include <deque>

#include "navforge/engine/jobs/score/csv_stream.hpp"
#include "navforge/engine/jobs/score/run.hpp"

namespace navforge::score {

/// A direct path, with no receiver's clock in it.
struct TrueRange {
  double pseudorange_m = 0;
  double carrier_cycles = 0;
  double doppler_hz = 0;
  double cn0_dbhz = 0;  // NaN where the path is blocked
  double wavelength_m = 0;
};

/// satellites.csv at any time, for one antenna, in constant memory.
class TrueRanges {
 public:
  /// Throws InputError unless the run has that file, and a channel on that antenna.
  TrueRanges(const Run& run, const std::string& antenna);

  const std::vector<const gnss::Signal*>& signals() const { return signals_; }
  /// Makes the second around this time available. Times do not go back.
  void advance(double t_s);
  /// None where the satellite was not in view.
  std::optional<TrueRange> at(const gnss::Signal& signal, gnss::SatelliteId satellite, double t_s) const;

 private:
  struct Row {
    double t_s;
    TrueRange range;
  };

  void add_row();

  std::vector<const gnss::Signal*> signals_;
  std::vector<std::string> channels_;  // the first that carries each
  double step_s_;
  CsvStream csv_;
  CsvStream::Columns3 names_ = csv_.columns("channel", "satellite", "signal");
  CsvStream::Columns3 values_ = csv_.columns("pseudorange_m", "carrier_cycles", "doppler_hz");
  size_t cn0_ = csv_.find("direct_cn0_dbhz").value_or(csv_.column("cn0_dbhz"));
  std::map<std::pair<const gnss::Signal*, std::string>, std::deque<Row>> rows_;
  double earliest_s_ = 0;
  bool ended_ = false;
};

}  // namespace navforge::score
