#include "navforge/engine/ros/bag/bag_writer.hpp"

#include <fmt/format.h>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/ros/bag/bag_paths.hpp"
#include "navforge/engine/ros/bag/cdr.hpp"

namespace navforge::ros::bags {
namespace {

constexpr const char* kBagYaml = R"(  version: 5
  storage_identifier: {5}
  relative_file_paths: [{0}]
  compression_format: ""
  compression_mode: ""
  starting_time: {{nanoseconds_since_epoch: {1}}}
  duration: {{nanoseconds: {2}}}
  message_count: {3}
  files:
    - path: {0}
      starting_time: {{nanoseconds_since_epoch: {1}}}
      duration: {{nanoseconds: {2}}}
      message_count: {3}
  topics_with_message_count:
{4})";

constexpr const char* kTopicYaml = R"(    - topic_metadata:
        name: /{}
        type: {}
        serialization_format: cdr
        offered_qos_profiles: "{}"
      message_count: {}
)";

// Humble reads the policies only as rmw's numbers: keep last, reliable, transient local or volatile,
// automatic.
std::string offered_qos(const AnyTopic& topic) {
  const bool latched = topic.delivery == Delivery::kLatched;
  return fmt::format(
      "[{{history: 1, depth: {0}, reliability: 1, durability: {1}, deadline: {2}, lifespan: {2}, liveliness: "
      "1, "
      "liveliness_lease_duration: {2}, avoid_ros_namespace_conventions: false}}]",
      latched ? 1 : 10, latched ? 1 : 2, "{sec: 9223372036, nsec: 854775807}");
}

}  // namespace

BagWriter::BagWriter(const std::filesystem::path& file, std::function<int64_t()> now_ns)
    : file_(file), now_ns_(std::move(now_ns)) {
  create_directories(file.parent_path());
  remove(file.parent_path() / kBagMetadataName);
  storage_ = is_mcap(file) ? write_mcap(file) : write_sqlite(file);
}

void BagWriter::advertise(const AnyTopic& topic) {
  const int64_t id = std::ssize(entries_) + 1;
  if (!entries_.emplace(topic.name, Entry{topic, id}).second) return;
  storage_->add_topic(id, "/" + topic.name, type_name(topic), offered_qos(topic));
}

void BagWriter::write(const AnyTopic& topic, const void* message) {
  Entry& entry = entries_.at(topic.name);
  const int64_t now_ns = now_ns_();
  storage_->add_message(entry.id, {now_ns, encode(topic, message)});
  ++entry.count;
  first_ns_ = std::min(first_ns_, now_ns);
  last_ns_ = std::max(last_ns_, now_ns);
}

std::string BagWriter::metadata() const {
  std::string listed;
  int64_t count = 0;
  for (const auto& [name, entry] : entries_) {
    listed += fmt::format(kTopicYaml, name, type_name(entry.topic), offered_qos(entry.topic), entry.count);
    count += entry.count;
  }
  const int64_t first_ns = std::min(first_ns_, last_ns_);
  return fmt::format(kBagYaml, file_.filename().string(), first_ns, last_ns_ - first_ns, count, listed,
                     is_mcap(file_) ? "mcap" : "sqlite3");
}

void BagWriter::close() {
  const std::string text = metadata();
  storage_->close(text);
  write_file(file_.parent_path() / kBagMetadataName, "rosbag2_bagfile_information:\n" + text);
}

}  // namespace navforge::ros::bags
