#pragma once

#include <memory>
#include <span>

#include "navforge/engine/sim/world/scene/solids.hpp"

namespace navforge::sim {

/// Casts rays with Embree. Its arithmetic differs between instruction sets, so it only picks candidates, by
/// boxes that are wider than its rounding. Each hit is then computed in double precision, the same
/// everywhere.
class RayTree {
 public:
  /// Both outlive it.
  RayTree(std::span<const Building> buildings, std::span<const Triangle> triangles);
  ~RayTree();

  Hit first_hit(const Line& line) const;
  bool meets_a_face(const Line& line) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace navforge::sim
