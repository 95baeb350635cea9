#include "navforge/kernels/core/backend.hpp"

#include <hwy/targets.h>

#include "navforge/kernels/core/gpu.hpp"
#include "navforge/kernels/core/simd_dispatch.hpp"

namespace navforge::kernels {
namespace {

const std::vector<int64_t>& highway_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

std::string simd_target_name(int64_t target) {
  if (target == HWY_AVX3_DL) return "avx512-vnni";
  if (target == HWY_AVX3) return "avx512";
  if (target == HWY_EMU128) return "portable";
  std::string name = hwy::TargetName(target);
  for (char& c : name) c = static_cast<char>(std::tolower(c));
  return name;
}

}  // namespace

size_t dispatch_index(size_t simd_target) {
  hwy::ChosenTarget chosen;
  chosen.Update(highway_targets().at(simd_target));
  return chosen.GetIndex();
}

std::vector<std::string> simd_target_names() {
  std::vector<std::string> names;
  for (const int64_t target : highway_targets()) names.push_back(simd_target_name(target));
  return names;
}

std::string Backend::name() const {
  if (kind == BackendKind::kSimd) return "cpu:" + simd_target_names().at(simd_target);
  if (kind == BackendKind::kReference) return "reference";
  return gpu_count > 1 ? "cuda:all" : "cuda:" + std::to_string(first_gpu);
}

std::vector<Backend> available_backends() {
  std::vector<Backend> backends = {{BackendKind::kReference}};
  for (size_t i = 0; i < highway_targets().size(); ++i) backends.push_back({BackendKind::kSimd, i});
  for (int gpu = 0; gpu < std::ssize(gpu_status().gpus); ++gpu)
    backends.push_back({.kind = BackendKind::kCuda, .first_gpu = gpu});
  return backends;
}

}  // namespace navforge::kernels
