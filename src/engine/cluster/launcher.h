#pragma once

#include <optional>
#include <string>
#include <vector>

namespace outfeed {

// Runs a command with no shell, no input and its output on standard error, and leaves none of its children on this
// machine running. Returns how it ended ("exited with status 1") unless that was well. An interrupt stops it first, and
// is then thrown.
std::optional<std::string> launch(const std::vector<std::string>& command);

}  // namespace outfeed
