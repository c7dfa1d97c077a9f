#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "base/spawn.h"

namespace outfeed {

struct ProcessEnding {
  bool was_killed = false;
  // The signal, or else the exit status.
  int number = 0;

  bool is_success() const { return !was_killed && number == 0; }
  // "exited with status 1", "was killed by signal 9"
  std::string text() const;
};

// A program that was started by spawn() in a group of its own, so that what it starts can be stopped with it.
class ProcessGroup {
 public:
  ProcessGroup(std::vector<std::string> command, std::string name, SpawnOptions options = {});
  ProcessGroup(const ProcessGroup&) = delete;
  // Waits for the program, so it comes after a wait() that saw its end, or after stop().
  ~ProcessGroup();

  // Waits for the program itself. Nothing when `gives_up` came true first.
  std::optional<ProcessEnding> wait(const std::function<bool()>& gives_up) const;
  // Sends the group SIGTERM, and SIGKILL once the program has ended or `grace` has passed.
  void stop(std::chrono::seconds grace) const;

 private:
  const std::string name_;
  pid_t leader_;
};

}  // namespace outfeed
