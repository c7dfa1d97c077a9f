#pragma once

#include <string_view>

namespace outfeed {

// Where a run says what is not an error. Implementations are thread-safe. No message may hold a secret.
class Reporter {
 public:
  virtual ~Reporter() = default;
  // Something that the user should see, such as a skipped title.
  virtual void warn(std::string_view /*message*/) {}
  // A statement run or a file written, kept only under `log = "all"`.
  virtual void trace(std::string_view /*message*/) {}
};

}  // namespace outfeed
