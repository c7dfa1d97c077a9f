#pragma once

#include <algorithm>
#include <string_view>

#include "base/error.h"

// For fuzzers whose input is a setting on its first line, and then values.

namespace outfeed {

inline std::string_view pop_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

template <class Work>
void allowing_refusal(Work work) {
  try {
    work();
  } catch (const Error&) {
    return;
  } catch (const BadValue&) {
    return;
  }
}

}  // namespace outfeed
