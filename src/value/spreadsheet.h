#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

#include "value/temporal.h"

// What reading and writing workbooks must agree on.

namespace outfeed {

// The row of names counts.
inline constexpr uint64_t kMaxSheetRows = 1048576;

// The significant digits that a spreadsheet keeps.
inline constexpr int kSheetDigits = 15;

// A date is a count of days from this one. Before March 1900 spreadsheets disagree, because Excel has a 29 February.
inline constexpr int64_t kSheetEpoch = days_from_civil({1899, 12, 30});
inline constexpr int64_t kFirstSureSheetDate = days_from_civil({1900, 3, 1});

// A, B, ... Z, AA. `index` counts from 0.
inline char* write_column_letters(size_t index, char* to) {
  if (index >= 26) to = write_column_letters(index / 26 - 1, to);
  *to = static_cast<char>('A' + index % 26);
  return to + 1;
}

// In a workbook's text, _x000D_ stands for one UTF-16 code unit.
inline constexpr size_t kSheetEscapeSize = 7;

// The last underscore is not looked at, since a writer may be about to put one there for another escape.
inline bool starts_like_sheet_escape(std::string_view text) {
  return text.size() >= kSheetEscapeSize && text.starts_with("_x") &&
         std::all_of(&text[2], &text[6], [](unsigned char digit) { return std::isxdigit(digit) != 0; });
}

}  // namespace outfeed
