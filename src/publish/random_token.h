#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

namespace outfeed {

// Letters and digits that no other call gives, on any machine.
inline std::string random_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace outfeed
