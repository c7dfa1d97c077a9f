#pragma once

#include <cstdint>
#include <string_view>

#include "value/value.h"

// extract() and date_trunc(). Each function throws BadValue for a field that the value does not have.

namespace outfeed {

// From the largest to the smallest, then those that nothing can be cut down to.
enum class TimeField : uint8_t {
  millennium,
  century,
  decade,
  year,
  quarter,
  month,
  week,
  day,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  dow,
  isodow,
  doy,
  isoyear,
  epoch,
  timezone,
};

TimeField time_field_named(std::string_view name);
// `value` is temporal or an interval.
Decimal extract_field(TimeField field, const Value& value, absl::TimeZone zone);
// `value` is a timestamp or an instant.
Value truncated_to(TimeField field, const Value& value, absl::TimeZone zone);

}  // namespace outfeed
