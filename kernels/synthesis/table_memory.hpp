#pragma once

#include <cstddef>
#include <memory>

namespace navforge::kernels {

/// Zeros for a table, aligned to a page. Tables are read at scattered places, so they share huge pages, which
/// stay in the TLB. Thread-safe.
std::shared_ptr<std::byte[]> allocate_table(size_t bytes);

}  // namespace navforge::kernels
