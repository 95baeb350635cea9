#pragma once

#include <functional>
#include <map>

#include "navforge/engine/ros/bag/storage.hpp"
#include "navforge/engine/ros/wire/topics.hpp"

namespace navforge::ros::bags {

/// A bag of one file, in the layout of ROS 2 Humble, which later releases also read. The file's ending
/// chooses the storage.
class BagWriter final : public Outlet {
 public:
  /// `now_ns` gives the time at which a message counts as received. The folder is made if it is missing.
  BagWriter(const std::filesystem::path& file, std::function<int64_t()> now_ns);

  void advertise(const AnyTopic& topic) override;
  /// Writes metadata.yaml, last.
  void close();

 private:
  struct Entry {
    AnyTopic topic;
    int64_t id;
    int64_t count = 0;
  };

  void write(const AnyTopic& topic, const void* message) override;
  std::string metadata() const;

  std::filesystem::path file_;
  std::function<int64_t()> now_ns_;
  std::unique_ptr<StorageWriter> storage_;
  std::map<std::string, Entry> entries_;
  int64_t first_ns_ = INT64_MAX;
  int64_t last_ns_ = 0;
};

}  // namespace navforge::ros::bags
