#include <unistd.h>

#include <cerrno>

#include "cli/common.h"
#include "cli/console.h"
#include "server/server.h"

namespace outfeed {
namespace {

ExitCode serve_folder(const Arguments& arguments) {
  const auto port = static_cast<int>(count_flag(arguments, "port", UINT16_MAX).value_or(0));
  const std::string folder = arguments.operands.empty() ? "." : arguments.operands.front();
  if (chdir(folder.c_str()) != 0) throw Error::system("cannot serve " + folder, errno);
  serve_designer(port, [](const std::string& address) {
    print_output(address + "\n");
    print_message("open that address in a browser; Ctrl-C stops the designer");
  });
  return ExitCode::done;
}

std::vector<CommandFlag> ui_flags() { return {{"port", "N", "The port on 127.0.0.1 (default: any that is free)"}}; }

}  // namespace

Command ui_command() {
  return {.name = "ui",
          .operands = {"[DIR]"},
          .summary = "Build, preview and run a folder's jobs in a browser",
          .example = "outfeed ui jobs",
          .flags = ui_flags,
          .run = serve_folder};
}

}  // namespace outfeed
