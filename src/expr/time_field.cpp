#include "expr/time_field.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "expr/interval.h"

namespace outfeed {
namespace {

constexpr std::array<std::string_view, 19> kTimeFieldNames = {
    "millennium", "century",     "decade",      "year", "quarter", "month", "week",    "day",   "hour",    "minute",
    "second",     "millisecond", "microsecond", "dow",  "isodow",  "doy",   "isoyear", "epoch", "timezone"};

BadValue missing_field(TimeField field, std::string_view owner) {
  return {std::nullopt, fmt::format("{} has no {}", owner, kTimeFieldNames[static_cast<size_t>(field)])};
}

constexpr bool is_clock_field(TimeField field) { return field >= TimeField::hour && field <= TimeField::microsecond; }

int64_t monday_of(int64_t days) { return days - (weekday_of(days) + 6) % 7; }

int64_t day_of_year(int64_t days) { return days - days_from_civil({civil_from_days(days).year, 1, 1}) + 1; }

Decimal clock_field(TimeField field, int64_t micros) {
  if (field == TimeField::hour) return {micros / kMicrosPerHour};
  if (field == TimeField::minute) return {micros % kMicrosPerHour / kMicrosPerMinute};
  return {micros % kMicrosPerMinute, field == TimeField::second ? 6 : field == TimeField::millisecond ? 3 : 0};
}

Decimal interval_field(TimeField field, const Interval& interval) {
  constexpr int64_t kMicrosPerYear = 365 * kMicrosPerDay + 6 * kMicrosPerHour;
  if (is_clock_field(field)) return clock_field(field, interval.micros);
  switch (field) {
    case TimeField::year: return {interval.months / 12};
    case TimeField::month: return {interval.months % 12};
    case TimeField::day: return {interval.days};
    case TimeField::epoch:
      return {Int128{interval.months / 12} * kMicrosPerYear +
                  length_of({interval.months % 12, interval.days, interval.micros}),
              6};
    default: throw missing_field(field, "an interval");
  }
}

int64_t calendar_field(TimeField field, int64_t days) {
  const CivilDate date = civil_from_days(days);
  // An ISO week belongs to the year of its Thursday.
  const int64_t thursday = monday_of(days) + 3;
  switch (field) {
    case TimeField::millennium: return (date.year + 999) / 1000;
    case TimeField::century: return (date.year + 99) / 100;
    case TimeField::decade: return date.year / 10;
    case TimeField::year: return date.year;
    case TimeField::quarter: return (date.month + 2) / 3;
    case TimeField::month: return date.month;
    case TimeField::week: return (day_of_year(thursday) + 6) / 7;
    case TimeField::day: return date.day;
    case TimeField::dow: return weekday_of(days);
    case TimeField::isodow: return days - monday_of(days) + 1;
    case TimeField::doy: return day_of_year(days);
    case TimeField::isoyear: return civil_from_days(thursday).year;
    default: throw missing_field(field, "a date or time with no time zone");
  }
}

int64_t first_day_of(TimeField field, int64_t days) {
  const CivilDate date = civil_from_days(days);
  switch (field) {
    case TimeField::millennium: return days_from_civil({(date.year - 1) / 1000 * 1000 + 1, 1, 1});
    case TimeField::century: return days_from_civil({(date.year - 1) / 100 * 100 + 1, 1, 1});
    case TimeField::decade: return days_from_civil({std::max(date.year / 10 * 10, 1), 1, 1});
    case TimeField::year: return days_from_civil({date.year, 1, 1});
    case TimeField::quarter: return days_from_civil({date.year, (date.month - 1) / 3 * 3 + 1, 1});
    case TimeField::month: return days - date.day + 1;
    case TimeField::week: return monday_of(days);
    case TimeField::day: return days;
    default: throw missing_field(field, "date_trunc()");
  }
}

}  // namespace

TimeField time_field_named(std::string_view name) {
  const std::string lower = lower_case(name);
  for (size_t index = 0; index < kTimeFieldNames.size(); ++index) {
    const std::string_view known = kTimeFieldNames[index];
    if (lower == known || lower == std::string(known) + "s") return static_cast<TimeField>(index);
  }
  throw BadValue(name, "is not a part of a date or time",
                 suggestion(name, {kTimeFieldNames.begin() + 3, kTimeFieldNames.end()}));
}

Decimal extract_field(TimeField field, const Value& value, absl::TimeZone zone) {
  if (value.type == kInterval) return interval_field(field, interval_of(value));
  if (field == TimeField::epoch) {
    return value.type == Type::date ? Decimal{value.ticks * (kMicrosPerDay / kMicrosPerSecond)}
                                    : Decimal{value.ticks, 6};
  }
  const Moment moment = moment_of(value, zone);
  if (is_clock_field(field)) return clock_field(field, moment.micros);
  if (value.type == Type::time) throw missing_field(field, "a time of day");
  if (field == TimeField::timezone && value.type == Type::timestamptz) return {moment.offset};
  return {calendar_field(field, checked_date(moment.days))};
}

Value truncated_to(TimeField field, const Value& value, absl::TimeZone zone) {
  static constexpr std::array<int64_t, 5> kClockUnits = {kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond, 1000, 1};
  const Moment moment = moment_of(value, zone);
  if (is_clock_field(field)) {
    const int64_t unit = kClockUnits[static_cast<size_t>(field) - static_cast<size_t>(TimeField::hour)];
    return Value::of_ticks(value.ticks - moment.micros % unit, value.type);
  }
  return to_value({.type = Type::date, .days = first_day_of(field, checked_date(moment.days))}, value.type, zone);
}

}  // namespace outfeed
