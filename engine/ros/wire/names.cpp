#include "navforge/engine/ros/wire/names.hpp"

#include <cstring>
#include <filesystem>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/ros/wire/definitions.hpp"
#include "navforge/engine/ros/wire/fields.hpp"

namespace navforge::ros {
namespace {

bool is_ros_name(std::string_view text) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return text.size() <= 200 &&
         std::ranges::all_of(std::filesystem::path(text).relative_path(), [&](const std::string& word) {
           return std::ranges::all_of(word, allowed) && std::isdigit(word[0]) == 0;
         });
}

std::string checked_namespace(std::string_view text) {
  if (!is_ros_name(text))
    throw InputError("--namespace {} must be letters, digits and _, and not start with a digit",
                     excerpt(text));
  std::string result;
  for (const std::filesystem::path& part : std::filesystem::path(text).relative_path()) {
    if (!part.empty()) result += "/" + part.string();
  }
  return result;
}

Renames read_renames(const char* flag, const std::vector<std::string>& rules) {
  const auto is_whole = [](const std::string& name) {
    return !name.empty() && is_ros_name(name) && !name.ends_with('/') && name.find("//") == std::string::npos;
  };
  Renames renames;
  for (const std::string& rule : rules) {
    const size_t sign = rule.find(":=");
    const std::string from = rule.substr(0, sign);
    const std::string to = sign == std::string::npos ? "" : rule.substr(sign + 2);
    if (!is_whole(from) || !is_whole(to))
      throw InputError("{} {} must be FROM:=TO, with names of letters, digits, _ and /", flag, excerpt(rule));
    if (!renames.emplace(from.substr(from.starts_with('/') ? 1 : 0), to).second)
      throw InputError("{} names {} twice", flag, from);
  }
  return renames;
}

}  // namespace

Names::Names(const LinkOptions& options)
    : name_space_(checked_namespace(options.name_space)),
      topics_(read_renames("--remap", options.topic_rules)),
      frames_sent_(read_renames("--frame", options.frame_rules)),
      frames_received_(frames_sent_.reversed()) {}

std::string Names::topic(const std::string& own_name) const {
  const std::scoped_lock lock(mutex_);
  used_.insert(own_name);
  const std::string& name = topics_.contains(own_name) ? topics_.at(own_name) : own_name;
  return name.starts_with('/') ? name : name_space_ + "/" + name;
}

void Names::warn_of_unused_rules() const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [from, to] : topics_) {
    if (!used_.contains(from))
      warn(fmt::format("--remap {}:={} does nothing, as this program has no topic {}", from, to, from));
  }
}

FrameNames::FrameNames(Renames renames) : renames_(std::move(renames)) {
  Renames taken;
  for (const char* frame : {kMapFrame, kOdomFrame, kBodyFrame}) {
    if (!renames_.contains(frame)) taken[frame] = frame;
  }
  for (const auto& [from, to] : renames_) {
    if (const auto [other, is_new] = taken.emplace(to, from); !is_new)
      throw InputError("--frame would give both {} and {} the name {}", other->second, from, to);
  }
}

FrameNames FrameNames::reversed() const {
  FrameNames names;
  // Where "map" is called "world", a frame that is called "map" is someone else's.
  for (const auto& [own, outer] : renames_) names.renames_[own] = "another " + own;
  for (const auto& [own, outer] : renames_) names.renames_[outer] = own;
  return names;
}

const char* FrameNames::of(const char* frame) const {
  const auto found = renames_.find(frame);
  return found == renames_.end() ? frame : found->second.c_str();
}

void FrameNames::apply(const AnyTopic& topic, const void* message,
                       const std::function<void(const void*)>& use) const {
  if (renames_.empty()) return use(message);
  const auto rename = [this](char*& frame) { frame = borrowed(of(frame)); };
  const auto copy_of = [](const auto& sequence) {
    return std::vector(items_of(sequence).begin(), items_of(sequence).end());
  };
  std::vector<std::max_align_t> storage(topic.type->m_size / sizeof(std::max_align_t) + 1);
  void* copy = std::memcpy(storage.data(), message, topic.type->m_size);
  std::vector<msg::Transform> transforms;
  std::vector<msg::PoseStamped> poses;

  if (fields_of(short_type_name(topic))[0].name == "header")
    rename(static_cast<msg::Header*>(copy)->frame_id);
  if (topic.type == topics::kOdometry.type) {
    rename(static_cast<msg::Odometry*>(copy)->child_frame_id);
  } else if (topic.type == services::kPlace.request.type) {
    rename(static_cast<nav_msgs_srv_dds__SetMap_Request_*>(copy)->initial_pose.header.frame_id);
  } else if (topic.type == topics::kPlan.type) {
    auto& sequence = static_cast<msg::Path*>(copy)->poses;
    poses = copy_of(sequence);
    for (msg::PoseStamped& pose : poses) rename(pose.header.frame_id);
    lend(sequence, poses);
  } else if (topic.type == topics::kTransforms.type) {
    auto& sequence = static_cast<msg::TFMessage*>(copy)->transforms;
    transforms = copy_of(sequence);
    for (msg::Transform& transform : transforms) {
      rename(transform.header.frame_id);
      rename(transform.child_frame_id);
    }
    lend(sequence, transforms);
  }
  use(copy);
}

}  // namespace navforge::ros
