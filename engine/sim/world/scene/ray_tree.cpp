#include "navforge/engine/sim/world/scene/ray_tree.hpp"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "navforge/engine/core/base/errors.hpp"

namespace navforge::sim {

// A triangle, a wall, or else a building's roof and underside.
struct SceneFace {
  const Triangle* triangle = nullptr;
  const Building* building = nullptr;
  const Eigen::Vector2d* a = nullptr;
  const Eigen::Vector2d* b = nullptr;

  double hit_m(const Line& line) const {
    if (triangle != nullptr) return line.hit_m(*triangle);
    return a != nullptr ? line.wall_hit_m(*a, *b, *building) : line.lid_hit_m(*building);
  }
  Eigen::AlignedBox3d bounds_m() const {
    if (triangle != nullptr) return triangle->bounds_m();
    if (a != nullptr) {
      return Eigen::AlignedBox3d(Eigen::Vector3d(a->x(), a->y(), building->bottom_m))
          .extend(Eigen::Vector3d(b->x(), b->y(), building->top_m));
    }
    Eigen::AlignedBox3d box = building->bounds_m();
    if (building->is_grounded()) box.min().z() = building->top_m;
    return box;
  }
};

namespace {

#if RTC_VERSION_MAJOR >= 4
using EmbreeContext = RTCRayQueryContext;
#else
using EmbreeContext = RTCIntersectContext;
#endif

struct Cast : EmbreeContext {
  Line line;
  bool wants_nearest;
  double skipped_m;  // Embree's ray starts this far along
  double range_m = INFINITY;
  unsigned face = 0;
};

}  // namespace

struct RayTree::State {
  std::vector<SceneFace> faces;
  Eigen::AlignedBox3d bounds_m;
  double margin_m = 0;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device{rtcNewDevice("threads=1"), rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene{nullptr, rtcReleaseScene};

  static void bound(const RTCBoundsFunctionArguments* call) {
    const auto& state = *static_cast<const State*>(call->geometryUserPtr);
    const Eigen::AlignedBox3d box = state.faces[call->primID].bounds_m();
    const Eigen::Vector3f low = (box.min().array() - state.margin_m).cast<float>();
    const Eigen::Vector3f high = (box.max().array() + state.margin_m).cast<float>();
    *call->bounds_o = {low.x(), low.y(), low.z(), 0, high.x(), high.y(), high.z(), 0};
  }

  static void intersect(const RTCIntersectFunctionNArguments* call) {
    const auto& state = *static_cast<const State*>(call->geometryUserPtr);
    Cast& cast = *static_cast<Cast*>(call->context);
    const double hit_m = state.faces[call->primID].hit_m(cast.line);
    // The order of the candidates may differ between machines, so a tie goes to the earlier face.
    if (std::pair(hit_m, call->primID) >= std::pair(cast.range_m, cast.face) || hit_m > cast.line.length_m)
      return;
    cast.face = call->primID;
    cast.range_m = hit_m;
    reinterpret_cast<RTCRayHit*>(call->rayhit)->ray.tfar =
        cast.wants_nearest ? static_cast<float>(hit_m - cast.skipped_m + state.margin_m) : 0;
  }

  Hit cast(const Line& line, bool wants_nearest) const {
    const auto [enter_m, leave_m] = line.crossing_m(bounds_m);
    if (!(enter_m <= leave_m)) return {};
    Cast cast = {{}, line, wants_nearest, enter_m};
    const Eigen::Vector3f from = line.at_m(enter_m).cast<float>();
    const Eigen::Vector3f along = line.direction.cast<float>();
    RTCRayHit ray = {{from.x(), from.y(), from.z(), 0, along.x(), along.y(), along.z(), 0,
                      static_cast<float>(leave_m - enter_m + margin_m), ~0U, 0, 0},
                     {}};
#if RTC_VERSION_MAJOR >= 4
    rtcInitRayQueryContext(&cast);
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &cast;
    rtcIntersect1(scene.get(), &ray, &arguments);
#else
    rtcInitIntersectContext(&cast);
    rtcIntersect1(scene.get(), &cast, &ray);
#endif
    const SceneFace& face = faces[cast.face];
    return std::isinf(cast.range_m) || face.a == nullptr ? Hit{cast.range_m}
                                                         : Hit{cast.range_m, face.building, face.a, face.b};
  }
};

RayTree::RayTree(std::span<const Building> buildings, std::span<const Triangle> triangles)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  if (!state.device)
    throw JobError("cannot start Embree: error {}", static_cast<int>(rtcGetDeviceError(nullptr)));
  for (const Triangle& triangle : triangles) state.faces.push_back({&triangle});
  for (const Building& building : buildings) {
    state.faces.push_back({nullptr, &building});
    building.visit_walls([&](const Eigen::Vector2d& a, const Eigen::Vector2d& b) {
      state.faces.push_back({nullptr, &building, &a, &b});
    });
  }
  for (const SceneFace& face : state.faces) state.bounds_m.extend(face.bounds_m());
  // Some tens of a float's steps, at the largest coordinate.
  state.margin_m =
      1e-3 + 2e-6 * state.bounds_m.min().cwiseAbs().cwiseMax(state.bounds_m.max().cwiseAbs()).maxCoeff();
  state.bounds_m.min().array() -= state.margin_m;
  state.bounds_m.max().array() += state.margin_m;

  state.scene.reset(rtcNewScene(state.device.get()));
  RTCGeometry geometry = rtcNewGeometry(state.device.get(), RTC_GEOMETRY_TYPE_USER);
  rtcSetGeometryUserPrimitiveCount(geometry, state.faces.size());
  rtcSetGeometryUserData(geometry, &state);
  rtcSetGeometryBoundsFunction(geometry, State::bound, nullptr);
  rtcSetGeometryIntersectFunction(geometry, State::intersect);
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(state.scene.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(state.scene.get());
  if (const RTCError error = rtcGetDeviceError(state.device.get()))
    throw JobError("Embree cannot index the buildings: error {}", static_cast<int>(error));
}

RayTree::~RayTree() = default;

Hit RayTree::first_hit(const Line& line) const { return state_->cast(line, true); }

bool RayTree::meets_a_face(const Line& line) const {
  return std::isfinite(state_->cast(line, false).range_m);
}

}  // namespace navforge::sim
