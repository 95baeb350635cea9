#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Makes a reliable, volatile reader ask each new writer for all that it holds for that reader. Call it on
/// the thread that has just created the reader. False if the reader is not found.
bool navforge_ask_for_first_samples(int32_t reader);

/// Forgets a remote participant, by the 16 bytes of its GUID, so that its next announcement starts a new
/// handshake. Call it on a thread that has just read from an entity of the domain.
void navforge_forget_participant(const uint8_t* guid_bytes);

/// Passes each packet that the domain receives or sends through a function, which may change it within `room`
/// bytes, and gives its new size. For one domain in a process. Call it on a thread that has just created an
/// entity of that domain. False if it is not found.
bool navforge_filter_packets(size_t (*received)(uint8_t* bytes, size_t size, size_t room),
                             size_t (*sent)(uint8_t* bytes, size_t size, size_t room));

/// For those functions: whether a remote writer is of a service's requests, or else is a user's that is not
/// yet known.
bool navforge_may_write_requests(const uint8_t* guid_bytes);

#ifdef __cplusplus
}
#endif
