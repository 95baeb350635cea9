// Each test shows that sound code passes on the double, and that the same code with one fault does not.
#include <gtest/gtest.h>

#include <numeric>

#include "navforge/kernels/core/cuda_lane.hpp"

namespace navforge::kernels {
namespace {

constexpr unsigned kCount = 64;

struct Reversal {
  const int* from;
  int* to;
  bool has_barrier = true;
  unsigned shift = 0;
};

__global__ void reverse_kernel(const Reversal job) {
  __shared__ int tile[kCount];
  tile[threadIdx.x] = job.from[threadIdx.x + job.shift];
  if (job.has_barrier) __syncthreads();
  job.to[threadIdx.x] = tile[kCount - 1 - threadIdx.x];
}

__global__ void leaving_kernel(const unsigned stayers) {
  if (threadIdx.x < stayers) __syncthreads();
}

class PlantedFault : public ::testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
    lane.emplace(0);
    std::iota(ints(pinned), ints(pinned) + kCount, 0);
    lane->copy(table.get(), pinned.get(), kBytes, cudaMemcpyHostToDevice);
    lane->wait();
  }

  static int* ints(const std::shared_ptr<std::byte[]>& memory) {
    return reinterpret_cast<int*>(memory.get());
  }
  Reversal sound() const { return {ints(table), ints(result)}; }

  void submit(const Reversal& job) {
    lane->launch("reverse_kernel", reverse_kernel, 1, kCount, job);
    lane->copy(pinned.get(), result.get(), kBytes, cudaMemcpyDeviceToHost);
  }
  int first_result(const Reversal& job) {
    submit(job);
    lane->wait();
    return ints(pinned)[0];
  }

  static constexpr size_t kBytes = kCount * sizeof(int);
  std::shared_ptr<std::byte[]> table = allocate_scratch(kBytes, 0);
  std::shared_ptr<std::byte[]> result = allocate_scratch(kBytes, 0);
  std::shared_ptr<std::byte[]> pinned = allocate_pinned(kBytes, 0);
  std::optional<CudaLane> lane;
};

TEST_F(PlantedFault, AMissingBarrier) {
  EXPECT_EQ(first_result(sound()), kCount - 1);
  EXPECT_DEATH(first_result({ints(table), ints(result), false}), "a barrier is missing");
}

TEST_F(PlantedFault, ABarrierThatSomeThreadsLeaveOut) {
  const auto run = [&](unsigned stayers) {
    lane->launch("leaving_kernel", leaving_kernel, 2, kCount, stayers);
    lane->wait();
  };
  run(kCount);
  EXPECT_DEATH(run(kCount - 1), "never reached its barrier");
}

TEST_F(PlantedFault, AMissingWaitOnTheHost) {
  submit(sound());
  EXPECT_EQ(ints(pinned)[0], 0);
  lane->wait();
  EXPECT_EQ(ints(pinned)[0], kCount - 1);
}

TEST_F(PlantedFault, AMissingWaitBetweenStreams) {
  CudaLane other(0);
  const auto read_on_other = [&] {
    int value = 0;
    other.deliver(result.get(), {reinterpret_cast<std::byte*>(&value), sizeof(value)});
    return value;
  };
  submit(sound());
  EXPECT_NE(read_on_other(), kCount - 1);
  lane->wait();
  EXPECT_EQ(read_on_other(), kCount - 1);
}

TEST_F(PlantedFault, AHostReadOfDeviceMemory) {
  EXPECT_EXIT(std::exit(*static_cast<volatile int*>(ints(table))), ::testing::KilledBySignal(SIGSEGV), "");
}

TEST_F(PlantedFault, AKernelsReadOfTheHostOrOfAnotherDevice) {
  const std::vector<int> host(kCount);
  EXPECT_DEATH(first_result({host.data(), ints(result)}), "a kernel used the host's pageable memory");
  EXPECT_DEATH(first_result({ints(allocate_scratch(kBytes, 1)), ints(result)}), "of another device");
}

TEST_F(PlantedFault, AnOverrun) {
  EXPECT_DEATH(first_result({ints(table), ints(result), true, 1}),
               "overran an allocation of 256 bytes, at byte 256");
  EXPECT_DEATH((lane->copy(result.get(), table.get() + 1, kBytes, cudaMemcpyDeviceToDevice), lane->wait()),
               "a copy overran");
}

TEST_F(PlantedFault, AMisalignedLoad) {
  EXPECT_DEATH(first_result({reinterpret_cast<int*>(table.get() + 2), ints(result)}), "misaligned|overran");
}

TEST_F(PlantedFault, ATableThatIsFreedTooEarly) {
  EXPECT_DEATH((submit(sound()), table.reset(), lane->wait()), "a kernel used memory that had been freed");
  EXPECT_EQ(first_result(sound()), kCount - 1);
  table.reset();
}

TEST_F(PlantedFault, APageableCopy) {
  std::vector<int> host(kCount);
  EXPECT_DEATH(lane->copy(host.data(), table.get(), kBytes, cudaMemcpyDeviceToHost),
               "a copy used pageable memory");
}

TEST_F(PlantedFault, ALaunchBeyondTheLimits) {
  EXPECT_THROW(lane->launch("leaving_kernel", leaving_kernel, 1, 1025, 0U), GpuError);
  EXPECT_THROW(lane->launch("leaving_kernel", leaving_kernel, dim3(1, 65536), 1, 0U), GpuError);
  EXPECT_THROW(lane->launch("leaving_kernel", leaving_kernel, 0, 1, 0U), GpuError);
}

}  // namespace
}  // namespace navforge::kernels
