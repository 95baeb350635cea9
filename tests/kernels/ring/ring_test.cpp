#include "navforge/kernels/ring/ring.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <atomic>
#include <cstring>
#include <numeric>
#include <thread>

namespace navforge::kernels {
namespace {

// Block n holds the number n.
void produce_numbers(Ring& ring, std::atomic<int64_t>& next, int64_t count) {
  for (int64_t number = next++; number < count; number = next++) {
    const Memory slot = ring.acquire(number);
    if (!slot.bytes) return;
    std::memcpy(slot.bytes.get(), &number, sizeof(number));
    ring.commit(number, {number, {slot.bytes.get(), sizeof(number)}});
  }
}

std::vector<int64_t> read_numbers(Ring::Reader& reader) {
  std::vector<int64_t> numbers;
  while (const auto block = reader.next()) {
    std::this_thread::yield();  // a producer that ignored this reader would overwrite the block now
    std::memcpy(&numbers.emplace_back(), block->bytes.data(), sizeof(int64_t));
  }
  return numbers;
}

RC_GTEST_PROP(Ring, EveryReaderGetsEveryBlockInOrder, ()) {
  const int64_t count = *rc::gen::inRange(0, 60);
  Ring ring(8, *rc::gen::inRange(1, 6), count);
  std::vector<std::vector<int64_t>> seen(*rc::gen::inRange(0, 4));
  std::atomic<int64_t> next = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (std::vector<int64_t>& numbers : seen) {
      threads.emplace_back(
          [&numbers, reader = std::make_unique<Ring::Reader>(ring)] { numbers = read_numbers(*reader); });
    }
    for (int left = *rc::gen::inRange(1, 5); left > 0; --left)
      threads.emplace_back([&] { produce_numbers(ring, next, count); });
  }
  std::vector<int64_t> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  for (const std::vector<int64_t>& numbers : seen) RC_ASSERT(numbers == expected);
  RC_ASSERT(next >= count);
}

TEST(Ring, AStalledReaderHoldsTheProducerUntilItLeaves) {
  Ring ring(8, 3, 100);
  std::atomic<int64_t> next = 0;
  auto reader = std::make_unique<Ring::Reader>(ring);
  std::jthread producer([&] { produce_numbers(ring, next, 100); });
  while (next < 4) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(next, 4);  // three slots are full, and block 3 waits
  reader.reset();
  producer.join();
  EXPECT_GE(next, 100);
}

TEST(Ring, AbortWakesReadersAndProducers) {
  Ring ring(8, 1, 100);
  Ring::Reader reader(ring);
  const std::jthread reading([&] { EXPECT_FALSE(reader.next()); });
  const std::jthread producing([&] { EXPECT_FALSE(ring.acquire(1).bytes); });
  ring.abort();
}

}  // namespace
}  // namespace navforge::kernels
