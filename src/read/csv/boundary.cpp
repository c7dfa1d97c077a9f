#include "read/csv/boundary.h"

#include <cstring>
#include <optional>

#include "read/csv/record.h"

namespace outfeed {
namespace {

// The offset just past the last `byte` in the text, or 0.
size_t past_last(std::string_view text, char byte) {
  const void* found = memrchr(text.data(), byte, text.size());
  return found == nullptr ? 0 : static_cast<const char*>(found) - text.data() + 1;
}

size_t past_last_line_end(std::string_view text) {
  const size_t past_lf = past_last(text, '\n');
  return past_lf + past_last(text.substr(past_lf), '\r');
}

bool ends_in_escape(std::string_view text, const Dialect& dialect) {
  return dialect.escape && (text.size() - 1 - text.find_last_not_of(*dialect.escape)) % 2 == 1;
}

// If the text, which ends in a line end, seems to end inside quotes: the offset of the quote that opened them.
std::optional<size_t> open_quote_at_end(std::string_view text, const Dialect& dialect) {
  constexpr int kMostDoubtfulQuotes = 64;
  std::optional<size_t> nearest;
  int toggles = 0;
  for (size_t start = text.size(); toggles < kMostDoubtfulQuotes;) {
    const size_t end = past_last(text.substr(0, start), *dialect.quote);
    if (end == 0) break;
    start = text.find_last_not_of(*dialect.quote, end - 1) + 1;
    // An even run of quotes is an empty field or doubled quotes, and changes nothing.
    if ((end - start + (ends_in_escape(text.substr(0, start), dialect) ? 1 : 0)) % 2 == 0) continue;

    // After other text, a quote closes a field or is part of a bare one. Either way, what follows is outside.
    if (start > 0 && !is_line_end(text[start - 1]) && text[start - 1] != dialect.delimiter.back()) break;
    ++toggles;
    nearest = nearest.value_or(start);
    // Before other text, it can only open a field.
    if (!is_line_end(text[end]) && text[end] != dialect.delimiter.front()) break;
  }
  return toggles % 2 == 1 ? nearest : std::nullopt;
}

}  // namespace

size_t guess_last_record_end(std::string_view text, const Dialect& dialect) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  while (const size_t end = past_last_line_end(text)) {
    text = text.substr(0, end);
    const std::string_view before = text.substr(0, end - (text.ends_with("\r\n") ? 2 : 1));
    if (ends_in_escape(before, dialect)) {
      text = before;
      continue;
    }
    const std::optional<size_t> opening = dialect.quote ? open_quote_at_end(text, dialect) : std::nullopt;
    if (!opening) return end;
    text = text.substr(0, *opening);
  }
  return 0;
}

}  // namespace outfeed
