#pragma once

#include <sys/types.h>

#include <string_view>

#include "base/buffer.h"
#include "base/error.h"
#include "base/file.h"

namespace outfeed {

// A child process that runs host.groovy, with the Java and Groovy that are on the PATH. What it prints goes to our
// standard error. It ends when this object is destroyed or this process dies.
class Jvm {
 public:
  Jvm();
  Jvm(const Jvm&) = delete;
  Jvm& operator=(const Jvm&) = delete;
  ~Jvm();

  // Sends one message and returns the start of the reply, which is valid until the next call.
  const char* ask(std::string_view request);

 private:
  void receive(char* to, size_t size);
  // Waits for a child that has stopped answering, and says how it ended.
  Error ending();

  pid_t child_ = 0;
  File socket_;
  Buffer reply_;
};

}  // namespace outfeed
