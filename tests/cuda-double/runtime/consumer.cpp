// What a framework such as PyTorch would do with a GPU, for the Python tests to call through ctypes.
#include <cstring>

#include "machine.hpp"

namespace {

cudaStream_t consumer_stream(int device) {
  static std::map<int, cudaStream_t> streams;
  cudaSetDevice(device);
  if (!streams.contains(device)) cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking);
  return streams[device];
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* consumer_allocate(int device, size_t bytes) {
  void* memory = nullptr;
  cudaSetDevice(device);
  cudaMalloc(&memory, bytes);
  return memory;
}

/// These two only launch their work.
void consumer_fill(int device, void* to, int value, size_t bytes) {
  cudaMemsetAsync(to, value, bytes, consumer_stream(device));
}

void consumer_read(int device, void* host, const void* from, size_t bytes) {
  cuda_double::enqueue("consumer_read", consumer_stream(device), [=] {
    cuda_double::require_memory("the consumer", from, bytes, device);
    std::memcpy(host, from, bytes);
  });
}

void consumer_wait(int device) { cudaStreamSynchronize(consumer_stream(device)); }
}
#pragma GCC visibility pop
