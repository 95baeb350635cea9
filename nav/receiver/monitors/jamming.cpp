#include "navforge/nav/receiver/monitors/jamming.hpp"

namespace navforge::receiver {

JammingMonitor::JammingMonitor(const Input& input) : lo_hz_(input.lo_hz) {
  if (input.format.value_bits() >= 8) noise_kurtosis_ = input.format.complex ? 2 : 3;
}

// A tone or a chirp lowers the kurtosis, and pulses raise it. An AGC hides neither, as it does a rise in
// power.
void JammingMonitor::watch(int64_t t_ns, const Eigen::Ref<const Eigen::MatrixXf>& block, bool was_nulled) {
  constexpr int64_t kEveryNs = 50'000'000;
  constexpr int kLooksToRaise = 3;
  constexpr int kLooksToLower = 20;
  if (t_ns < next_ns_ || block.rows() < 4096) return;
  next_ns_ = t_ns + kEveryNs;
  // Many front ends have a steady offset, which is no jammer.
  const Eigen::Vector2f offset(block.col(0).mean(), block.col(1).mean());
  const Eigen::ArrayXf powers =
      (block.col(0).array() - offset[0]).square() + (block.col(1).array() - offset[1]).square();
  const float variance = powers.mean();
  const float power = variance + offset.squaredNorm();
  if (!(variance > 0)) return;  // a gap
  const double kurtosis = (powers / variance).square().mean();
  powers_.push_back(power);
  if (powers_.size() > kLooksToRaise) {
    powers_.pop_front();
    quiet_power_ = std::min(quiet_power_, std::ranges::max(powers_));
  }
  const std::string_view evidence = was_nulled  ? "array"
                                    : is_loud() ? "power"
                                    : noise_kurtosis_ && std::abs(kurtosis / *noise_kurtosis_ - 1) > 0.1
                                        ? "kurtosis"
                                        : "";
  against_ = evidence.empty() == raised_ ? against_ + 1 : 0;
  if (against_ < (raised_ ? kLooksToLower : kLooksToRaise)) return;
  raised_ = !raised_;
  against_ = 0;
  alerts_.push_back({t_ns, Alert::Kind::kJamming, lo_hz_, evidence});
}

std::optional<Alert> JammingMonitor::take_until(int64_t t_ns) {
  if (alerts_.empty() || alerts_.front().t_ns > t_ns) return std::nullopt;
  const Alert alert = alerts_.front();
  alerts_.pop_front();
  return alert;
}

}  // namespace navforge::receiver
