#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Cuts TOML into its pieces as they were written, with the comments that a parser drops. The text must be valid, and
// have LF line ends. What is returned views the text.

namespace outfeed {

// Joined in this order, the views are the piece's text.
struct TomlPiece {
  enum class Kind : uint8_t { remark, heading, list_heading, assignment };

  // A remark is a blank line or a comment.
  Kind kind = Kind::remark;
  // The parts of a heading or of a dotted key, unquoted.
  std::vector<std::string> key;
  std::string_view before;
  std::string_view value;
  std::string_view after;
};

// A piece for each statement or remark, with its line break. The text ends in one.
std::vector<TomlPiece> toml_statements(std::string_view text);

// The members of an inline table. Each has its key and equals sign `before`, and nothing `after`.
std::vector<TomlPiece> toml_members(std::string_view table);

struct TomlItem {
  // Whole lines.
  std::vector<std::string_view> comments_above;
  std::string_view value;
  // With the spaces in front of it.
  std::string_view comment_beside;
};

// The items of an array, and then one with no value, which has the comments that follow them.
std::vector<TomlItem> toml_items(std::string_view array);

}  // namespace outfeed
