#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace navforge::ros {

/// Tells ROS 2, on `ros_discovery_info`, which nodes this process has and what each reads and writes. Any
/// thread may call.
class Graph {
 public:
  /// Humble and older versions lay the message out differently, under the same name.
  Graph(int32_t participant, const std::string& name_space, bool for_humble);

  /// A node is listed for as long as it has a reader or a writer.
  void add(const std::string& node, int32_t entity, bool is_writer);
  void remove(int32_t entity);

 private:
  struct Endpoint {
    std::string node;
    bool is_writer;
    std::array<uint8_t, 16> guid;
  };
  template <class Participant>
  void announce_as() const;
  void announce() const;

  int32_t participant_;
  std::string name_space_;
  bool for_humble_;
  int32_t writer_ = 0;
  std::mutex mutex_;
  std::map<int32_t, Endpoint> endpoints_;
};

}  // namespace navforge::ros
