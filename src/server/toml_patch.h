#pragma once

#include <string>
#include <string_view>

#include "job/setting.h"

namespace outfeed {

// Changes as little of the valid TOML `text` as will make it say `tree`, so that its comments, order and spelling stay.
// The comments of a table or of a list's item move with it, and go when it goes. The result is parsed and compared with
// the tree, and a difference is thrown.
std::string patch_toml(std::string_view text, const Setting& tree);

}  // namespace outfeed
