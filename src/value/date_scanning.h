#pragma once

#include <cstdint>
#include <optional>

#include "value/text_cursor.h"

// The pieces of a date that are read alike with and without a pattern.

namespace outfeed {

// An English name, whole or cut to three letters. Months count from 1, and weekdays from Sunday as 0.
std::optional<int> take_month_name(TextCursor& cursor);
std::optional<int> take_weekday_name(TextCursor& cursor);
// AM or PM, as the hours to add: 0 or 12.
std::optional<int> take_meridiem(TextCursor& cursor);
// Z, UTC, GMT, +01, +0100 or +01:00, in seconds.
std::optional<int> take_offset(TextCursor& cursor);
// The digits after a second's point. Those past the sixth are ignored.
int64_t fraction_micros(std::string_view digits);
// Nothing when a part is out of range. With a meridiem the hour is on a 12-hour clock.
std::optional<int64_t> clock_micros(int hour, int minute, int second, std::optional<int> meridiem);

}  // namespace outfeed
