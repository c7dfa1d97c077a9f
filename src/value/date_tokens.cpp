#include "value/date_tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "value/text_cursor.h"

namespace outfeed {
namespace {

using Part = DatePattern::Part;
using Letters = DatePattern::Letters;
using Token = DatePattern::Token;
using Tokens = std::vector<Token>;

struct DateWord {
  std::string_view word;
  Part part;
  uint8_t width;
  char pad = '0';

  Token token(Letters letters = Letters::capitalized) const { return {part, width, pad, letters, {}}; }
};

void add_date_literal(std::string_view text, Tokens& tokens) {
  if (tokens.empty() || tokens.back().part != Part::literal) tokens.push_back({.part = Part::literal});
  tokens.back().literal += text;
}

// The opening quote has been taken.
void add_quoted_date_literal(char quote, TextCursor& cursor, Tokens& tokens) {
  const std::string_view text = cursor.take_while([quote](char byte) { return byte != quote; });
  cursor.take(quote);
  add_date_literal(text.empty() && quote == '\'' ? "'" : text, tokens);
}

// MON, Mon or mon.
Letters letters_like(std::string_view word) {
  if (word[0] >= 'a') return Letters::lower;
  return word.size() > 1 && word[1] >= 'a' ? Letters::capitalized : Letters::upper;
}

template <size_t kCount>
std::optional<Token> take_date_word(TextCursor& cursor, const DateWord (&words)[kCount]) {
  const std::string_view spelt = cursor.rest();
  for (const DateWord& entry : words) {
    if (cursor.take_any_case(entry.word)) return entry.token(letters_like(spelt.substr(0, entry.word.size())));
  }
  return std::nullopt;
}

// A run of one letter. Masks come from spreadsheets, .NET and Java, which agree on most of them.
std::optional<Token> letter_run_token(char letter, size_t count, bool after_seconds) {
  const auto up_to = [count](size_t most, Part part) {
    return count <= most ? std::optional(Token{part, static_cast<uint8_t>(count)}) : std::nullopt;
  };
  const auto name = [count](Part part) { return Token{part, static_cast<uint8_t>(count <= 3 ? 3 : 0)}; };
  switch (letter) {
    case 'y':
    case 'Y': return count == 2 ? Token{Part::short_year, 2} : Token{Part::year, 4};
    case 'M': return count <= 2 ? up_to(2, Part::month) : name(Part::month_name);
    case 'm': return count <= 2 ? up_to(2, Part::minute) : name(Part::month_name);
    case 'd': return count <= 2 ? up_to(2, Part::day) : name(Part::weekday_name);
    case 'D': return count <= 3 ? up_to(3, count == 3 ? Part::day_of_year : Part::day) : name(Part::weekday_name);
    case 'E': return name(Part::weekday_name);
    case 'H': return up_to(2, Part::hour);
    case 'h': return up_to(2, Part::hour_of_12);
    case 's': return up_to(2, Part::second);
    case 'S': return after_seconds || count > 2 ? up_to(9, Part::fraction) : up_to(2, Part::second);
    case 'f': return up_to(9, Part::fraction);
    case 'F': return up_to(9, Part::short_fraction);
    case 't': return up_to(2, Part::meridiem);
    case 'a': return Token{Part::meridiem, 2};
    case 'z': return Token{Part::offset, static_cast<uint8_t>(count < 3 ? 3 : 6)};
    case 'K': return Token{Part::offset_or_z, 6};
    case 'X': return Token{Part::offset_or_z, static_cast<uint8_t>(std::min<size_t>(2 * count + 1, 6))};
    case 'Z': return Token{Part::offset_or_z, 5};
    default: return std::nullopt;
  }
}

bool has_part(const Tokens& tokens, std::initializer_list<Part> parts) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return std::ranges::count(parts, token.part) != 0; });
}

// Whether the part one `step` away, past at most one mark such as a colon, is one of `parts`.
bool is_joined_to(const Tokens& tokens, size_t index, int step, std::initializer_list<Part> parts) {
  index += step;
  if (index < tokens.size() && tokens[index].literal.size() == 1 && tokens[index].literal.find_first_of(":.-_h") == 0)
    index += step;
  return index < tokens.size() && std::ranges::count(parts, tokens[index].part) != 0;
}

// As in a spreadsheet, where a letter stands decides what it means: dd/mm/yyyy has a month, HH:MM has minutes, and hh
// counts to 12 only beside AM or PM.
void settle_mask_letters(Tokens& tokens) {
  const auto is_in_time = [&](size_t index) {
    return is_joined_to(tokens, index, -1, {Part::hour, Part::hour_of_12}) ||
           is_joined_to(tokens, index, 1, {Part::second});
  };
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index].part == Part::month && is_in_time(index)) tokens[index].part = Part::minute;
  }
  for (size_t index = 0; index < tokens.size(); ++index) {
    Part& part = tokens[index].part;
    if (part == Part::minute && !is_in_time(index) && has_part(tokens, {Part::year, Part::short_year, Part::day}) &&
        !has_part(tokens, {Part::month, Part::month_name, Part::day_of_year})) {
      part = Part::month;
    }
    if (part == Part::hour_of_12 && !has_part(tokens, {Part::meridiem})) part = Part::hour;
  }
}

constexpr DateWord kMaskWords[] = {{"AM/PM", Part::meridiem, 2},   {"A/P", Part::meridiem, 1},
                                   {"HH24", Part::hour, 2},        {"HH12", Part::hour_of_12, 2},
                                   {"MONTH", Part::month_name, 0}, {"MON", Part::month_name, 3},
                                   {"MI", Part::minute, 2},        {"CCYY", Part::year, 4}};

constexpr DateWord kStrftimeCodes[] = {{"Y", Part::year, 4},
                                       {"y", Part::short_year, 2},
                                       {"C", Part::century, 2},
                                       {"G", Part::iso_year, 4},
                                       {"g", Part::short_iso_year, 2},
                                       {"q", Part::quarter, 1},
                                       {"m", Part::month, 2},
                                       {"B", Part::month_name, 0},
                                       {"b", Part::month_name, 3},
                                       {"h", Part::month_name, 3},
                                       {"d", Part::day, 2},
                                       {"e", Part::day, 2, ' '},
                                       {"j", Part::day_of_year, 3},
                                       {"A", Part::weekday_name, 0},
                                       {"a", Part::weekday_name, 3},
                                       {"w", Part::weekday_from_sunday_0, 1},
                                       {"u", Part::weekday_from_monday_1, 1},
                                       {"V", Part::iso_week, 2},
                                       {"U", Part::week_from_sunday, 2},
                                       {"W", Part::week_from_monday, 2},
                                       {"H", Part::hour, 2},
                                       {"k", Part::hour, 2, ' '},
                                       {"I", Part::hour_of_12, 2},
                                       {"l", Part::hour_of_12, 2, ' '},
                                       {"M", Part::minute, 2},
                                       {"S", Part::second, 2},
                                       {"f", Part::fraction, 6},
                                       {"L", Part::fraction, 3},
                                       {"N", Part::fraction, 9},
                                       {"p", Part::meridiem, 2},
                                       {"P", Part::meridiem, 2},
                                       {"z", Part::offset, 5},
                                       {":z", Part::offset, 6},
                                       {"Z", Part::zone_name, 0},
                                       {"s", Part::epoch_seconds, 1}};

constexpr std::pair<char, std::string_view> kStrftimeShorthands[] = {
    {'F', "%Y-%m-%d"}, {'T', "%H:%M:%S"}, {'X', "%H:%M:%S"},    {'D', "%m/%d/%y"},
    {'x', "%m/%d/%y"}, {'R', "%H:%M"},    {'r', "%I:%M:%S %p"}, {'c', "%a %b %e %H:%M:%S %Y"},
    {'n', "\n"},       {'t', "\t"}};

// A word comes before any other that it starts with.
constexpr DateWord kSqlWords[] = {{"YYYY", Part::year, 4},
                                  {"YY", Part::short_year, 2},
                                  {"IYYY", Part::iso_year, 4},
                                  {"IY", Part::short_iso_year, 2},
                                  {"IW", Part::iso_week, 2},
                                  {"ID", Part::weekday_from_monday_1, 1},
                                  {"Q", Part::quarter, 1},
                                  {"MONTH", Part::month_name, 9},
                                  {"MON", Part::month_name, 3},
                                  {"MM", Part::month, 2},
                                  {"MI", Part::minute, 2},
                                  {"MS", Part::fraction, 3},
                                  {"US", Part::fraction, 6},
                                  {"FF1", Part::fraction, 1},
                                  {"FF2", Part::fraction, 2},
                                  {"FF3", Part::fraction, 3},
                                  {"FF4", Part::fraction, 4},
                                  {"FF5", Part::fraction, 5},
                                  {"FF6", Part::fraction, 6},
                                  {"DAY", Part::weekday_name, 9},
                                  {"DY", Part::weekday_name, 3},
                                  {"DDD", Part::day_of_year, 3},
                                  {"DD", Part::day, 2},
                                  {"D", Part::weekday_from_sunday_1, 1},
                                  {"WW", Part::week_from_new_year, 2},
                                  {"HH24", Part::hour, 2},
                                  {"HH12", Part::hour_of_12, 2},
                                  {"HH", Part::hour_of_12, 2},
                                  {"SS", Part::second, 2},
                                  {"AM", Part::meridiem, 2},
                                  {"PM", Part::meridiem, 2},
                                  {"TZH:TZM", Part::offset, 6},
                                  {"TZHTZM", Part::offset, 5},
                                  {"TZH", Part::offset, 3},
                                  {"TZ", Part::zone_name, 0},
                                  {"OF", Part::offset, 0}};

// PostgreSQL gives these a meaning, so they must not pass for text.
constexpr std::string_view kUnsupportedSqlWords[] = {"SSSS", "IDDD", "Y,YYY", "A.M.", "P.M.", "A.D.", "B.C.",
                                                     "AD",   "BC",   "CC",    "RM",   "TZM",  "TM",   "FX"};

void drop_padding(Token& token) {
  const bool is_name = token.part == Part::month_name || token.part == Part::weekday_name;
  const bool is_number = !is_name && token.part < Part::fraction;
  if (is_number || (is_name && token.width != 3)) token.width = 0;
}

// The % has been taken. Returns false for an unknown code.
bool add_strftime_code(TextCursor& cursor, const std::string& key, Tokens& tokens) {
  for (const auto& [code, expansion] : kStrftimeShorthands) {
    if (!cursor.take(code)) continue;
    std::ranges::move(strftime_tokens(expansion, key), std::back_inserter(tokens));
    return true;
  }
  const std::string_view flags =
      cursor.take_while([](char byte) { return byte == '-' || byte == '_' || byte == '0' || byte == '^'; });
  const auto digits = cursor.take_number(1, 1);
  for (const DateWord& entry : kStrftimeCodes) {
    if (!cursor.take(entry.word)) continue;
    Token& token = tokens.emplace_back(entry.token(entry.word == "P" ? Letters::lower : Letters::capitalized));
    for (const char flag : flags) {
      if (flag == '-') drop_padding(token);
      if (flag == '^') token.letters = Letters::upper;
      if (flag == '_' || flag == '0') token.pad = flag == '_' ? ' ' : '0';
    }
    if (digits) token.width = *digits;
    return !digits || token.part == Part::fraction;
  }
  return false;
}

}  // namespace

Tokens mask_tokens(std::string_view pattern, const std::string& key) {
  Tokens tokens;
  for (TextCursor cursor(pattern); !cursor.at_end();) {
    const char next = cursor.peek();
    const bool after_seconds = has_part(tokens, {Part::second});
    if (cursor.take('\'') || cursor.take('"')) {
      add_quoted_date_literal(next, cursor, tokens);
    } else if (next == '0' && after_seconds && tokens.back().literal == ".") {
      tokens.push_back({Part::fraction, static_cast<uint8_t>(std::min<size_t>(cursor.take_run('0').size(), 9))});
    } else if (cursor.take('\\') || !is_ascii_letter(next) || next == 'T') {
      add_date_literal(cursor.advance(1), tokens);
    } else if (const auto word = take_date_word(cursor, kMaskWords)) {
      tokens.push_back(*word);
    } else {
      const std::string_view run = cursor.take_run(next);
      const auto token = letter_run_token(next, run.size(), after_seconds);
      if (!token) {
        throw Error::bad_setting(key, fmt::format("{} means nothing in the date mask {}", shown(run), shown(pattern)),
                                 "write a mask like dd-MMM-yyyy HH:mm:ss, with other letters in single quotes");
      }
      tokens.push_back(*token);
    }
  }
  settle_mask_letters(tokens);
  return tokens;
}

Tokens strftime_tokens(std::string_view pattern, const std::string& key) {
  Tokens tokens;
  for (TextCursor cursor(pattern); !cursor.at_end();) {
    const std::string_view code = cursor.rest().substr(0, 2);
    if (!cursor.take('%') || cursor.peek() == '%') {
      add_date_literal(cursor.advance(1), tokens);
    } else if (!add_strftime_code(cursor, key, tokens)) {
      throw Error::bad_setting(key, fmt::format("{} is not a strftime code, in {}", shown(code), shown(pattern)),
                               "use codes such as %Y, %m, %d, %H, %M and %S, and %% for a percent sign");
    }
  }
  return tokens;
}

Tokens sql_tokens(std::string_view pattern, const std::string& key) {
  Tokens tokens;
  for (TextCursor cursor(pattern); !cursor.at_end();) {
    const bool unpadded = cursor.take_any_case("FM");
    for (const std::string_view word : kUnsupportedSqlWords) {
      if (!cursor.take(word) && !cursor.take(lower_case(word))) continue;
      throw Error::bad_setting(key, fmt::format("{} is not supported, in the pattern {}", word, shown(pattern)),
                               "if it is text, put it in double quotes");
    }
    if (cursor.take('"')) {
      add_quoted_date_literal('"', cursor, tokens);
    } else if (auto token = take_date_word(cursor, kSqlWords)) {
      if (unpadded) drop_padding(*token);
      tokens.push_back(*token);
      const std::string_view after = cursor.rest();
      if (cursor.take("TH") || cursor.take("th"))
        tokens.push_back({.part = Part::ordinal, .letters = letters_like(after)});
    } else {
      add_date_literal(cursor.advance(1), tokens);
    }
  }
  tokens.push_back({.part = Part::loose_end});
  return tokens;
}

}  // namespace outfeed
