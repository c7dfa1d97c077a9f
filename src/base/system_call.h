#pragma once

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"

namespace outfeed {

// Repeats a system call that a signal cut short. When it fails with an `expected` error number it returns its negative
// result, and with any other it throws "cannot VERB NAME".
template <class Call>
auto checked(std::string_view verb, const std::string& name, const Call& call,
             std::initializer_list<int> expected = {}) {
  for (;;) {
    const auto result = call();
    const int error = errno;
    if (result >= 0 || std::find(expected.begin(), expected.end(), error) != expected.end()) return result;
    if (error != EINTR) throw Error::system("cannot " + std::string(verb) + " " + name, error);
  }
}

}  // namespace outfeed
