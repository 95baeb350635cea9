#pragma once

#include <filesystem>
#include <vector>

namespace navforge::ros::bags {

inline constexpr const char* kBagMetadataName = "metadata.yaml";
inline constexpr const char* kHowToConvertBag =
    "convert it with `rosbags-convert --src BAG --dst NEW --dst-storage sqlite3`, from `pip install rosbags`";

inline bool is_mcap(const std::filesystem::path& file) { return file.extension() == ".mcap"; }

/// The SQLite or MCAP files of a bag that is named by its folder, its metadata.yaml or one file. Throws
/// InputError for any other storage.
std::vector<std::filesystem::path> storage_paths(const std::filesystem::path& bag);

}  // namespace navforge::ros::bags
