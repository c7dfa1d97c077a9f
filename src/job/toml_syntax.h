#pragma once

#include <string>
#include <string_view>

#include "job/setting.h"

namespace outfeed {

// `text` has LF line ends. A syntax error is a bad job, whose message quotes nothing of a line that may hold a secret.
Setting parse_toml(std::string_view text, const std::string& file);
// One value, such as an inline table, with every part of it placed at `origin`.
Setting parse_toml_value(std::string_view text, const Origin& origin);

// A job as a person would lay it out.
std::string to_toml(const Setting& job);
std::string toml_string(std::string_view text);
std::string toml_key(std::string_view key);
std::string inline_toml(const Setting& value);
// KEY = VALUE and a line break, with a long list on several lines.
std::string toml_line(const Setting& member);
// The top level's tables have headings of their own, as do rules, groups and children. `within` is the heading of the
// table that holds the member.
bool has_heading(const Setting& member, const std::string& within);

}  // namespace outfeed
