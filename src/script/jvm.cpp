#include "script/jvm.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <vector>

#include "base/interrupt.h"
#include "base/spawn.h"

namespace outfeed {
namespace {

constexpr const char* kHostSource =
#include "host.groovy.inc"
    ;

std::filesystem::path find_program(const std::string& name, std::string_view product, std::string_view package) {
  const char* path = std::getenv("PATH");
  for (const absl::string_view folder : absl::StrSplit(path == nullptr ? "" : path, ':', absl::SkipEmpty())) {
    const std::string program = std::string(folder) + "/" + name;
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  throw Error::failed(fmt::format("the job's Groovy script needs {}, and there is no {} on the PATH", product, name),
                      fmt::format("install it (on Debian: apt-get install {}) or add its folder to PATH", package));
}

std::vector<std::string> host_command() {
  const auto java = find_program("java", "Java", "default-jre-headless groovy");
  // Groovy's own launcher is a shell script that needs JAVA_HOME, so only its libraries are used.
  const auto groovy_home = canonical(find_program("groovy", "Groovy", "groovy")).parent_path().parent_path();
  return {java,
          // A small nursery keeps memory flat, and the heap still grows for a script that holds on to things.
          "-XX:+UseSerialGC", "-Xms48m", "-Xmn24m",
          // A killed Java would leave its statistics file behind.
          "-XX:-UsePerfData", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true",
          // Groovy 2 reaches the methods of Java's collections by reflection, which Java 17 forbids unless asked.
          "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
          "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED", "-cp", groovy_home / "lib/*", "groovy.ui.GroovyMain",
          "-e", kHostSource};
}

int kill_and_wait(pid_t child) {
  kill(child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Jvm::Jvm() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) throw Error::system("cannot start Java", errno);
  socket_ = File(ends[0], "the link to Java");
  const File childs_end(ends[1], socket_.name());
  // A long write must not keep an interrupt from being noticed.
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  child_ = spawn(host_command(), "Java", {.input = childs_end.descriptor()});
}

Jvm::~Jvm() {
  if (child_ != 0) kill_and_wait(child_);
}

const char* Jvm::ask(std::string_view request) {
  try {
    auto size = static_cast<uint32_t>(request.size());
    socket_.write({reinterpret_cast<const char*>(&size), sizeof size});
    socket_.write(request);
    receive(reinterpret_cast<char*>(&size), sizeof size);
    reply_.resize(size);
    receive(reply_.data(), size);
    return reply_.data();
  } catch (const Error&) {
    // Ctrl-C reaches Java too.
    check_interrupt();
    throw ending();
  }
}

void Jvm::receive(char* to, size_t size) {
  if (socket_.read(to, size) < size) throw Error::system("cannot read " + socket_.name(), EPIPE);
}

Error Jvm::ending() {
  // A process that is already exiting keeps its own status.
  const int status = kill_and_wait(std::exchange(child_, 0));
  return Error::failed(fmt::format("Java, which runs the Groovy script, {} before it had answered",
                                   WIFEXITED(status) ? fmt::format("exited with status {}", WEXITSTATUS(status))
                                                     : fmt::format("was killed by signal {}", WTERMSIG(status))),
                       "see what it printed above, and check that the script does not call System.exit");
}

}  // namespace outfeed
