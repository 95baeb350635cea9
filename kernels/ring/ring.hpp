#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "navforge/kernels/ring/block_pool.hpp"

namespace navforge::kernels {

/// A fixed set of slots between producers and readers. Producers fill numbered blocks in place, in any order;
/// each reader sees every block, in order, with no copy. A slow reader holds the producers back.
class Ring {
 public:
  struct Block {
    int64_t first_index = 0;  // of its first sample or record, within the whole run
    std::span<const std::byte> bytes;
    Place place;
  };

  /// Attach before the first block is produced. Destroying a reader releases the producers.
  class Reader {
   public:
    explicit Reader(Ring& ring);
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// Gives the last block back and waits for the next. Empty at the end, or once the ring is aborted.
    /// While it waits, it calls `poll` ten times a second.
    std::optional<Block> next(const std::function<void()>& poll = {});
    /// Whether `next` would return at once.
    bool is_ready() const;
    /// The last block's bytes stay as they are for as long as the result lives. Its slot gets other memory.
    std::shared_ptr<std::byte[]> keep() const;

   private:
    Ring& ring_;
    std::list<int64_t>::iterator oldest_needed_;
    int64_t next_ = 0;
  };

  /// The stream is at most `block_count` blocks long. Blocks take the `places` in turn. `on_room` is called,
  /// with no lock held, whenever a reader may have made room.
  Ring(size_t slot_bytes, size_t slot_count, int64_t block_count, const std::vector<Place>& places = {{}},
       std::function<void()> on_room = {});

  /// Gives every block the same `memory`, in which producers gather the whole stream with no copy.
  void fill_in_place(Memory memory) { whole_ = std::move(memory); }
  bool is_filled_in_place() const { return whole_.has_value(); }

  /// Whether `acquire` would return at once.
  bool has_room(int64_t number) const;
  /// Whether it had readers, and all have left.
  bool is_deserted() const;

  /// Waits until block `number` has a slot. Null once the ring is aborted.
  Memory acquire(int64_t number);
  /// `block.bytes` lies within the slot.
  void commit(int64_t number, Block block);

  /// For a stream whose length was not known.
  void end_at(int64_t block_count);
  /// Wakes everyone who waits, for good.
  void abort();
  bool aborted() const;

 private:
  struct Slot {
    int64_t committed;  // the number of the block that it last held
    Block block;
    std::shared_ptr<std::byte[]> memory;
  };

  Slot& slot_of(int64_t number) { return slots_[number % slots_.size()]; }
  bool is_free(int64_t number) const;
  void announce_room();

  int64_t block_count_;
  std::function<void()> on_room_;
  std::optional<Memory> whole_;
  std::vector<BlockPool> pools_;
  std::vector<Slot> slots_;
  std::list<int64_t> oldest_needed_;  // by each reader
  bool had_reader_ = false;
  bool aborted_ = false;
  mutable std::mutex mutex_;
  std::condition_variable freed_;
  std::condition_variable filled_;
};

}  // namespace navforge::kernels
