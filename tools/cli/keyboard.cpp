#include "keyboard.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

namespace navforge::cli {
namespace {

constexpr int kSpeedSteps = 10;
constexpr int kSteeringSteps = 5;

}  // namespace

Keyboard::Keyboard(const Vehicle& vehicle, double max_speed_mps)
    : max_speed_mps_(max_speed_mps), max_steering_rad_(vehicle.max_steering_deg * kRadPerDeg) {
  termios mode{};
  if (tcgetattr(STDIN_FILENO, &mode) != 0) return;
  saved_ = mode;
  // Ctrl-C comes as a key, so that the drive is kept and the terminal restored.
  mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
  tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

Keyboard::~Keyboard() {
  if (saved_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &*saved_);
}

void Keyboard::press(char key) {
  // An arrow is Escape, then [ or O, then A to D.
  if (key == '\x1b' || (in_escape_ && (key == '[' || key == 'O'))) {
    in_escape_ = true;
    return;
  }
  if (in_escape_ && key >= 'A' && key <= 'D') key = "wsda"[key - 'A'];
  in_escape_ = false;
  switch (std::tolower(static_cast<unsigned char>(key))) {
    case 'w':
      speed_steps_ = std::min(speed_steps_ + 1, kSpeedSteps);
      break;
    case 's':
      speed_steps_ = std::max(speed_steps_ - 1, -kSpeedSteps);
      break;
    case 'a':
      steering_steps_ = std::min(steering_steps_ + 1, kSteeringSteps);
      break;
    case 'd':
      steering_steps_ = std::max(steering_steps_ - 1, -kSteeringSteps);
      break;
    case 'c':
      steering_steps_ = 0;
      break;
    case ' ':
      speed_steps_ = 0;
      break;
    case 'g':
      is_guarded_ = !is_guarded_;
      return;
    case 'r':
      speed_steps_ = steering_steps_ = 0;
      drives_ = false;
      return;
    case 'q':
    case '\x03':
    case '\x04':
      quits_ = true;
      break;
    default:
      return;
  }
  drives_ = true;
}

std::optional<Command> Keyboard::poll(int64_t t_ns) {
  for (pollfd input = {STDIN_FILENO, POLLIN, 0}; !quits_ && ::poll(&input, 1, 0) > 0;) {
    char key = 0;
    press(::read(STDIN_FILENO, &key, 1) == 1 ? key : 'q');
  }
  if (!drives_) return std::nullopt;
  return Command{t_ns, quits_ ? 0 : max_speed_mps_ * speed_steps_ / kSpeedSteps,
                 max_steering_rad_ * steering_steps_ / kSteeringSteps};
}

}  // namespace navforge::cli
