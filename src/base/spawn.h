#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <string>
#include <vector>

namespace outfeed {

struct SpawnOptions {
  // Descriptors. With no input the child reads nothing; its errors go where its output does.
  int input = -1;
  int output = STDERR_FILENO;
  // Where it starts, if not here.
  std::string folder;
  // NAME=VALUE entries, on top of this process's.
  std::vector<std::string> environment;
  // So that what it starts can be stopped with it.
  bool own_group = false;
};

// Starts a program from PATH, with no shell, no other descriptor and no signal ignored. The caller waits for it. If it
// cannot start, the Error calls it `name`.
pid_t spawn(std::vector<std::string> command, const std::string& name, SpawnOptions options = {});

}  // namespace outfeed
