#include "navforge/kernels/ring/ring.hpp"

#include <algorithm>

namespace navforge::kernels {

Ring::Ring(size_t slot_bytes, size_t slot_count, int64_t block_count, const std::vector<Place>& places,
           std::function<void()> on_room)
    : block_count_(block_count), on_room_(std::move(on_room)) {
  for (const Place place : places) pools_.emplace_back(slot_bytes, slot_count, place);
  for (auto before = -static_cast<int64_t>(slot_count); before < 0; ++before) slots_.push_back({before, {}});
}

bool Ring::is_free(int64_t number) const {
  const int64_t displaced = number - std::ssize(slots_);
  return aborted_ ||
         (slots_[number % slots_.size()].committed == displaced &&
          std::ranges::all_of(oldest_needed_, [&](int64_t needed) { return needed > displaced; }));
}

bool Ring::has_room(int64_t number) const {
  const std::scoped_lock lock(mutex_);
  return is_free(number);
}

bool Ring::is_deserted() const {
  const std::scoped_lock lock(mutex_);
  return had_reader_ && oldest_needed_.empty();
}

Memory Ring::acquire(int64_t number) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return is_free(number); });
  if (aborted_) return {};
  lock.unlock();  // the slot is now this producer's alone
  slot_of(number).memory.reset();
  Memory memory = whole_ ? *whole_ : pools_[number % pools_.size()].take();
  slot_of(number).memory = memory.bytes;
  return memory;
}

void Ring::commit(int64_t number, Block block) {
  std::unique_lock lock(mutex_);
  slot_of(number).committed = number;
  slot_of(number).block = block;
  // With no reader, committing is also what frees a slot.
  std::condition_variable& waiters = oldest_needed_.empty() ? freed_ : filled_;
  lock.unlock();
  waiters.notify_all();
}

void Ring::end_at(int64_t block_count) {
  const std::scoped_lock lock(mutex_);
  block_count_ = block_count;
  filled_.notify_all();
}

void Ring::announce_room() {
  freed_.notify_all();
  if (on_room_) on_room_();
}

void Ring::abort() {
  const std::scoped_lock lock(mutex_);
  aborted_ = true;
  freed_.notify_all();
  filled_.notify_all();
}

bool Ring::aborted() const {
  const std::scoped_lock lock(mutex_);
  return aborted_;
}

Ring::Reader::Reader(Ring& ring) : ring_(ring) {
  const std::scoped_lock lock(ring_.mutex_);
  oldest_needed_ = ring_.oldest_needed_.insert(ring_.oldest_needed_.end(), 0);
  ring_.had_reader_ = true;
}

Ring::Reader::~Reader() {
  std::unique_lock lock(ring_.mutex_);
  ring_.oldest_needed_.erase(oldest_needed_);
  lock.unlock();
  ring_.announce_room();
}

std::optional<Ring::Block> Ring::Reader::next(const std::function<void()>& poll) {
  std::unique_lock lock(ring_.mutex_);
  *oldest_needed_ = next_;
  lock.unlock();
  ring_.announce_room();
  lock.lock();
  const auto has_ended = [&] { return ring_.aborted_ || next_ == ring_.block_count_; };
  const auto is_ready = [&] { return has_ended() || ring_.slot_of(next_).committed == next_; };
  while (poll && !ring_.filled_.wait_for(lock, std::chrono::milliseconds(100), is_ready)) {
    lock.unlock();
    poll();
    lock.lock();
  }
  ring_.filled_.wait(lock, is_ready);
  if (has_ended()) return std::nullopt;
  return ring_.slot_of(next_++).block;
}

bool Ring::Reader::is_ready() const {
  const std::scoped_lock lock(ring_.mutex_);
  return ring_.aborted_ || next_ == ring_.block_count_ || ring_.slot_of(next_).committed == next_;
}

std::shared_ptr<std::byte[]> Ring::Reader::keep() const { return ring_.slot_of(next_ - 1).memory; }

}  // namespace navforge::kernels
