#include "engine/cluster/launcher.h"

#include <absl/time/clock.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>

#include "base/interrupt.h"
#include "base/spawn.h"
#include "base/system_call.h"

namespace outfeed {
namespace {

siginfo_t launcher_ending(pid_t child, int flags) {
  siginfo_t ending = {};
  checked("wait for", "the launcher", [&] { return waitid(P_PID, child, &ending, WEXITED | flags); });
  return ending;
}

}  // namespace

std::optional<std::string> launch(const std::vector<std::string>& command) {
  constexpr absl::Duration kLookEvery = absl::Milliseconds(2);
  // Time for a launcher to cancel its workers on other machines.
  constexpr absl::Duration kGrace = absl::Seconds(30);
  // Left ignored by a parent, this would have the child's status thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t child = spawn(command, "the launcher " + command[0], {.own_group = true});
  // Until the child is reaped, its number cannot come to stand for another group.
  for (absl::Time deadline = absl::InfiniteFuture();
       launcher_ending(child, WNOHANG | WNOWAIT).si_pid == 0 && absl::Now() < deadline; absl::SleepFor(kLookEvery)) {
    if (!interrupt_requested() || deadline != absl::InfiniteFuture()) continue;
    kill(-child, SIGTERM);
    deadline = absl::Now() + kGrace;
  }
  kill(-child, SIGKILL);
  const siginfo_t ending = launcher_ending(child, 0);
  check_interrupt();
  if (ending.si_code != CLD_EXITED) return fmt::format("was killed by signal {}", ending.si_status);
  return ending.si_status == 0 ? std::nullopt : std::optional(fmt::format("exited with status {}", ending.si_status));
}

}  // namespace outfeed
