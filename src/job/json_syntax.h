#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "job/setting.h"

namespace outfeed {

// To build one, include job/json_building.h.
using Json = nlohmann::ordered_json;

// A syntax error is a bad job, whose message quotes nothing of the text.
Setting parse_json(std::string_view text, const std::string& file);

Json json_of(const Setting& value);
// On one line, or indented. Ends in a line break. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& value, bool indented = false);

}  // namespace outfeed
