#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "value/date_pattern.h"

namespace outfeed {

// Those of a date come first, then those of a time.
enum class DatePattern::Part : uint8_t {
  year,
  short_year,
  epoch_seconds,
  century,
  iso_year,
  short_iso_year,
  quarter,
  month,
  month_name,
  day,
  day_of_year,
  weekday_name,
  weekday_from_sunday_0,
  weekday_from_sunday_1,
  weekday_from_monday_1,
  iso_week,
  week_from_sunday,
  week_from_monday,
  week_from_new_year,

  hour,
  hour_of_12,
  minute,
  second,
  fraction,
  // With no zeros at its end, and with no point before it when nothing is left.
  short_fraction,
  meridiem,

  // The width says which form: 5 for +0100, 6 for +01:00, and less for +01 with minutes only when there are some.
  offset,
  offset_or_z,
  zone_name,
  // The st, nd, rd or th of the number before it.
  ordinal,
  literal,
  // Ends each of PostgreSQL's patterns, which read loosely: text may be left over or end early, and any separator
  // stands for any other. It writes nothing.
  loose_end,
};

// The three syntaxes of a pattern. Each throws a bad setting of `key`.
std::vector<DatePattern::Token> mask_tokens(std::string_view pattern, const std::string& key);
std::vector<DatePattern::Token> strftime_tokens(std::string_view pattern, const std::string& key);
std::vector<DatePattern::Token> sql_tokens(std::string_view pattern, const std::string& key);

}  // namespace outfeed
