// A Fast DDS participant that passes serialised messages, as hexadecimal, between DDS and its standard
// streams.
//   Arguments: the hosts to look for peers on. It never multicasts.
//   In:        read TOPIC TYPE volatile|latched,  offer TOPIC TYPE volatile|latched,  send TOPIC HEX
//              once TOPIC TYPE volatile|latched HEX, with a writer of its own
//              call REQUEST_TOPIC REPLY_TOPIC HEX, as rmw_fastrtps calls a service
//   Out:       TOPIC HEX,  matched TOPIC,  writer TOPIC TYPE USER_DATA
//              answered NUMBER, before a reply that is to this reader's call of that number
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>

#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/domain/DomainParticipantListener.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <iostream>
#include <thread>

namespace {

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;

class HexType final : public TopicDataType {
 public:
  explicit HexType(const std::string& name) {
    setName(name.c_str());
    m_typeSize = 1024;
    m_isGetKeyDefined = false;
  }
  bool serialize(void* data, rtps::SerializedPayload_t* payload) override {
    const std::string& hex = *static_cast<std::string*>(data);
    payload->encapsulation = CDR_LE;
    for (payload->length = 0; 2 * payload->length < hex.size(); ++payload->length)
      payload->data[payload->length] = std::stoi(hex.substr(2 * payload->length, 2), nullptr, 16);
    return true;
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* data) override {
    std::string& hex = *static_cast<std::string*>(data);
    hex.clear();
    for (uint32_t i = 0; i < 2 * payload->length; ++i)
      hex += "0123456789abcdef"[payload->data[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15];
    return true;
  }
  std::function<uint32_t()> getSerializedSizeProvider(void* data) override {
    return [data] { return static_cast<std::string*>(data)->size() / 2; };
  }
  void* createData() override { return new std::string; }
  void deleteData(void* data) override { delete static_cast<std::string*>(data); }
  bool getKey(void* /*data*/, rtps::InstanceHandle_t* /*handle*/, bool /*md5*/) override { return false; }
};

class Printer final : public DomainParticipantListener {
  void print(const std::string& first, const std::string& second) {
    const std::scoped_lock lock(mutex_);
    std::cout << first << ' ' << second << '\n' << std::flush;
  }
  void on_data_available(DataReader* reader) override {
    std::string hex;
    for (SampleInfo info; reader->take_next_sample(&hex, &info) == ReturnCode_t::RETCODE_OK;) {
      if (info.related_sample_identity.writer_guid() == reader->guid())
        print("answered", std::to_string(info.related_sample_identity.sequence_number().to64long()));
      if (info.valid_data) print(reader->get_topicdescription()->get_name(), hex);
    }
  }
  void on_publication_matched(DataWriter* writer, const PublicationMatchedStatus& status) override {
    if (status.current_count_change > 0) print("matched", writer->get_topic()->get_name());
  }
  void on_publisher_discovery(DomainParticipant* /*participant*/,
                              rtps::WriterDiscoveryInfo&& found) override {
    const std::vector<rtps::octet>& data = found.info.m_qos.m_userData.data_vec();
    print("writer", found.info.topicName().to_string() + ' ' + found.info.typeName().to_string() + ' ' +
                        std::string(data.begin(), data.end()));
  }
  std::mutex mutex_;
};

DomainParticipantQos unicast_qos(int argc, char** argv) {
  DomainParticipantQos qos;
  const auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
  qos.transport().use_builtin_transports = false;
  qos.transport().user_transports.push_back(udp);
  // With a unicast locator given, it opens no multicast one.
  qos.wire_protocol().builtin.metatrafficUnicastLocatorList.push_back(rtps::Locator_t());
  for (int i = 1; i < argc; ++i) {
    rtps::Locator_t peer;
    rtps::IPLocator::setIPv4(peer, argv[i]);
    qos.wire_protocol().builtin.initialPeersList.push_back(peer);
  }
  return qos;
}

// ROS 2's default profile.
template <class Qos>
Qos ros_qos(Qos qos, const std::string& durability) {
  qos.reliability().kind = RELIABLE_RELIABILITY_QOS;
  qos.durability().kind = durability == "latched" ? TRANSIENT_LOCAL_DURABILITY_QOS : VOLATILE_DURABILITY_QOS;
  qos.history().depth = 10;
  qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  qos.data_sharing().off();
  return qos;
}

// Sends as soon as a reader is matched.
void send_once(DataWriter* writer, std::string hex) {
  for (PublicationMatchedStatus status; status.current_count == 0;
       writer->get_publication_matched_status(status))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  writer->write(&hex);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc < 2) return 2;
  Printer printer;
  DomainParticipant* participant = DomainParticipantFactory::get_instance()->create_participant(
      0, unicast_qos(argc, argv), &printer,
      StatusMask::data_available() << StatusMask::publication_matched());
  Publisher* publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
  Subscriber* subscriber = participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT);
  std::map<std::string, Topic*> topics;
  for (std::string verb, name, word, durability; std::cin >> verb >> name >> word;) {
    if (verb == "send") {
      publisher->lookup_datawriter(name)->write(&word);
      continue;
    }
    if (std::string hex; verb == "call" && std::cin >> hex) {
      rtps::WriteParams parameters;
      parameters.related_sample_identity().writer_guid() = subscriber->lookup_datareader(word)->guid();
      publisher->lookup_datawriter(name)->write(&hex, parameters);
      continue;
    }
    std::cin >> durability;
    if (participant->find_type(word).empty()) participant->register_type(TypeSupport(new HexType(word)));
    if (!topics.contains(name)) topics[name] = participant->create_topic(name, word, TOPIC_QOS_DEFAULT);
    if (verb == "read")
      subscriber->create_datareader(topics[name], ros_qos(DATAREADER_QOS_DEFAULT, durability));
    if (verb == "offer")
      publisher->create_datawriter(topics[name], ros_qos(DATAWRITER_QOS_DEFAULT, durability));
    if (verb == "once" && std::cin >> word)
      send_once(publisher->create_datawriter(topics[name], ros_qos(DATAWRITER_QOS_DEFAULT, durability)),
                word);
  }
  participant->delete_contained_entities();
  DomainParticipantFactory::get_instance()->delete_participant(participant);
}
