// Runs a kernel with a fiber for each thread of a block, and checks each of its loads and stores.
#include <dlfcn.h>

#include <array>
#include <boost/context/fiber.hpp>
#include <set>
#include <utility>

#include "machine.hpp"

namespace cuda_double {
namespace {

namespace context = boost::context;

constexpr size_t kStackBytes = size_t{64} << 10;
constexpr size_t kMostThreads = 1024;
constexpr int kNobody = -1;
constexpr int kSeveral = -2;

/// Who has touched a byte of shared memory since the last barrier.
struct SharedByte {
  uintptr_t address = 0;
  uint64_t phase = 0;
  int writer = kNobody;
  int reader = kNobody;
};

struct Grid {
  std::unique_ptr<std::byte[]> stacks{new std::byte[kMostThreads * kStackBytes]};
  Allocation own_stack;
  Allocation arguments;
  std::array<Allocation, 4> recent;  // of the device's
  size_t oldest_recent = 0;
  std::set<uintptr_t> static_pages;
  std::vector<SharedByte> shared = std::vector<SharedByte>(size_t{1} << 16);
  int device = 0;
  int thread = 0;
  uint64_t phase = 0;
  context::fiber* scheduler = nullptr;
};

Grid& grid() {
  static Grid& one = *new Grid;
  return one;
}

// Not null only while a kernel's own code runs.
[[gnu::tls_model("initial-exec")]] thread_local Grid* running = nullptr;

struct KeptStack {
  void deallocate(context::stack_context& /*stack*/) const {}
};

dim3 position_in(dim3 size, uint64_t index) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

void check_race(Grid& state, uintptr_t address, bool is_store) {
  SharedByte& byte = state.shared[address % state.shared.size()];
  if (byte.address != address || byte.phase != state.phase) byte = {address, state.phase};
  const auto is_other = [&](int thread) { return thread != kNobody && thread != state.thread; };
  if (is_other(byte.writer) || (is_store && is_other(byte.reader)))
    abort_with("two threads of a block raced on shared memory; a barrier is missing");
  if (is_store) {
    byte.writer = state.thread;
  } else {
    byte.reader = is_other(byte.reader) ? kSeveral : state.thread;
  }
}

// The program's static storage holds the kernels' shared memory and their constant tables.
bool is_static(Grid& state, const void* pointer) {
  const uintptr_t page = reinterpret_cast<uintptr_t>(pointer) / 4096;
  if (state.static_pages.contains(page)) return true;
  Dl_info ignored;
  return dladdr(pointer, &ignored) != 0 && state.static_pages.insert(page).second;
}

[[gnu::noinline]] void check_unusual(Grid& state, const void* pointer, size_t bytes, bool is_store) {
  running = nullptr;  // the library code below may be a checked copy
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Allocation* const near = allocation_near(address);
  if ((near == nullptr || !near->holds(address, 1)) && is_static(state, pointer)) {
    for (size_t i = 0; i < bytes; ++i) check_race(state, address + i, is_store);
  } else {
    state.recent[state.oldest_recent++ % state.recent.size()] =
        require_memory("a kernel", pointer, bytes, state.device);
  }
  running = &state;
}

void check(const void* pointer, size_t bytes, bool is_store) {
  Grid* const state = running;
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (state == nullptr || state->own_stack.holds(address, bytes)) return;
  for (const Allocation& allocation : state->recent) {
    if (allocation.holds(address, bytes)) return;
  }
  if (is_store || !state->arguments.holds(address, bytes)) check_unusual(*state, pointer, bytes, is_store);
}

void run_block(Grid& state, dim3 size, const BoundKernel& kernel, bool is_backwards) {
  const size_t count = size.x * size.y * size.z;
  const auto stack_of = [&](size_t thread) { return state.stacks.get() + thread * kStackBytes; };
  std::vector<context::fiber> fibers;
  for (size_t thread = 0; thread < count; ++thread) {
    std::byte* const top = stack_of(thread + 1);
    fibers.emplace_back(std::allocator_arg, context::preallocated(top, kStackBytes, {kStackBytes, top}),
                        KeptStack(), [&](context::fiber&& scheduler) {
                          state.scheduler = &scheduler;
                          running = &state;
                          kernel.run(kernel.arguments.get());
                          running = nullptr;
                          return std::move(scheduler);
                        });
  }
  for (size_t waiting = count; waiting == count;) {
    ++state.phase;
    waiting = 0;
    for (size_t i = 0; i < count; ++i) {
      const size_t thread = is_backwards ? count - 1 - i : i;
      threadIdx = position_in(size, thread);
      state.thread = static_cast<int>(thread);
      state.own_stack = {reinterpret_cast<uintptr_t>(stack_of(thread)), kStackBytes};
      fibers[thread] = std::move(fibers[thread]).resume();
      waiting += fibers[thread] ? 1 : 0;
    }
    if (waiting != 0 && waiting != count) abort_with("some threads of a block never reached its barrier");
  }
}

}  // namespace

// Blocks and threads go forwards in one launch, and backwards in the next.
void run_grid(const cudaLaunchConfig_t& config, const BoundKernel& kernel) {
  static bool is_backwards = false;
  is_backwards = !is_backwards;
  Grid& state = grid();
  state.device = config.stream->device;
  state.arguments = {reinterpret_cast<uintptr_t>(kernel.arguments.get()), kernel.argument_bytes};
  state.recent = {};
  const uint64_t blocks = uint64_t{config.gridDim.x} * config.gridDim.y * config.gridDim.z;
  for (uint64_t i = 0; i < blocks; ++i) {
    blockIdx = position_in(config.gridDim, is_backwards ? blocks - 1 - i : i);
    run_block(state, config.blockDim, kernel, is_backwards);
  }
}

}  // namespace cuda_double

void __syncthreads() {
  cuda_double::Grid* const state = std::exchange(cuda_double::running, nullptr);
  boost::context::fiber* const scheduler = state->scheduler;
  *scheduler = std::move(*scheduler).resume();
  state->scheduler = scheduler;
  cuda_double::running = state;
}

// What code that is compiled with -fsanitize=kernel-address calls.
extern "C" {
#define CUDA_DOUBLE_CHECKS(size)                                                                \
  void __asan_load##size##_noabort(void* pointer) { cuda_double::check(pointer, size, false); } \
  void __asan_store##size##_noabort(void* pointer) { cuda_double::check(pointer, size, true); }
CUDA_DOUBLE_CHECKS(1)
CUDA_DOUBLE_CHECKS(2)
CUDA_DOUBLE_CHECKS(4)
CUDA_DOUBLE_CHECKS(8)
CUDA_DOUBLE_CHECKS(16)
void __asan_loadN_noabort(void* pointer, size_t bytes) { cuda_double::check(pointer, bytes, false); }
void __asan_storeN_noabort(void* pointer, size_t bytes) { cuda_double::check(pointer, bytes, true); }
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char* /*module*/) {}
void __asan_after_dynamic_init() {}
}
