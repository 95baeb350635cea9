#include "navforge/engine/jobs/receive/output.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/prompt_rows.hpp"
#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"

namespace navforge::reception {
namespace {

constexpr const char* kAcquisitionsFile = "acquisition.csv";
constexpr const char* kAlertsFile = "alerts.csv";
constexpr const char* kFixesFile = "fixes.csv";

runtime::OutputFolder::Claim claim_of(const Options& options, const Source& source) {
  runtime::OutputFolder::Claim claim = {.folder = *options.folder,
                                        .names = {kAcquisitionsFile, kAlertsFile, kFixesFile},
                                        .inputs = {options.inputs.begin(), options.inputs.end()},
                                        .force = options.force,
                                        .source_note = runtime::kReceiverNote,
                                        .source_id = source.truth_id,
                                        .antenna = source.antenna};
  // The run is identified before the ephemerides join the inputs, since they may be another run's.
  if (claim.source_id.empty()) claim.source_id = runtime::source_run_id(claim.inputs);
  for (const std::string& path : options.ephemerides) claim.inputs.emplace_back(path);
  for (const char* name : Logs::kFileNames) claim.names.emplace_back(name);
  return claim;
}

}  // namespace

CsvFile acquisition_csv() {
  return {kAcquisitionsFile,
          "`navforge receive` writes a row each time that it finds a signal.",
          {{"satellite,signal", "The satellite and its signal; every GLONASS satellite is `R00`."},
           {"doppler_hz", "The Doppler shift at which the signal was found."},
           {"code_phase_chips", "The part of the code that has gone by at `t_s`."},
           {"cn0_dbhz", "The search's estimate of the C/N0."},
           {"t_s", "The time of the search, since the start of the run or recording."},
           {"frequency_channel", "A GLONASS satellite's frequency channel."}}};
}

CsvFile alerts_csv() {
  return {kAlertsFile,
          "`navforge receive` writes a row each time that it raises or lowers a flag.",
          {{"t_s", "The time since the start of the run or recording."},
           {"flag,raised", "The flag, `jamming` or `spoofing`, and 1 if it went up or 0 if it came down."},
           {"evidence",
            "What raised it: `power`, `kurtosis` or `array` for jamming, and `distortion`, `power` or `jump` "
            "for spoofing."},
           {"lo_hz", "The tuning of the band that is jammed."}}};
}

CsvFile fixes_csv(bool with_attitude) {
  CsvFile file = {
      kFixesFile,
      "`navforge receive` writes a row for each fix. An epoch with no fix has no row.",
      {{"t_s", "GPS time since the start of the run or recording."},
       {"lat_deg,lon_deg,height_m",
        "The first antenna's position in WGS 84, with the height above the ellipsoid."},
       {"x_ecef_m,y_ecef_m,z_ecef_m", "The same point in the Earth-fixed frame."},
       {"east_m,north_m,up_m",
        "The same point in the map frame, whose origin is the first fix if there is no scenario or "
        "manifest."},
       {"v_east_mps,v_north_mps,v_up_mps", "The antenna's velocity along the local axes."},
       {"sigma_east_m,sigma_north_m,sigma_up_m",
        "The position's standard deviations, which allow for real orbits and a real atmosphere."},
       {"sigma_v_east_mps,sigma_v_north_mps,sigma_v_up_mps", "The velocity's standard deviations."},
       {"satellites,hdop,vdop",
        "The number of satellites used, and their horizontal and vertical dilution of precision."},
       {"clock_m,clock_mps",
        "How far the receiver's clock is ahead, times the speed of light, and the rate of that."},
       {"excluded", "The satellites that were left out as faulty, with spaces between them."}}};
  if (with_attitude) {
    file.columns.insert(file.columns.end(),
                        {{"roll_deg,pitch_deg,heading_deg",
                          "Only with an array, the body's attitude; empty where there is no solution."},
                         {"sigma_roll_deg,sigma_pitch_deg,sigma_heading_deg",
                          "Only with an array, the attitude's standard deviations."}});
  }
  file.columns.push_back({"hpl_m,vpl_m",
                          "The horizontal and vertical protection levels, or empty with no satellite to "
                          "spare or while spoofing is flagged."});
  return file;
}

Output::Output(const Options& options, const Source& source, double rate_hz)
    : folder_(claim_of(options, source)),
      origin_(source.origin),
      with_attitude_(std::ranges::any_of(source.inputs, [&](const receiver::Input& input) {
        return input.antenna_body_m != source.inputs[0].antenna_body_m;
      })) {
  // A pipe may never end, so its results must be readable as they grow.
  if (!source.to_ns) folder_.write_in_place_if_new();
  logs_.emplace(folder_.drafts(), source.inputs, rate_hz, source.leaps);
  writes_rows_at_once = !source.to_ns;
}

Output::~Output() { writes_rows_at_once = false; }

void Output::started() {
  acquisitions_.emplace(folder_.drafts() / kAcquisitionsFile, acquisition_csv().header());
  alerts_.emplace(folder_.drafts() / kAlertsFile, alerts_csv().header());
  fixes_.emplace(folder_.drafts() / kFixesFile, fixes_csv(with_attitude_).header());
}

void Output::acquired(const receiver::Acquisition& found) {
  acquisitions_->text(to_string(found.satellite))
      .text(found.signal->name)
      .fixed(found.doppler_hz, 1)
      .fixed(found.code_phase_chips, 3)
      .fixed(found.cn0_dbhz, 1)
      .seconds(found.t_ns)
      .integer(found.frequency_channel)
      .end_row();
  acquired_any_ = true;
}

void Output::alerted(const receiver::Alert& alert) {
  const bool is_jamming = alert.kind == receiver::Alert::Kind::kJamming;
  alerts_->seconds(alert.t_ns)
      .text(is_jamming ? "jamming" : "spoofing")
      .integer(alert.evidence.empty() ? 0 : 1)
      .text(alert.evidence);
  (is_jamming ? alerts_->fixed(alert.lo_hz, 0) : alerts_->text("")).end_row();
}

void Output::measured(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) {
  if (fix) write_fix(*fix);
  logs_->add(epoch, fix);
}

void Output::write_fix(const receiver::Fix& fix) {
  if (!origin_) origin_ = fix.place;
  // The time is rounded to the microsecond, in which a car moves by under 0.1 mm.
  fixes_->seconds(floor_div(fix.t_ns + 500, 1000) * 1000)
      .fixed(fix.place.lat_deg, 9)
      .fixed(fix.place.lon_deg, 9)
      .fixed(fix.place.height_m, 4);
  const std::array<Eigen::Vector3d, 5> vectors = {
      fix.position_ecef_m, MapFrame(*origin_).position_m(fix.position_ecef_m), fix.velocity_enu_mps,
      fix.position_covariance_enu_m2.diagonal().cwiseSqrt(),
      fix.velocity_covariance_enu_m2ps2.diagonal().cwiseSqrt()};
  for (const Eigen::Vector3d& vector : vectors)
    fixes_->fixed(vector.x(), 4).fixed(vector.y(), 4).fixed(vector.z(), 4);
  std::string excluded;
  for (const gnss::SatelliteId satellite : fix.excluded)
    excluded += (excluded.empty() ? "" : " ") + to_string(satellite);
  fixes_->integer(fix.satellites).fixed(fix.hdop, 2).fixed(fix.vdop, 2);
  fixes_->fixed(fix.clock_m, 4).fixed(fix.clock_mps, 4).text(excluded);
  if (fix.array) {
    for (const Attitude& angles : {fix.array->attitude, fix.array->sigma})
      fixes_->fixed(angles.roll_deg, 4).fixed(angles.pitch_deg, 4).fixed(angles.heading_deg, 4);
  } else if (with_attitude_) {
    fixes_->text(",,,,,");
  }
  if (fix.protection) {
    fixes_->fixed(fix.protection->horizontal_m, 2).fixed(fix.protection->vertical_m, 2);
  } else {
    fixes_->text(",");
  }
  fixes_->end_row();
}

void Output::close(const receiver::Broadcasts& broadcasts) {
  acquisitions_->close();
  alerts_->close();
  fixes_->close();
  logs_->close(broadcasts);
}

void Output::stopped(const receiver::Broadcasts& broadcasts) {
  if (!fixes_ || (!acquired_any_ && folder_.replaces())) return;
  close(broadcasts);
  warn(fmt::format("the receiver stopped early, and its results so far are in {}",
                   folder_.commit_partial().string()));
}

void Output::commit(const receiver::Broadcasts& broadcasts) {
  close(broadcasts);
  folder_.commit();
}

}  // namespace navforge::reception
