#include "read/json/syntax.h"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <charconv>

#include "base/limits.h"
#include "base/text.h"

namespace outfeed {
namespace {

constexpr std::string_view kJsonEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kJsonEscapedBytes = "\"\\/\b\f\n\r\t";
constexpr int kUnitEscapeSize = 6;

// The code unit of \uXXXX, or -1 when that is not what stands there.
int escaped_unit(const char* text) {
  unsigned unit = 0;
  const char* const end = text + kUnitEscapeSize;
  return text[0] == '\\' && text[1] == 'u' && std::from_chars(text + 2, end, unit, 16).ptr == end ? unit : -1;
}

const char* skip_json_members(const char* text, int depth) {
  check_json_depth(text, depth);
  const bool is_object = *text == '{';
  const char closer = is_object ? '}' : ']';
  text = skip_json_space(text + 1);
  if (*text == closer) return text + 1;
  for (;; text = skip_json_space(text + 1)) {
    if (is_object) text = skip_json_space(skip_json_key(text));
    text = skip_json_space(skip_json_value(text, depth + 1));
    if (*text == closer) return text + 1;
    if (*text != ',') throw_json_fault(text, is_object ? "a comma or }" : "a comma or ]");
  }
}

}  // namespace

void throw_json_fault(const char* at, const char* expected) { throw JsonFault{at, expected}; }

Error json_too_deep(const RowPlace& place) {
  return Error::bad_data(place, "the JSON passes the limit of " + counted(kMaxNesting, "level") + " of nesting");
}

void check_json_depth(const char* text, int depth) {
  if (depth >= kMaxNesting) throw_json_fault(text, nullptr);
}

const char* skip_json_string(const char* text) {
  for (text = find_string_stop(text + 1); *text != '"'; text = find_string_stop(text + 2)) {
    if (*text != '\\') throw_json_fault(text, "a closing quote (a control character must be escaped)");
    if (escaped_unit(text) < 0 && kJsonEscapeLetters.find(text[1]) == std::string_view::npos) {
      throw_json_fault(text, "an escape such as \\\\, \\n or \\u00e9");
    }
  }
  return text + 1;
}

const char* skip_json_key(const char* text) {
  if (*text != '"') throw_json_fault(text, "a key in double quotes");
  text = skip_json_space(skip_json_string(text));
  if (*text != ':') throw_json_fault(text, "a colon");
  return text + 1;
}

const char* skip_json_value(const char* text, int depth) {
  if (*text == '"') return skip_json_string(text);
  if (is_digit(*text) || *text == '-') return skip_json_exponent(skip_json_mantissa(text));
  if (*text == '{' || *text == '[') return skip_json_members(text, depth);
  return skip_json_word(text, *text == 't' ? "true" : *text == 'f' ? "false" : "null");
}

JsonString unescape_json(std::string_view quoted, Arena& arena) {
  char* to = arena.room(quoted.size());
  bool has_half_pair = false;
  for (const char* next = quoted.data() + 1;;) {
    const char* const stop = find_string_stop(next);
    to = copy_padded({next, stop}, to);
    if (*stop == '"') return {arena.finish(to), has_half_pair};
    if (stop[1] != 'u') {
      *to++ = kJsonEscapedBytes[kJsonEscapeLetters.find(stop[1])];
      next = stop + 2;
      continue;
    }
    UChar32 character = escaped_unit(stop);
    next = stop + kUnitEscapeSize;
    if (U16_IS_LEAD(character) && U16_IS_TRAIL(escaped_unit(next))) {
      character = U16_GET_SUPPLEMENTARY(character, escaped_unit(next));
      next += kUnitEscapeSize;
    } else if (U_IS_SURROGATE(character)) {
      character = 0xFFFD;
      has_half_pair = true;
    }
    size_t size = 0;
    U8_APPEND_UNSAFE(to, size, character);
    to += size;
  }
}

std::string_view minify_json(std::string_view list, Arena& arena) {
  const char* next = list.begin();
  const char* const stop = find_first(next, [](SixteenBytes bytes) { return (bytes <= ' ') | (bytes == ']'); });
  if (stop + 1 == list.end()) return list;
  char* to = arena.room(list.size());
  while (next != list.end()) {
    next = skip_json_space(next);
    const char* const end = *next == '"' ? skip_json_string(next) : next + 1;
    to = copy_padded({next, end}, to);
    next = end;
  }
  return arena.finish(to);
}

}  // namespace outfeed
