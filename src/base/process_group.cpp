#include "base/process_group.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "base/system_call.h"

namespace outfeed {

std::string ProcessEnding::text() const {
  return fmt::format("{} {}", was_killed ? "was killed by signal" : "exited with status", number);
}

ProcessGroup::ProcessGroup(std::vector<std::string> command, std::string name, SpawnOptions options)
    : name_(std::move(name)) {
  // Left ignored by a parent, this would have the program's status thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  options.own_group = true;
  leader_ = spawn(std::move(command), name_, std::move(options));
}

// Until the program is reaped here, its number cannot come to stand for another group.
ProcessGroup::~ProcessGroup() {
  while (waitpid(leader_, nullptr, 0) < 0 && errno == EINTR) continue;
}

std::optional<ProcessEnding> ProcessGroup::wait(const std::function<bool()>& gives_up) const {
  constexpr std::chrono::milliseconds kLookEvery{2};
  for (;; std::this_thread::sleep_for(kLookEvery)) {
    siginfo_t ending = {};
    checked("wait for", name_, [&] { return waitid(P_PID, leader_, &ending, WEXITED | WNOHANG | WNOWAIT); });
    if (ending.si_pid != 0) return ProcessEnding{ending.si_code != CLD_EXITED, ending.si_status};
    if (gives_up()) return std::nullopt;
  }
}

void ProcessGroup::stop(std::chrono::seconds grace) const {
  const auto deadline = std::chrono::steady_clock::now() + grace;
  kill(-leader_, SIGTERM);
  wait([&] { return std::chrono::steady_clock::now() >= deadline; });
  kill(-leader_, SIGKILL);
}

}  // namespace outfeed
