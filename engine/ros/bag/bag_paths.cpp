#include "navforge/engine/ros/bag/bag_paths.hpp"

#include <yaml-cpp/yaml.h>

#include <set>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text_file.hpp"

namespace navforge::ros::bags {
namespace {

using Paths = std::set<std::filesystem::path>;

// Early releases put the folder's name, which may since have changed, before each file's.
Paths listed_paths(const std::filesystem::path& metadata) {
  const TextFile file(metadata, 16);
  Paths paths;
  try {
    const YAML::Node root = YAML::Load(std::string(file.text()));
    for (const YAML::Node& name : root["rosbag2_bagfile_information"]["relative_file_paths"])
      paths.insert(metadata.parent_path() / std::filesystem::path(name.as<std::string>()).filename());
  } catch (const YAML::Exception& error) {
    throw InputError("{} is not the metadata of a rosbag2: {}", file.name(), error.what());
  }
  if (paths.empty())
    throw InputError("{} is not the metadata of a rosbag2: it has no relative_file_paths", file.name());
  return paths;
}

Paths paths_in_folder(const std::filesystem::path& folder) {
  if (exists(folder / kBagMetadataName)) return listed_paths(folder / kBagMetadataName);
  Paths all;
  Paths databases;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    all.insert(file);
    // macOS leaves a "._" file beside each one that it copies.
    if ((file.extension() == ".db3" || is_mcap(file)) && !file.filename().string().starts_with("._"))
      databases.insert(file);
  }
  if (databases.empty()) return all;
  warn(fmt::format(
      "{} has no {}, so its recording may not have ended well; all its .db3 and .mcap files are read",
      folder.string(), kBagMetadataName));
  return databases;
}

}  // namespace

std::vector<std::filesystem::path> storage_paths(const std::filesystem::path& bag) {
  const Paths paths = is_directory(bag)                    ? paths_in_folder(bag)
                      : bag.filename() == kBagMetadataName ? listed_paths(bag)
                                                           : Paths{bag};
  for (const std::filesystem::path& path : paths) {
    if (!exists(path)) throw InputError("the bag's file {} is missing", path.string());
    for (const auto& [end, kind] :
         {std::pair(".zstd", "compressed as a whole"), {".bag", "a bag of ROS 1"}}) {
      if (path.extension() == end)
        throw InputError("{} is {}, which is not read; {}", path.string(), kind, kHowToConvertBag);
    }
  }
  return {paths.begin(), paths.end()};
}

}  // namespace navforge::ros::bags
