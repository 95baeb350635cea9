// What Cyclone DDS 0.10 offers only through its installed DDSI headers, which are C only.
#include "cyclone_repairs.h"

#include <dds/dds.h>
#include <dds/ddsi/ddsi_domaingv.h>
#include <dds/ddsi/ddsi_entity.h>
#include <dds/ddsi/q_hbcontrol.h>
// It needs those above.
#include <dds/ddsi/ddsi_endpoint.h>
#include <dds/ddsi/ddsi_entity_index.h>
#include <dds/ddsi/ddsi_proxy_endpoint.h>
#include <dds/ddsi/ddsi_proxy_participant.h>
#include <dds/ddsi/ddsi_tran.h>
#include <dds/ddsi/q_bswap.h>
#include <dds/ddsi/q_thread.h>
#include <string.h>

static ddsi_guid_t guid_of(const uint8_t* bytes) {
  ddsi_guid_t guid;
  memcpy(&guid, bytes, sizeof guid);
  return nn_ntoh_guid(guid);
}

// Discovery is not symmetric, so a writer may match a reader and send before the reader knows of it. The
// writer holds that sample until it is acknowledged. But with another vendor's writer, Cyclone DDS 0.10
// starts a volatile reader after the first heartbeat's last sample, and so acknowledges it unread
// (ddsi_proxy_writer_add_connection). A transient-local reader would ask for it, but matches none of ROS 2's
// default, volatile writers. No QoS separates the two, so this sets the reader's flag.
bool navforge_ask_for_first_samples(int32_t reader) {
  struct thread_state* const thread = lookup_thread_state();
  const struct ddsi_domaingv* const domain = ddsrt_atomic_ldvoidp(&thread->gv);
  dds_guid_t bytes;
  if (domain == NULL || dds_get_guid(reader, &bytes) != DDS_RETCODE_OK) return false;
  const ddsi_guid_t guid = guid_of(bytes.v);

  thread_state_awake(thread, domain);
  struct ddsi_reader* const found = entidx_lookup_reader_guid(domain->entity_index, &guid);
  if (found != NULL) found->handle_as_transient_local = 1;
  thread_state_asleep(thread);
  return found != NULL;
}

void navforge_forget_participant(const uint8_t* guid_bytes) {
  struct thread_state* const thread = lookup_thread_state();
  struct ddsi_domaingv* const domain = ddsrt_atomic_ldvoidp(&thread->gv);
  if (domain == NULL) return;
  const ddsi_guid_t guid = guid_of(guid_bytes);
  thread_state_awake(thread, domain);
  (void)ddsi_delete_proxy_participant_by_guid(domain, &guid, ddsrt_time_wallclock(), 1);
  thread_state_asleep(thread);
}

static struct {
  const struct ddsi_domaingv* domain;
  ddsi_tran_read_fn_t read;
  ddsi_tran_write_fn_t write;
  size_t (*received)(uint8_t*, size_t, size_t);
  size_t (*sent)(uint8_t*, size_t, size_t);
} filter;

static ssize_t read_filtered(ddsi_tran_conn_t socket, unsigned char* bytes, size_t room, bool may_be_empty,
                             ddsi_locator_t* from) {
  const ssize_t size = filter.read(socket, bytes, room, may_be_empty, from);
  return size > 0 ? (ssize_t)filter.received(bytes, (size_t)size, room) : size;
}

static ssize_t write_filtered(ddsi_tran_conn_t socket, const ddsi_locator_t* to, size_t count,
                              const ddsrt_iovec_t* parts, uint32_t flags) {
  uint8_t bytes[4096];
  size_t size = 0;
  for (size_t i = 0; i < count; size += parts[i++].iov_len) {
    if (size + parts[i].iov_len > sizeof bytes) return filter.write(socket, to, count, parts, flags);
    memcpy(bytes + size, parts[i].iov_base, parts[i].iov_len);
  }
  const ddsrt_iovec_t whole = {bytes, filter.sent(bytes, size, sizeof bytes)};
  const ssize_t result = filter.write(socket, to, 1, &whole, flags);
  return result < 0 ? result : (ssize_t)size;
}

bool navforge_filter_packets(size_t (*received)(uint8_t*, size_t, size_t),
                             size_t (*sent)(uint8_t*, size_t, size_t)) {
  const struct ddsi_domaingv* const domain = ddsrt_atomic_ldvoidp(&lookup_thread_state()->gv);
  if (domain == NULL) return false;
  if (domain->data_conn_uc->m_read_fn == read_filtered) return true;
  filter.domain = domain;
  filter.read = domain->data_conn_uc->m_read_fn;
  filter.write = domain->xmit_conns[0]->m_write_fn;
  filter.received = received;
  filter.sent = sent;
  ddsrt_atomic_fence();
  domain->data_conn_uc->m_read_fn = domain->disc_conn_uc->m_read_fn = read_filtered;
  domain->xmit_conns[0]->m_write_fn = write_filtered;
  return true;
}

bool navforge_may_write_requests(const uint8_t* guid_bytes) {
  const ddsi_guid_t guid = guid_of(guid_bytes);
  if ((guid.entityid.u & NN_ENTITYID_SOURCE_MASK) != NN_ENTITYID_SOURCE_USER) return false;
  struct thread_state* const thread = lookup_thread_state();
  thread_state_awake(thread, filter.domain);
  const struct ddsi_proxy_writer* const found =
      entidx_lookup_proxy_writer_guid(filter.domain->entity_index, &guid);
  const bool may = found == NULL || strncmp(found->c.xqos->topic_name, "rq/", 3) == 0;
  thread_state_asleep(thread);
  return may;
}
