#pragma once

#include <string>
#include <vector>

namespace navforge::kernels {

/// Every backend gives the same bytes.
enum class BackendKind {
  kReference,  // the definition, one value at a time
  kSimd,       // Highway
  kCuda,
};

struct Backend {
  BackendKind kind = BackendKind::kSimd;
  /// For kSimd, an index into `simd_target_names()`; 0 is the fastest.
  size_t simd_target = 0;
  /// For kCuda, the GPUs that take the work in turn.
  int first_gpu = 0;
  int gpu_count = 1;
  /// The user left the choice to us. Large work may then move to a GPU, and comes back if that fails.
  bool is_auto = false;

  bool is_cuda() const { return kind == BackendKind::kCuda; }
  /// For the work that stays on the CPU.
  Backend on_host() const { return is_cuda() ? Backend{} : Backend{kind, simd_target}; }
  /// "reference", "cpu:avx2", "cuda:0" or "cuda:all".
  std::string name() const;
};

/// The instruction sets that are both compiled in and supported here, fastest first and "portable" last.
std::vector<std::string> simd_target_names();

/// Every backend that can run on this machine: the reference, each instruction set, and each GPU.
std::vector<Backend> available_backends();

}  // namespace navforge::kernels
