// A user's trajectory file, put on the run's time base and on the Earth.

#include <fmt/format.h>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/table/text_table.hpp"
#include "navforge/engine/io/table/time_order.hpp"
#include "navforge/engine/io/track/detail_columns.hpp"
#include "navforge/engine/jobs/score/estimate.hpp"
#include "navforge/engine/sim/motion/load/steps.hpp"

namespace navforge::score {
namespace {

using evaluation::Epoch;
using evaluation::Vertical;

std::optional<io::PoseFormat> format_of(const ResultFile& result) {
  if (result.format.empty()) return std::nullopt;
  const auto* found = std::ranges::find(io::kPoseFormatNames, result.format);
  if (found != std::end(io::kPoseFormatNames))
    return static_cast<io::PoseFormat>(found - io::kPoseFormatNames);
  throw InputError("--format is \"{}\"; it must be one of {}", excerpt(result.format),
                   fmt::join(io::kPoseFormatNames, ", "));
}

// A receiver's formats hold the positions of an antenna: most likely the one whose output the receiver read.
std::string frame_of(const Run& run, const ResultFile& result, io::PoseFormat format) {
  using enum io::PoseFormat;
  if (!result.frame.empty()) return result.frame;
  std::error_code missing;
  const bool is_own_fixes = equivalent(result.path, run.folder / "gps.csv", missing) ||
                            equivalent(result.path, run.folder / "gps.nmea", missing);
  if (is_own_fixes && run.gps_antenna()) return *run.gps_antenna();
  if (format != kNmea && format != kPos && format != kGpx && format != kKml &&
      result.path.filename() != "fixes.csv")
    return "body";
  if (const auto source = runtime::provenance_of(result.path); source && !source->antenna.empty())
    return source->antenna;
  const auto named = std::ranges::find(run.config.antennas, result.path.stem().string(), &sim::Antenna::name);
  if (named != run.config.antennas.end()) return named->name;
  const auto* observables = run.config.sensor<sim::ObservablesConfig>();
  if (format == kPos && observables != nullptr) return run.config.antennas[observables->antennas[0]].name;
  if (!run.config.channels.empty() && !run.config.channels[0].antenna.is_base)
    return run.config.channels[0].antenna.name;
  return run.gps_antenna().value_or(run.config.antennas[0].name);
}

// A time of day or of week takes the day or the week nearest the run. But hh:mm:ss that fits in the run is
// the time since its start, except in NMEA.
void count_from_start(const Run& run, double offset_s, io::PoseFile& file) {
  file.date_unix_times(run.leaps);
  const WrittenTime first = file.first_time();
  int64_t shift_ns = ns_from_seconds(offset_s);
  if (first.scale == WrittenTime::Scale::kGps) {
    shift_ns -= run.start.ns;
  } else if (first.scale != WrittenTime::Scale::kPlain &&
             (file.format == io::PoseFormat::kNmea || seconds_from_ns(first.ns) + offset_s > run.to_s)) {
    shift_ns += first.nearest_to(run.start + ns_from_seconds(run.from_s), run.leaps) - run.start - first.ns;
  }
  for (int64_t& t_ns : file.poses.t_ns) t_ns += shift_ns;
}

void move_to_ecef(const Run& run, const ResultFile& result, io::PoseFile& file, Estimate& estimate) {
  using enum io::PoseFile::Coordinates;
  Poses& poses = file.poses;
  const bool sea_level = file.heights == io::PoseFile::Heights::kSeaLevel;
  const bool no_height = !sea_level && file.heights != io::PoseFile::Heights::kEllipsoid;
  if (result.geoid_separation_m && !sea_level)
    estimate.notes.emplace_back("--geoid-separation is not used, as the heights are not above sea level");
  if (file.coordinates == kGeodetic) {
    if (no_height) estimate.vertical = Vertical::kNoHeight;
    std::optional<double> separation_m = result.geoid_separation_m;
    const auto* gps = run.config.sensor<sim::GpsConfig>();
    if (sea_level && !separation_m && gps != nullptr && gps->geoid_separation_m) {
      separation_m = gps->geoid_separation_m;
      estimate.notes.push_back(fmt::format(
          "sea level is taken to be {} m above the ellipsoid, as the scenario's gps has it", *separation_m));
    }
    for (Eigen::Vector3d& position : poses.position_m)
      position =
          ecef_from_geodetic(io::on_ellipsoid(position, file.heights, run.origin.height_m, separation_m));
  } else if (file.coordinates == kEnu ||
             (file.coordinates == kLocal && !io::is_ecef_sized(poses.position_m.front()))) {
    if (no_height) estimate.vertical = Vertical::kNoMapUp;
    // With --align any start will do, and a later part of a run may be far from the origin.
    if (!result.align && !result.fit && !result.fit_scale && run.from_s == 0)
      io::check_near_origin(result.path.string(), poses.position_m.front());
    for (Eigen::Vector3d& position : poses.position_m)
      position = run.map.origin_ecef_m() + run.map.ecef_R_map() * position;
    if (!file.attitude_level) {
      const Eigen::Quaterniond ecef_q_map(run.map.ecef_R_map());
      for (Eigen::Quaterniond& rotation : poses.world_q_frame) rotation = ecef_q_map * rotation;
    }
  }
  sim::refer_attitude_to_ecef(file);
}

void add_details(const io::FixDetails& details, Epoch& epoch) {
  epoch.velocity_enu_mps = details.velocity_enu_mps;
  epoch.sigma << details.covariance_enu_m2.diagonal().cwiseSqrt(),
      details.velocity_covariance_enu_m2ps2.diagonal().cwiseSqrt(), details.attitude_sigma_deg;
  epoch.sigma = (epoch.sigma.array() == 0).select(NAN, epoch.sigma);  // it stands for an unknown one
  if (!details.aligned) epoch.attitude_deg.z() = NAN;
}

// `ecef_R_map` is given if the positions were in the map frame, where yaw counts from the origin's east.
Epoch epoch_at(const io::PoseFile& file, size_t k, const Mount& mount,
               const std::optional<Eigen::Matrix3d>& ecef_R_map) {
  const Poses& poses = file.poses;
  Epoch epoch = {.t_ns = poses.t_ns[k], .position_ecef_m = poses.position_m[k]};
  const io::FixDetails details = file.details.empty() ? io::FixDetails() : file.details[k];
  const auto level_R_ecef = [&]() -> Eigen::Matrix3d {
    return ecef_R_enu(geodetic_from_ecef(epoch.position_ecef_m)).transpose();
  };
  if (poses.has_attitude()) {
    const Attitude body = attitude_of(level_R_ecef() * poses.world_q_frame[k].toRotationMatrix() *
                                      mount.body_R_sensor.transpose());
    epoch.attitude_deg = {body.roll_deg, body.pitch_deg, body.heading_deg};
  } else {
    double heading_deg = std::isnan(details.yaw_deg) ? details.heading_deg : 90 - details.yaw_deg;
    if (ecef_R_map && !std::isnan(details.yaw_deg))
      heading_deg = attitude_of(level_R_ecef() * *ecef_R_map * rotation_from_rpy_deg({0, 0, details.yaw_deg}))
                        .heading_deg;
    // A heading that stands alone is that of the frame's x axis.
    epoch.attitude_deg.z() =
        heading_deg + std::atan2(mount.body_R_sensor(1, 0), mount.body_R_sensor(0, 0)) / kRadPerDeg;
  }
  add_details(details, epoch);
  return epoch;
}

/// A result that starts with the columns of truth.csv. It may be of any length, so it is read as it is
/// scored.
class StreamedResult {
 public:
  static bool suits(const std::filesystem::path& path) {
    constexpr std::string_view kNames[] = {"t_s",      "lat_deg",  "lon_deg", "height_m", "x_ecef_m",
                                           "y_ecef_m", "z_ecef_m", "east_m",  "north_m",  "up_m"};
    if (is_directory(path)) return false;
    TextStream text(path, SIZE_MAX);
    const std::string_view start = text.peek(4096);
    const std::optional<io::TableHeader> header =
        io::TableHeader::from_line(start.substr(0, start.find_first_of("\r\n")));
    return header && std::ranges::mismatch(kNames, header->names()).in1 == std::end(kNames);
  }

  StreamedResult(const Run& run, const ResultFile& result)
      : text_(result.path, SIZE_MAX),
        leaps_(run.leaps),
        start_(run.start),
        offset_ns_(ns_from_seconds(result.time_offset_s)) {}
  StreamedResult(const StreamedResult&) = delete;

  std::optional<Epoch> next() {
    std::optional<Epoch> epoch =
        order_.next([&] { return table_.read_row(tally_, [&](io::TableRow& row) { take(row); }); });
    if (!epoch) tally_.finish(1);
    return epoch;
  }

 private:
  void take(io::TableRow& row) {
    row.expect_header_size();
    const auto value = [&](const std::optional<io::TableColumn>& column) {
      return column && !row.is_missing(column->index) ? column->read(row, -1e9, 1e9) : NAN;
    };
    io::TrackPoint point{.time = time_.read(row)};
    const std::optional<GpsTime> date = point.time->date(leaps_);
    Epoch epoch = {.t_ns = (date ? *date - start_ : point.time->ns) + offset_ns_};
    for (int axis = 0; axis < 3; ++axis) {
      epoch.position_ecef_m[axis] = value(position_[axis]);
      epoch.attitude_deg[axis] = value(attitude_[axis]);
    }
    details_.read(row, point);
    add_details(point.details.value_or(io::FixDetails()), epoch);
    tally_.use();
    order_.push(epoch.t_ns, text_.line_number(), epoch);
  }

  TextStream text_;
  LeapTable leaps_;
  GpsTime start_;
  int64_t offset_ns_;
  io::TextTable table_{text_};
  io::TimeColumns time_ = table_.in_header([&](io::TableHeader& header) {
    return io::TimeColumns::require(header, leaps_, io::TimeColumns::Prefer::kCount);
  });
  std::vector<io::TableColumn> position_ = table_.in_header([](io::TableHeader& header) {
    return header.take_first({{"x_ecef_m", "y_ecef_m", "z_ecef_m"}}).second;
  });
  std::array<std::optional<io::TableColumn>, 3> attitude_ = {table_.header().take("roll_deg"),
                                                             table_.header().take("pitch_deg"),
                                                             table_.header().take("heading_deg")};
  io::DetailColumns details_{table_.header(), leaps_};
  io::RecordTally tally_{text_.name()};
  io::TimeOrder<Epoch> order_{tally_, 1};
};

Estimate empty_estimate(const Run& run, const ResultFile& result, io::PoseFormat format) {
  return {
      .name = result.path.filename().string(), .frame = frame_of(run, result, format), .align = result.align};
}

}  // namespace

Estimate read_result(const Run& run, const ResultFile& result) {
  if (std::error_code missing; is_other(result.path, missing))
    throw InputError("{} is a pipe or a device, and a result is read more than once; save it as a file",
                     result.path.string());
  if (result.format.empty() && StreamedResult::suits(result.path)) {
    Estimate estimate = empty_estimate(run, result, io::PoseFormat::kCsv);
    estimate.next = [stream = std::make_shared<StreamedResult>(run, result)] { return stream->next(); };
    return estimate;
  }
  const auto file = std::make_shared<io::PoseFile>(
      io::read_pose_file(result.path, format_of(result), {run.leaps, true, 1}));
  if (file->poses.t_ns.empty())
    throw InputError("{} has no times, so it cannot be scored; a CSV file's are in t_s",
                     result.path.string());
  Estimate estimate = empty_estimate(run, result, file->format);
  estimate.notes = file->notes;
  if (file->attitude_is_filler) {
    file->poses.world_q_frame.clear();
    estimate.notes.emplace_back(
        "its attitude never changes, so it is taken to be a filler and is not scored");
  }
  Mount mount = run.mount_of(estimate.frame);
  // Roll, pitch and heading are those of forward, left and up, even for a camera.
  if (run.frame_of(estimate.frame).is_optical && (file->attitude_level || !file->poses.has_attitude()))
    mount.body_R_sensor *= sim::flu_R_optical().transpose();

  count_from_start(run, result.time_offset_s, *file);
  const bool in_map = file->coordinates == io::PoseFile::Coordinates::kEnu ||
                      file->coordinates == io::PoseFile::Coordinates::kLocal;
  move_to_ecef(run, result, *file, estimate);
  estimate.next = [file, mount, ecef_R_map = in_map ? std::optional(run.map.ecef_R_map()) : std::nullopt,
                   k = size_t{0}]() mutable -> std::optional<Epoch> {
    if (k == file->poses.size()) return std::nullopt;
    return epoch_at(*file, k++, mount, ecef_R_map);
  };
  return estimate;
}

}  // namespace navforge::score
