#include "navforge/engine/ros/wire/node.hpp"

#include <dds/dds.h>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/ros/wire/cyclone_repairs.h"
#include "navforge/engine/ros/wire/fast_dds_calls.hpp"
#include "navforge/engine/ros/wire/graph.hpp"
#include "navforge/engine/ros/wire/names.hpp"
#include "navforge/engine/ros/wire/type_hash.hpp"

namespace navforge::ros {
namespace {

constexpr int kStreamDepth = 200;

}  // namespace

Node::Node(const Link& link, std::string name)
    : link_(link), name_(std::move(name)), waitset_(dds_create_waitset(link.participant())) {}

Node::~Node() {
  dds_delete(waitset_);
  for (const Reader& reader : readers_) {
    remove(reader.entity);
    if (reader.spare > 0) remove(reader.spare);
  }
  for (const auto& [name, writer] : writers_) remove(writer);
}

void Node::remove(int32_t entity) const {
  link_.graph().remove(entity);
  dds_delete(entity);
}

dds_entity_t Node::create(const AnyTopic& topic, bool is_writer) const {
  const std::string name = link_.names().topic(topic.name);
  const bool is_call = topic.delivery == Delivery::kRequest || topic.delivery == Delivery::kReply;
  const std::string wire_name = !is_call    ? "rt" + name
                                : is_writer ? "rr" + name + "Reply"
                                            : "rq" + name + "Request";
  const bool is_stream = topic.delivery == Delivery::kStream;
  const bool is_latched = topic.delivery == Delivery::kLatched;
  dds_qos_t* qos = dds_create_qos();
  // A stream's writer never waits for a slow reader.
  dds_qset_reliability(qos, is_stream && !is_writer ? DDS_RELIABILITY_BEST_EFFORT : DDS_RELIABILITY_RELIABLE,
                       is_stream ? 0 : DDS_SECS(1));
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST,
                   is_latched                             ? 1
                   : is_call || (is_stream && !is_writer) ? kStreamDepth
                                                          : 10);
  if (is_latched) dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
  const std::string user_data = "typehash=" + type_hash(topic) + ";";
  dds_qset_userdata(qos, user_data.data(), user_data.size());
  dds_entity_t entity =
      dds_create_topic(link_.participant(), topic.type, wire_name.c_str(), nullptr, nullptr);
  if (entity >= 0)
    entity = (is_writer ? dds_create_writer : dds_create_reader)(link_.participant(), entity, qos, nullptr);
  dds_delete_qos(qos);
  if (entity == DDS_RETCODE_NOT_ALLOWED_BY_SECURITY)
    throw InputError("these keys may not publish {}; are they the other side's?", name);
  if (entity < 0) throw JobError("cannot open the topic {}: {}", name, dds_strretcode(entity));
  link_.graph().add(name_, entity, is_writer);
  return entity;
}

void Node::advertise(const AnyTopic& topic) {
  if (!writers_.contains(topic.name)) writers_[topic.name] = create(topic, true);
}

bool Node::has_reader(const AnyTopic& topic) const {
  return dds_get_matched_subscriptions(writers_.at(topic.name), nullptr, 0) > 0;
}

// A write that times out is a lost packet, which every reader must bear anyway.
void Node::write(const AnyTopic& topic, const void* message) {
  link_.names().frames_sent().apply(topic, message, [&](const void* renamed) {
    const dds_return_t result = dds_write(writers_.at(topic.name), renamed);
    if (result < 0 && result != DDS_RETCODE_TIMEOUT)
      throw JobError("cannot publish {}: {}", topic.name, dds_strretcode(result));
  });
}

void Node::reply(const AnyTopic& topic, std::function<void()> send) {
  replies_.push_back({&topic, std::move(send), Steady::now() + std::chrono::seconds(3)});
  send_replies();
}

// A client's request may be heard before its reader is, and a reply would then go nowhere.
void Node::send_replies() {
  std::erase_if(replies_, [this](const Reply& reply) {
    const auto requests = std::ranges::find_if(
        readers_, [&](const Reader& reader) { return reader.topic.name == reply.topic->name; });
    const bool waits = Steady::now() < reply.latest &&
                       dds_get_matched_subscriptions(writers_.at(reply.topic->name), nullptr, 0) <
                           dds_get_matched_publications(requests->entity, nullptr, 0);
    if (!waits) reply.send();
    return !waits;
  });
}

void Node::add_reader(const AnyTopic& topic, std::function<void(const void*)> take) {
  const dds_entity_t entity = create(topic, false);
  readers_.push_back({topic, entity, std::move(take)});
  dds_waitset_attach(waitset_, dds_create_readcondition(entity, DDS_ANY_STATE), 0);
  const bool is_request = topic.delivery == Delivery::kRequest;
  if (topic.delivery != Delivery::kEvent && !is_request) return;
  if (!navforge_ask_for_first_samples(entity) || (is_request && !translate_fast_dds_calls()))
    throw JobError("cannot set up the reader of {}; was the program built with this Cyclone DDS?",
                   topic.name);
  if (is_request) return;  // a client takes a service with a spare reader to be half there
  dds_set_status_mask(entity, DDS_SUBSCRIPTION_MATCHED_STATUS);
  dds_waitset_attach(waitset_, entity, 0);
}

// A reader learns of a sample that it missed from a heartbeat. Fast DDS sends one only every 3 s, but also
// at once to a reader that is new to it.
void Node::prompt_new_writers(Reader& reader) const {
  dds_subscription_matched_status_t matched = {};
  dds_get_subscription_matched_status(reader.entity, &matched);
  if (matched.total_count_change == 0) return;
  if (reader.spare > 0) remove(reader.spare);
  reader.spare = create(reader.topic, false);
}

void Node::spin(Steady::time_point deadline) {
  dds_waitset_wait(waitset_, nullptr, 0,
                   std::max<int64_t>(0, std::chrono::nanoseconds(deadline - Steady::now()).count()));
  send_replies();
  for (Reader& reader : readers_) {
    if (reader.topic.delivery == Delivery::kEvent) prompt_new_writers(reader);
    // The bound keeps a flood on one topic from starving the others.
    for (int taken = 0; taken < kStreamDepth; ++taken) {
      void* message = nullptr;
      dds_sample_info_t info;
      if (dds_take(reader.entity, &message, &info, 1, 1) != 1) break;
      if (info.valid_data) link_.names().frames_received().apply(reader.topic, message, reader.take);
      dds_return_loan(reader.entity, &message, 1);
    }
  }
}

}  // namespace navforge::ros
