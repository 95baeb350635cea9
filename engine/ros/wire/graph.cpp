#include "navforge/engine/ros/wire/graph.hpp"

#include <dds/dds.h>
#include <bit>
#include <vector>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/ros/wire/fields.hpp"

namespace navforge::ros {
namespace {

std::array<uint8_t, 16> guid_of(dds_entity_t entity) {
  dds_guid_t guid = {};
  dds_get_guid(entity, &guid);
  return std::bit_cast<std::array<uint8_t, 16>>(guid);
}

}  // namespace

Graph::Graph(int32_t participant, const std::string& name_space, bool for_humble)
    : participant_(participant), name_space_(name_space.empty() ? "/" : name_space), for_humble_(for_humble) {
  const dds_topic_descriptor_t& layout =
      for_humble ? humble_graph_Participant_desc : jazzy_graph_Participant_desc;
  const dds_topic_descriptor_t type = {.m_size = layout.m_size,
                                       .m_align = layout.m_align,
                                       .m_flagset = layout.m_flagset,
                                       .m_typename = "rmw_dds_common::msg::dds_::ParticipantEntitiesInfo_",
                                       .m_nops = layout.m_nops,
                                       .m_ops = layout.m_ops,
                                       .m_meta = layout.m_meta};
  dds_qos_t* qos = dds_create_qos();
  dds_qset_reliability(qos, DDS_RELIABILITY_RELIABLE, DDS_SECS(1));
  dds_qset_durability(qos, DDS_DURABILITY_TRANSIENT_LOCAL);
  writer_ = dds_create_topic(participant, &type, "ros_discovery_info", nullptr, nullptr);
  if (writer_ >= 0) writer_ = dds_create_writer(participant, writer_, qos, nullptr);
  dds_delete_qos(qos);
  // Keys that forbid this leave the nodes nameless, and all else working.
  if (writer_ < 0 && writer_ != DDS_RETCODE_NOT_ALLOWED_BY_SECURITY)
    throw JobError("cannot open the topic ros_discovery_info: {}", dds_strretcode(writer_));
}

void Graph::add(const std::string& node, int32_t entity, bool is_writer) {
  const std::scoped_lock lock(mutex_);
  endpoints_[entity] = {node, is_writer, guid_of(entity)};
  announce();
}

void Graph::remove(int32_t entity) {
  const std::scoped_lock lock(mutex_);
  endpoints_.erase(entity);
  announce();
}

void Graph::announce() const {
  if (writer_ < 0) return;
  for_humble_ ? announce_as<humble_graph_Participant>() : announce_as<jazzy_graph_Participant>();
}

template <class Participant>
void Graph::announce_as() const {
  using Gid = decltype(Participant::gid);
  const auto gid_of = [](const std::array<uint8_t, 16>& guid) {
    Gid gid = {};
    std::ranges::copy(guid, gid.data);
    return gid;
  };
  std::map<std::string, std::array<std::vector<Gid>, 2>> gids;  // of each node's readers, and writers
  for (const auto& [entity, endpoint] : endpoints_)
    gids[endpoint.node][endpoint.is_writer ? 1 : 0].push_back(gid_of(endpoint.guid));

  Participant message = {gid_of(guid_of(participant_))};
  std::vector<std::remove_pointer_t<decltype(message.nodes._buffer)>> nodes;
  // Humble takes the first namespace's letters for the number of nodes, and would go on to read nonsense.
  // This hidden node makes that number zero.
  if (!for_humble_) nodes.push_back({borrowed(""), borrowed("_navforge")});
  for (const auto& [name, own] : gids) {
    nodes.push_back({borrowed(name_space_.c_str()), borrowed(name.c_str())});
    lend(nodes.back().readers, own[0]);
    lend(nodes.back().writers, own[1]);
  }
  lend(message.nodes, nodes);
  dds_write(writer_, &message);
}

}  // namespace navforge::ros
