#include "navforge/tools/ros/status.hpp"

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/ros/wire/fields.hpp"

namespace navforge::ros::nodes {

void publish_status(Node& node, const char* name, const Status& status) {
  std::vector<diagnostic_msgs_msg_dds__KeyValue_> values;
  values.reserve(status.values.size());
  for (const auto& [key, value] : status.values)
    values.push_back({borrowed(key.c_str()), borrowed(value.c_str())});
  std::array<diagnostic_msgs_msg_dds__DiagnosticStatus_, 1> entries = {
      {{static_cast<uint8_t>(status.is_ok ? 0 : 1), borrowed(name), borrowed(status.message.c_str()),
        borrowed("navforge")}}};
  lend(entries[0].values, values);
  msg::DiagnosticArray message = {header_of(status.stamp_ns, "")};
  lend(message.status, entries);
  node.publish(topics::kDiagnostics, message);
}

void subscribe_status(Node& node, const char* name, std::function<void(const Status&)> take) {
  node.subscribe(topics::kDiagnostics, [name, take = std::move(take)](const msg::DiagnosticArray& message) {
    for (const auto& entry : items_of(message.status)) {
      if (std::string_view(entry.name) != name) continue;
      Status status = {stamp_of(message.header), entry.message, entry.level == 0};
      for (const auto& pair : items_of(entry.values)) status.values[pair.key] = pair.value;
      take(status);
    }
  });
}

void StatusReporter::report(const stack::Timeline& timeline, std::string_view message, bool is_ok) {
  if (message == last_message && timeline.t_ns() < next_ns) return;
  last_message = message;
  next_ns = timeline.t_ns() + kNsPerSecond;
  publish_status(node, name, {timeline.stamp_ns(), last_message, is_ok, values});
}

std::optional<double> command_age_s(const Status& vehicle) {
  const auto entry = vehicle.values.find(kCommandAgeKey);
  const std::optional<double> age_s =
      entry == vehicle.values.end() ? std::nullopt : parse_number(entry->second);
  return age_s >= 0 && age_s <= 2 ? age_s : std::nullopt;
}

int collision_count(const Status& vehicle) {
  const auto entry = vehicle.values.find(kCollisionsKey);
  const double count = entry == vehicle.values.end() ? 0 : parse_number(entry->second).value_or(0);
  return count >= 0 && count <= 1e9 ? static_cast<int>(count) : 0;
}

void note(bool quiet, std::string_view line) {
  if (!quiet) fmt::print(stderr, "{}\n", line);
}

}  // namespace navforge::ros::nodes
