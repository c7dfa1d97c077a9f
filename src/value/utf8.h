#pragma once

#include <cstddef>
#include <string_view>

#include "base/error.h"

namespace outfeed {

inline constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

bool is_ascii(std::string_view text);
// Runs at about the speed of memory on long text.
bool is_valid_utf8(std::string_view text);
// The offset of the first byte that is not part of a whole, valid character, or npos.
size_t find_bad_utf8(std::string_view text);
// The fault to report for text that is not valid. It names the byte and `encoding`.
BadValue bad_utf8(std::string_view text);

}  // namespace outfeed
