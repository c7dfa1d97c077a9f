#include "read/ebcdic/copybook_words.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "value/utf8.h"

namespace outfeed {
namespace {

// COBOL's reference format: columns 1 to 6 hold a sequence number, 7 an indicator, 8 to 72 code, 73 to 80 a label.
constexpr size_t kIndicatorAt = 6;
constexpr size_t kCodeEnd = 72;
constexpr size_t kCardWidth = 80;
constexpr std::string_view kCobolBlanks = " \t\f\x1A";

std::vector<std::string_view> copybook_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    lines.push_back(line.substr(0, line.find_last_not_of(kCobolBlanks) + 1));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
  return lines;
}

std::string_view first_word_of(std::string_view text) {
  text = trimmed(text);
  return text.substr(0, text.find_first_of(kCobolBlanks));
}

bool is_level_number(std::string_view word) {
  return !word.empty() && word.size() <= 2 && std::ranges::all_of(word, is_digit);
}

bool is_remark(std::string_view code) { return trimmed(code).starts_with('*'); }

// The first entry decides: with margins, its level number is past column 7.
bool has_margins(const std::vector<std::string_view>& lines) {
  for (const std::string_view line : lines) {
    if (is_remark(line)) continue;
    if (is_level_number(first_word_of(line.substr(0, kIndicatorAt + 2))) && line.find_first_not_of(' ') <= kIndicatorAt)
      return false;
    if (line.size() > kIndicatorAt && line[kIndicatorAt] == ' ' &&
        is_level_number(first_word_of(line.substr(kIndicatorAt))))
      return true;
  }
  return false;
}

bool has_sequence_number(std::string_view line) {
  const std::string_view area = line.substr(0, kIndicatorAt);
  const std::string_view word = first_word_of(area);
  if (word.empty() || is_level_number(word) || area.find('\t') != std::string_view::npos || is_remark(area))
    return false;
  const bool has_indicator =
      line.size() <= kIndicatorAt || std::string_view(" */-Dd").find(line[kIndicatorAt]) != std::string_view::npos;
  return has_indicator && (area[0] != ' ' || std::ranges::all_of(word, is_digit));
}

// Whether columns 73 to 80 hold a label. Editors let code run on there, and cutting that would change its meaning.
bool has_label(std::string_view line) {
  if (line.size() <= kCodeEnd || line.size() > kCardWidth || line.ends_with('.')) return false;
  return line[kCodeEnd - 1] == ' ' || line[kCodeEnd - 1] == '.';
}

size_t word_end(std::string_view line, size_t start) {
  char quote = 0;
  size_t end = start;
  for (; end < line.size(); ++end) {
    const char byte = line[end];
    if (quote == 0 && kCobolBlanks.find(byte) != std::string_view::npos) break;
    if (byte == quote) {
      quote = 0;
    } else if (quote == 0 && (byte == '"' || byte == '\'')) {
      quote = byte;
    }
  }
  // A literal that goes on in the next line has no end here, so a period is only a part of it.
  return quote == 0 ? end : std::string_view::npos;
}

void split_words(std::string_view line, size_t start, int number, bool continues, std::vector<CopybookWord>& words) {
  while ((start = line.find_first_not_of(kCobolBlanks, start)) != std::string_view::npos) {
    if (line.substr(start).starts_with("*>")) return;
    const size_t end = word_end(line, start);
    std::string_view word = line.substr(start, end - start);
    const bool ends_entry = end != std::string_view::npos && word.ends_with('.');
    if (ends_entry || word.ends_with(',') || word.ends_with(';')) word.remove_suffix(1);
    if (std::exchange(continues, false) && !words.empty()) {
      words.back().text += word;
    } else if (!word.empty()) {
      words.push_back({std::string(word), number, static_cast<int>(start + 1)});
    }
    if (ends_entry) words.push_back({".", number, static_cast<int>(end)});
    start = end;
  }
}

}  // namespace

std::vector<CopybookWord> copybook_words(std::string_view text) {
  if (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  const std::vector<std::string_view> lines = copybook_lines(text);
  const bool margins = has_margins(lines);
  std::vector<CopybookWord> words;
  int number = 0;
  for (std::string_view line : lines) {
    ++number;
    const bool numbered = margins && has_sequence_number(line);
    if (numbered || (margins && has_label(line))) line = line.substr(0, kCodeEnd);
    const size_t start = numbered ? std::min(kIndicatorAt, line.size()) : 0;
    const bool indicated = line.find_first_not_of(' ', start) == kIndicatorAt;
    const char indicator = indicated ? line[kIndicatorAt] : ' ';
    const bool is_debugging =
        margins && (indicator == 'D' || indicator == 'd') && line.substr(kIndicatorAt + 1).starts_with(' ');
    if (is_remark(line.substr(start)) || indicator == '/' || is_debugging) continue;
    split_words(line, indicator == '-' ? kIndicatorAt + 1 : start, number, indicator == '-', words);
  }
  return words;
}

}  // namespace outfeed
