#include "navforge/nav/mapping/landmark_graph.hpp"

#include <ceres/autodiff_cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/manifold.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <Eigen/Eigenvalues>
#include <deque>
#include <map>

namespace navforge::mapping {
namespace {

template <class T>
using Point2 = Eigen::Vector2<T>;

// A node is x, y and yaw, and its lean is up, pitch and roll.
template <class T>
Point2<T> in_node_frame(const T* node, const T* point) {
  return Eigen::Rotation2D<T>(-node[2]) * Point2<T>(point[0] - node[0], point[1] - node[1]);
}

struct EdgeResidual {
  Pose2 from_T_to;
  Eigen::Matrix3d root_information;

  template <class T>
  bool operator()(const T* from, const T* to, T* residual) const {
    const T turn_rad = to[2] - from[2] - from_T_to.yaw_rad;
    Eigen::Vector3<T> error;
    error << in_node_frame(from, to) - from_T_to.position_m().cast<T>(), atan2(sin(turn_rad), cos(turn_rad));
    Eigen::Vector3<T>::Map(residual) = root_information.cast<T>() * error;
    return true;
  }
};

struct PriorResidual {
  PoseGraph::PositionPrior prior;

  template <class T>
  bool operator()(const T* node, T* residual) const {
    const T map_m[] = {T(prior.map_m.x()), T(prior.map_m.y())};
    Point2<T>::Map(residual) = (in_node_frame(node, map_m) - prior.point_m.cast<T>()) / T(prior.sigma_m);
    return true;
  }
};

struct SightingResidual {
  Eigen::Vector3d from_m;
  Eigen::Matrix<double, 2, 3> across;  // two axes across the ray, over its error

  template <class T>
  bool operator()(const T* node, const T* lean, const T* point, T* residual) const {
    const Point2<T> level_m = in_node_frame(node, point);
    const Point2<T> pitched_m = Eigen::Rotation2D<T>(lean[1]) * Point2<T>(level_m.x(), point[2] - lean[0]);
    const Point2<T> rolled_m = Eigen::Rotation2D<T>(-lean[2]) * Point2<T>(level_m.y(), pitched_m.y());
    const Eigen::Vector3<T> sight_m =
        Eigen::Vector3<T>(pitched_m.x(), rolled_m.x(), rolled_m.y()) - from_m.cast<T>();
    Point2<T>::Map(residual) = across.cast<T>() * sight_m / sight_m.norm();
    return true;
  }
};

// A vehicle climbs the way that it points, leans gradually, and is about level.
struct LeanResidual {
  double forward_m;
  const LandmarkOptions* options;

  template <class T>
  bool operator()(const T* before, const T* lean, T* residual) const {
    residual[0] = (lean[0] - before[0] + forward_m * (before[1] + lean[1]) / 2.0) / options->climb_sigma_m;
    for (int axis = 1; axis < 3; ++axis) {
      residual[axis] = (lean[axis] - before[axis]) / options->lean_step_sigma_rad;
      residual[2 + axis] = lean[axis] / options->lean_sigma_rad;
    }
    return true;
  }
};

struct TieResidual {
  double sigma_m;

  template <class T>
  bool operator()(const T* a, const T* b, T* residual) const {
    Eigen::Vector3<T>::Map(residual) = (Eigen::Vector3<T>(a) - Eigen::Vector3<T>(b)) / T(sigma_m);
    return true;
  }
};

template <int... Sizes, class Residual>
ceres::CostFunction* cost_of(const Residual& residual) {
  return new ceres::AutoDiffCostFunction<Residual, Sizes...>(new Residual(residual));
}

// The graph may have drifted by metres when a landmark is seen again. So each short run of sightings gets a
// point of its own, which the odometry can place. Ties between those points are linear, and so close a loop
// from any distance.
class LandmarkProblem {
 public:
  LandmarkProblem(const PoseGraph& graph, double noise_rad, const LandmarkOptions& options)
      : graph_(graph),
        noise_rad_(noise_rad),
        options_(options),
        loss_(new ceres::HuberLoss(graph.options.robust_sigmas), ceres::TAKE_OWNERSHIP),
        problem_(problem_options()) {
    for (const Pose2& node : graph.map_T_nodes) nodes_.push_back({node.x_m, node.y_m, node.yaw_rad});
    for (std::array<double, 3>& node : nodes_) problem_.AddParameterBlock(node.data(), 3);
    leans_.resize(nodes_.size());
    for (size_t i = 1; i < leans_.size(); ++i) {
      const double forward_m = (graph.map_T_nodes[i - 1].inverse() * graph.map_T_nodes[i]).x_m;
      problem_.AddResidualBlock(cost_of<5, 3, 3>(LeanResidual{forward_m, &options}), nullptr,
                                leans_[i - 1].data(), leans_[i].data());
    }
    problem_.SetManifold(leans_[0].data(), new ceres::SubsetManifold(3, {0}));
    if (graph.first_is_known || graph.priors.empty()) problem_.SetParameterBlockConstant(nodes_[0].data());
    for (const auto& [from, to, constraint] : graph.edges) {
      // A match along a corridor has no information in one direction.
      const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> eigen(constraint.information);
      const Eigen::Matrix3d root =
          eigen.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal() * eigen.eigenvectors().transpose();
      problem_.AddResidualBlock(cost_of<3, 3, 3>(EdgeResidual{constraint.from_T_to, root}), &loss_,
                                nodes_[from].data(), nodes_[to].data());
    }
    for (const PoseGraph::PositionPrior& prior : graph.priors) {
      problem_.AddResidualBlock(
          cost_of<2, 3>(PriorResidual{prior}),
          &prior_losses_.emplace_back(&loss_, prior.share, ceres::DO_NOT_TAKE_OWNERSHIP),
          nodes_[prior.node].data());
    }
  }

  /// The point of a run, or null if its rays do not fix one.
  double* add_run(std::span<const LandmarkSighting* const> run) {
    std::vector<Ray> rays;
    for (const LandmarkSighting* sighting : run)
      rays.push_back(sighting->ray.placed_by(graph_.map_T_nodes[sighting->node]));
    LandmarkOptions rough = options_;
    rough.max_sigma_m = options_.max_first_sigma_m;
    const std::optional<Eigen::Vector3d> point_m =
        triangulated(rays, std::hypot(noise_rad_, options_.first_sigma_rad), rough);
    if (!point_m) return nullptr;
    double* point = points_.emplace_back(*point_m).data();
    problem_.AddParameterBlock(point, 3);
    for (size_t i = 0; i < run.size(); ++i) {
      const Ray& ray = run[i]->ray;
      if (((*point_m - rays[i].from_m).normalized() - rays[i].along).norm() > options_.wrong_match_rad)
        continue;
      Eigen::Matrix<double, 2, 3> across;
      across << ray.along.unitOrthogonal().transpose(),
          ray.along.cross(ray.along.unitOrthogonal()).transpose();
      problem_.AddResidualBlock(cost_of<2, 3, 3, 3>(SightingResidual{ray.from_m, across / noise_rad_}),
                                &loss_, nodes_[run[i]->node].data(), leans_[run[i]->node].data(), point);
    }
    return point;
  }

  void tie(double* a, double* b, double sigma_m) {
    problem_.AddResidualBlock(cost_of<3, 3, 3>(TieResidual{sigma_m}), &loss_, a, b);
  }

  void solve() {
    ceres::Solver::Options options;
    options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
    options.sparse_linear_algebra_library_type = ceres::EIGEN_SPARSE;
    options.max_num_iterations = graph_.options.max_iterations;
    options.function_tolerance = 1e-4;
    options.initial_trust_region_radius = 1e8;
    options.logging_type = ceres::SILENT;
    ceres::Solver::Summary summary;
    ceres::Solve(options, &problem_, &summary);
  }
  void use_cauchy_loss() {
    loss_.Reset(new ceres::CauchyLoss(graph_.options.robust_sigmas), ceres::TAKE_OWNERSHIP);
  }

  /// On a level floor, the leans are only noise, and the heights drift by it.
  bool hold_level_if_it_is() {
    double squares_rad2 = 0;
    for (const auto& [up_m, pitch_rad, roll_rad] : leans_)
      squares_rad2 += pitch_rad * pitch_rad + roll_rad * roll_rad;
    if (std::sqrt(squares_rad2 / static_cast<double>(leans_.size())) > options_.level_noises * noise_rad_)
      return false;
    for (std::array<double, 3>& lean : leans_) {
      lean = {};
      problem_.SetParameterBlockConstant(lean.data());
    }
    return true;
  }

  std::vector<Pose2> map_T_nodes() const {
    std::vector<Pose2> poses;
    poses.reserve(nodes_.size());
    for (const auto& [x_m, y_m, yaw_rad] : nodes_) poses.push_back({x_m, y_m, wrapped_rad(yaw_rad)});
    return poses;
  }

  std::vector<Lean> leans() const {
    std::vector<Lean> all;
    all.reserve(leans_.size());
    for (const auto& [up_m, pitch_rad, roll_rad] : leans_) all.push_back({up_m, pitch_rad, roll_rad});
    return all;
  }

 private:
  static ceres::Problem::Options problem_options() {
    ceres::Problem::Options options;
    options.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
    return options;
  }

  const PoseGraph& graph_;
  double noise_rad_;
  const LandmarkOptions& options_;
  std::vector<std::array<double, 3>> nodes_;
  std::vector<std::array<double, 3>> leans_;
  std::deque<Eigen::Vector3d> points_;
  ceres::LossFunctionWrapper loss_;
  std::deque<ceres::ScaledLoss> prior_losses_;
  ceres::Problem problem_;
};

}  // namespace

LandmarkSolution solve_with_landmarks(PoseGraph& graph, std::span<const LandmarkSighting> sightings,
                                      double noise_rad, const LandmarkOptions& options) {
  if (graph.map_T_nodes.size() < 2 || sightings.empty()) return {};
  std::map<int32_t, std::vector<const LandmarkSighting*>> by_id;
  for (const LandmarkSighting& sighting : sightings) by_id[sighting.id].push_back(&sighting);

  LandmarkProblem problem(graph, noise_rad, options);
  std::vector<std::pair<double*, double*>> ties;
  size_t loops = 0;
  for (const auto& [id, own] : by_id) {
    double* earlier = nullptr;
    size_t earlier_node = 0;
    bool closes_a_loop = false;
    for (auto first = own.begin(); first != own.end();) {
      const auto end = std::find_if(first, own.end(), [&](const LandmarkSighting* sighting) {
        return sighting->node >= (*first)->node + options.run_keyframes;
      });
      if (double* point = problem.add_run({first, end})) {
        if (earlier != nullptr) ties.emplace_back(earlier, point);
        closes_a_loop =
            closes_a_loop || (earlier != nullptr && (*first)->node > earlier_node + options.run_keyframes);
        earlier = point;
        earlier_node = end[-1]->node;
      }
      first = end;
    }
    loops += closes_a_loop ? 1 : 0;
  }
  // Loose ties first, so that a whole loop gives way and not its two ends alone.
  for (const double sigma_m : options.tie_sigmas_m) {
    for (const auto& [a, b] : ties) problem.tie(a, b, sigma_m);
    problem.solve();
  }
  problem.use_cauchy_loss();
  problem.solve();
  if (problem.hold_level_if_it_is()) problem.solve();
  graph.map_T_nodes = problem.map_T_nodes();
  return {problem.leans(), loops};
}

}  // namespace navforge::mapping
