#pragma once

#include <termios.h>

#include <optional>

#include "navforge/engine/core/plane/messages.hpp"
#include "navforge/engine/core/plane/vehicle.hpp"

namespace navforge::cli {

/// Driving from standard input. A terminal does not report a key's release, so each key moves a setting that
/// then stays. The terminal is as it was once this is destroyed.
class Keyboard {
 public:
  static constexpr const char* kHelp =
      "Up/W faster, Down/S slower or reverse, Left/A and Right/D steer, C centres, Space stops,\n"
      "G turns the collision guard off and on, R hands back to the mission, Q ends the drive and writes its "
      "files.\n";

  Keyboard(const Vehicle& vehicle, double max_speed_mps);
  ~Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;

  /// Takes the keys pressed so far. No command before the first, or after R.
  std::optional<Command> poll(int64_t t_ns);
  /// After Q, Ctrl-C or the end of the input. The command is then to stop.
  bool quits() const { return quits_; }
  bool is_guarded() const { return is_guarded_; }

 private:
  void press(char key);

  double max_speed_mps_;
  double max_steering_rad_;
  std::optional<termios> saved_;
  int speed_steps_ = 0;
  int steering_steps_ = 0;
  bool is_guarded_ = true;
  bool drives_ = false;
  bool in_escape_ = false;
  bool quits_ = false;
};

}  // namespace navforge::cli
