#include "server/toml_scan.h"

#include <algorithm>

#include "job/toml_syntax.h"

namespace outfeed {
namespace {

size_t end_of_toml_string(std::string_view text, size_t start) {
  const char quote = text[start];
  const bool is_triple = text.substr(start, 3) == std::string(3, quote);
  const std::string closer(is_triple ? 3 : 1, quote);
  size_t at = start + closer.size();
  while (text.substr(at, closer.size()) != closer) at += quote == '"' && text[at] == '\\' ? 2 : 1;
  // Such a string may itself end in quotes.
  return is_triple ? std::min(text.find_first_not_of(quote, at), text.size()) : at + 1;
}

// The first of `stops` that is outside strings, brackets and the comments in them.
size_t find_toml_stop(std::string_view text, size_t at, std::string_view stops) {
  for (int depth = 0; depth > 0 || stops.find(text[at]) == std::string_view::npos;) {
    const char letter = text[at];
    depth += (letter == '[' || letter == '{') - (letter == ']' || letter == '}');
    at = letter == '"' || letter == '\'' ? end_of_toml_string(text, at) : letter == '#' ? text.find('\n', at) : at + 1;
  }
  return at;
}

size_t end_of_toml_value(std::string_view text, size_t start) {
  return text.find_last_not_of(" \t", find_toml_stop(text, start, ",]}#\n") - 1) + 1;
}

std::vector<std::string> toml_key_parts(std::string_view key) {
  const Setting document = parse_toml(std::string(key) + " = 0", {});
  std::vector<std::string> parts;
  for (const Setting* at = &document; at->is_table(); at = &at->items.front()) parts.push_back(at->items.front().key);
  return parts;
}

TomlPiece toml_assignment(std::string_view text) {
  const size_t equals = find_toml_stop(text, 0, "=");
  const size_t value = text.find_first_not_of(" \t", equals + 1);
  return {.kind = TomlPiece::Kind::assignment,
          .key = toml_key_parts(text.substr(0, equals)),
          .before = text.substr(0, value),
          .value = text.substr(value, end_of_toml_value(text, value) - value)};
}

}  // namespace

std::vector<TomlPiece> toml_statements(std::string_view text) {
  std::vector<TomlPiece> pieces;
  while (!text.empty()) {
    const size_t first = text.find_first_not_of(" \t");
    TomlPiece& piece = pieces.emplace_back();
    if (text[first] == '[') {
      const bool is_list = text[first + 1] == '[';
      const size_t key = first + (is_list ? 2 : 1);
      piece.kind = is_list ? TomlPiece::Kind::list_heading : TomlPiece::Kind::heading;
      piece.key = toml_key_parts(text.substr(key, find_toml_stop(text, key, "]") - key));
    } else if (text[first] != '#' && text[first] != '\n') {
      piece = toml_assignment(text);
    }
    text.remove_prefix(piece.before.size() + piece.value.size());
    piece.after = text.substr(0, text.find('\n') + 1);
    text.remove_prefix(piece.after.size());
  }
  return pieces;
}

std::vector<TomlPiece> toml_members(std::string_view table) {
  std::vector<TomlPiece> members;
  for (size_t at = 1; table[at = table.find_first_not_of(" \t,", at)] != '}';) {
    const TomlPiece& member = members.emplace_back(toml_assignment(table.substr(at)));
    at += member.before.size() + member.value.size();
  }
  return members;
}

std::vector<TomlItem> toml_items(std::string_view array) {
  std::vector<TomlItem> items(1);
  bool line_has_item = false;
  for (size_t at = 1; array[at = array.find_first_not_of(" \t,", at)] != ']';) {
    if (array[at] == '\n') {
      line_has_item = false;
      ++at;
    } else if (array[at] == '#') {
      const size_t start = array.find_last_not_of(" \t", at - 1) + 1;
      at = array.find('\n', at);
      if (line_has_item) items[items.size() - 2].comment_beside = array.substr(start, at - start);
      if (!line_has_item) items.back().comments_above.push_back(array.substr(start, at + 1 - start));
    } else {
      items.back().value = array.substr(at, end_of_toml_value(array, at) - at);
      at += items.back().value.size();
      line_has_item = true;
      items.emplace_back();
    }
  }
  return items;
}

}  // namespace outfeed
