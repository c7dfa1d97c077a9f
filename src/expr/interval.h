#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "value/value.h"

namespace outfeed {

// A type that exists only inside expressions. As a result, an interval is text.
inline constexpr Type kInterval = static_cast<Type>(0x40);

// Months and days vary in length, so each is kept apart. Going out of range is a BadValue.
struct Interval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t micros = 0;
};

inline Value interval_value(const Interval& interval) {
  return Value::of_number({std::bit_cast<Int128>(interval), 0}, kInterval);
}
inline Interval interval_of(const Value& value) { return std::bit_cast<Interval>(value.number.units); }

// "1 year 2 months", "1.5 days", "3 days 04:05:06 ago". Throws BadValue.
Interval read_interval(std::string_view text);
// "1 year 2 mons 3 days 04:05:06"
std::string to_string(const Interval& interval);

// In microseconds, with 30 days to a month: the measure by which intervals compare.
Int128 length_of(const Interval& interval);
Interval add(const Interval& left, const Interval& right);
Interval negate(const Interval& interval);
// Multiplies by `times` / `over`. Fractions of months become days, and fractions of days become time.
Interval scaled(const Interval& interval, double times, double over);

// Moves a wall-clock time. A day past the end of the month becomes its last.
int64_t add_to_timestamp(int64_t timestamp, const Interval& interval);
// Months and days move the wall clock of `zone`; hours move the instant.
int64_t add_to_instant(int64_t instant, const Interval& interval, absl::TimeZone zone);
// The years, months, days and time from `earlier` to `later`.
Interval age_between(int64_t later, int64_t earlier);

// Returns `days` if it is in the years 1 to 9999, else throws BadValue.
int64_t checked_date(Int128 days);

}  // namespace outfeed
