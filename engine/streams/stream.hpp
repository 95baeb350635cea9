#pragma once

#include <numeric>
#include <typeindex>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/time/sample_clock.hpp"
#include "navforge/kernels/ring/ring.hpp"

namespace navforge::streams {

/// The part of a channel or a sensor that a run produces. A channel's records are its samples.
class StreamLayout {
 public:
  /// Where several records share a byte, the run's ends move up to the next whole one.
  StreamLayout(SampleClock clock, size_t record_bits, int64_t from_ns, int64_t to_ns)
      : clock_(clock), record_bits_(record_bits), first_(first_from(from_ns)), end_(first_from(to_ns)) {}

  const SampleClock& clock() const { return clock_; }
  int64_t first_record() const { return first_; }
  int64_t end_record() const { return end_; }
  int64_t record_count() const { return end_ - first_; }
  size_t bytes(int64_t records) const { return records * record_bits_ / 8; }
  size_t byte_count() const { return bytes(record_count()); }

  /// The first record at or after a time that starts a byte.
  int64_t first_from(int64_t t_ns) const {
    const auto per_byte = static_cast<int64_t>(8 / std::gcd<size_t>(record_bits_, 8));
    return (clock_.first_index_from(t_ns) + per_byte - 1) / per_byte * per_byte;
  }

 private:
  SampleClock clock_;
  size_t record_bits_;
  int64_t first_;
  int64_t end_;
};

/// A typed and named ring. Each of its blocks holds one or more whole records. For an array of channels, a
/// block holds the same samples of each, one channel after another.
struct Stream {
  std::string name;
  std::type_index type;  // of a record's parts; std::byte for samples
  StreamLayout layout;
  kernels::Ring ring;
};

/// Takes a sensor's records from its ring one at a time, with no copy. A record is one `Part`, or a fixed
/// number of them. Attach it before the stream starts. A slow reader holds the stream back, and one that is
/// destroyed releases it.
template <class Part>
class RecordReader {
 public:
  explicit RecordReader(Stream& stream)
      : stream_(stream),
        reader_(stream.ring),
        next_(stream.layout.byte_count() > 0 ? stream.layout.first_record() : stream.layout.end_record()) {
    if (stream.type != typeid(Part))
      throw InputError("{} is another kind of sensor than was asked for", stream.name);
  }

  /// The time of the next record, which is known without waiting for it. INT64_MAX after the last.
  int64_t next_ns() const {
    return next_ < stream_.layout.end_record() ? stream_.layout.clock().time_ns(next_) : INT64_MAX;
  }

  /// Waits for the next record, which stays valid until the following call. It is empty if the motion has
  /// ended before it, as live poses may. Throws JobError if the run was stopped.
  std::span<const Part> take() {
    const size_t count = stream_.layout.bytes(1) / sizeof(Part);
    if (left_.empty()) {
      const std::optional<kernels::Ring::Block> block = reader_.next();
      if (stream_.ring.aborted()) throw JobError("the run was stopped");
      if (!block) {
        next_ = stream_.layout.end_record();
        return {};
      }
      left_ = {reinterpret_cast<const Part*>(block->bytes.data()), block->bytes.size() / sizeof(Part)};
    }
    const std::span<const Part> record = left_.first(count);
    left_ = left_.subspan(count);
    ++next_;
    return record;
  }

 private:
  const Stream& stream_;
  kernels::Ring::Reader reader_;
  std::span<const Part> left_;  // of the block in hand
  int64_t next_;
};

}  // namespace navforge::streams
