#include "navforge/nav/mapping/map_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/io/map/ros_map.hpp"

namespace navforge::mapping {
namespace {

// With six decimals, as logs have, or nine if it takes them.
std::string exact_seconds(int64_t t_ns) {
  std::string text = fmt::format("{}{}.{:09}", t_ns < 0 ? "-" : "", std::abs(t_ns / kNsPerSecond),
                                 std::abs(t_ns % kNsPerSecond));
  if (text.ends_with("000")) text.resize(text.size() - 3);
  return text;
}

std::string tum_text(const std::vector<StampedPose>& poses) {
  std::string text;
  for (const auto& [t_ns, pose] : poses) {
    text += fmt::format("{} {:.4f} {:.4f} 0 0 0 {:.7f} {:.7f}\n", exact_seconds(t_ns), pose.x_m, pose.y_m,
                        std::sin(pose.yaw_rad / 2), std::cos(pose.yaw_rad / 2));
  }
  return text;
}

void flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) throw JobError("cannot write {}: {}", path.string(), std::strerror(error));
}

}  // namespace

std::string write_map_folder(const std::filesystem::path& folder, const Mapper& mapper) {
  const OccupancyGrid grid = mapper.grid();
  if (std::ranges::all_of(grid.cells, [](Occupancy cell) { return cell == Occupancy::kUnknown; }))
    throw InputError("{}, so there is nothing to map",
                     mapper.has_lidar() ? "no scan has a range within the lidar's reach"
                                        : "no landmark was seen from places far enough apart");
  const std::vector<Landmark> landmarks = mapper.landmarks();
  create_directories(folder);
  write_file(folder / "trajectory.tum", tum_text(mapper.trajectory()));
  io::write_landmarks_csv(folder / io::kLandmarksFileName, landmarks);
  io::write_ros_map(folder / "map.yaml", grid);
  for (const char* name : kMapFileNames) flush_to_disk(folder / name);
  const MapperCounts counts = mapper.counts();
  return fmt::format(
      "{:.1f} by {:.1f} m and {} landmarks, from {} {} ({} keyframes), {} loop closures and {} GPS fixes",
      grid.width * grid.resolution_m, grid.height * grid.resolution_m, landmarks.size(), counts.scans,
      mapper.has_lidar() ? "scans" : "frames", counts.keyframes, counts.loops, counts.fixes);
}

std::string write_new_map_folder(const std::filesystem::path& folder, const Mapper& mapper) {
  if (exists(folder)) throw InputError("{} exists; choose another name", folder.string());
  const std::filesystem::path drafts = folder.parent_path() / fmt::format(".map-draft-{}", getpid());
  try {
    const std::string summary = write_map_folder(drafts, mapper);
    rename(drafts, folder);
    return fmt::format("{}: {}", (folder / "map.yaml").string(), summary);
  } catch (...) {
    remove_all(drafts);
    throw;
  }
}

}  // namespace navforge::mapping
