#pragma once

#include <string>
#include <string_view>

#include "job/setting.h"

namespace outfeed {

// A syntax error is a bad job, whose message quotes nothing of the text.
Setting parse_json(std::string_view text, const std::string& file);

// On one line, or indented. Ends in a line break. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Setting& value, bool indented = false);

}  // namespace outfeed
