#include "expr/interval.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace outfeed {
namespace {

constexpr int kDaysPerMonth = 30;

struct IntervalUnit {
  // Each between spaces.
  std::string_view spellings;
  Interval size;
};

constexpr std::array<IntervalUnit, 11> kIntervalUnits = {{
    {" century centuries ", {1200}},
    {" decade decades ", {120}},
    {" year years yr yrs y ", {12}},
    {" month months mon mons ", {1}},
    {" week weeks w ", {0, 7}},
    {" day days d ", {0, 1}},
    {" hour hours hr hrs h ", {0, 0, kMicrosPerHour}},
    {" minute minutes min mins m ", {0, 0, kMicrosPerMinute}},
    {" second seconds sec secs s  ", {0, 0, kMicrosPerSecond}},
    {" millisecond milliseconds msec msecs ms ", {0, 0, 1000}},
    {" microsecond microseconds usec usecs us ", {0, 0, 1}},
}};

BadValue interval_too_long() { return {std::nullopt, "an interval is out of range"}; }
BadValue date_out_of_range() { return {std::nullopt, "a date falls outside the years 1 to 9999"}; }

Interval checked_interval(Int128 months, Int128 days, Int128 micros) {
  if (magnitude(months) > INT32_MAX || magnitude(days) > INT32_MAX || magnitude(micros) > INT64_MAX) {
    throw interval_too_long();
  }
  return {static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)};
}

int days_in_month(int year, int month) {
  int day = 31;
  while (!is_valid({year, month, day})) --day;
  return day;
}

class IntervalReader {
 public:
  explicit IntervalReader(std::string_view text) : text_(text), rest_(trimmed(text)) {}

  Interval read() {
    Interval total;
    do {
      const bool negative = skip('-');
      if (!negative) skip('+');
      rest_ = trimmed(rest_);
      const double count = number();
      const Interval part = skip(':') ? clock(count) : in_units(count);
      total = add(total, negative ? negate(part) : part);
      skip(',');
      rest_ = trimmed(rest_);
      if (equal_ignoring_case(rest_, "ago")) return negate(total);
    } while (!rest_.empty());
    return total;
  }

 private:
  bool skip(char symbol) {
    const bool found = rest_.starts_with(symbol);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  double number() {
    double count = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), count, std::chars_format::fixed);
    if (error != std::errc() || rest_.starts_with('-')) throw unreadable();
    rest_ = {end, rest_.end()};
    return count;
  }

  // H:M:S or H:M, but M:S when the second has a fraction.
  Interval clock(double first) {
    const double second = number();
    if (second >= 60) throw unreadable();
    double seconds = first * 60 + second;
    if (second == std::trunc(second)) seconds = seconds * 60 + (skip(':') ? number() : 0);
    return scaled({0, 0, kMicrosPerSecond}, seconds, 1);
  }

  // A number with no unit is seconds.
  Interval in_units(double count) {
    rest_ = trimmed(rest_);
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, absl::ascii_isalpha));
    rest_.remove_prefix(word.size());
    if (word.empty() && !rest_.empty()) throw unreadable();
    const std::string spelling = " " + lower_case(word) + " ";
    for (const auto& [spellings, size] : kIntervalUnits) {
      if (spellings.find(spelling) == std::string_view::npos) continue;
      // A fraction of a year is rounded to whole months.
      return size.months > 1 ? scaled({1}, std::nearbyint(count * size.months), 1) : scaled(size, count, 1);
    }
    throw unreadable();
  }

  BadValue unreadable() const { return {text_, "is not an interval", "write it like '1 month 2 days 3 hours'"}; }

  std::string_view text_;
  std::string_view rest_;
};

}  // namespace

Interval read_interval(std::string_view text) { return IntervalReader(text).read(); }

std::string to_string(const Interval& interval) {
  std::string text;
  bool after_negative = false;
  const auto start_part = [&](int64_t count) {
    if (!text.empty()) text += ' ';
    if (count < 0 || after_negative) text += count < 0 ? '-' : '+';
    after_negative = count < 0;
  };
  for (const auto& [count, unit] :
       {std::pair{interval.months / 12, "year"}, {interval.months % 12, "mon"}, {interval.days, "day"}}) {
    if (count == 0) continue;
    start_part(count);
    text += fmt::format("{} {}{}", std::abs(count), unit, count == 1 ? "" : "s");
  }
  if (interval.micros == 0 && !text.empty()) return text;
  start_part(interval.micros);
  const int64_t micros = std::abs(interval.micros);
  std::array<char, kMaxTemporalSize> time;
  const std::string_view within_hour(time.data() + 2, write_time(micros % kMicrosPerHour, time.data()));
  return text + fmt::format("{:02}{}", micros / kMicrosPerHour, within_hour);
}

Int128 length_of(const Interval& interval) {
  return (Int128{interval.months} * kDaysPerMonth + interval.days) * kMicrosPerDay + interval.micros;
}

Interval add(const Interval& left, const Interval& right) {
  return checked_interval(Int128{left.months} + right.months, Int128{left.days} + right.days,
                          Int128{left.micros} + right.micros);
}

Interval negate(const Interval& interval) { return {-interval.months, -interval.days, -interval.micros}; }

Interval scaled(const Interval& interval, double times, double over) {
  const auto scale = [&](int64_t count) {
    const double result = static_cast<double>(count) * times / over;
    if (!(std::abs(result) < 0x1p63)) throw interval_too_long();
    return result;
  };
  const auto to_millionths = [](double number) { return std::nearbyint(number * 1e6) / 1e6; };
  double months = 0;
  double days = 0;
  double spilled_days = 0;
  const double month_fraction = std::modf(scale(interval.months), &months);
  const double day_fraction =
      std::modf(scale(interval.days), &days) + std::modf(to_millionths(month_fraction * kDaysPerMonth), &spilled_days);
  const double seconds = to_millionths(day_fraction * 86400);
  const double carried_days = std::trunc(seconds / 86400);
  const double micros = std::nearbyint(scale(interval.micros) + (seconds - carried_days * 86400) * 1e6);
  return checked_interval(static_cast<Int128>(months), static_cast<Int128>(days + spilled_days + carried_days),
                          static_cast<Int128>(micros));
}

int64_t checked_date(Int128 days) {
  if (days < kFirstDate || days > kLastDate) throw date_out_of_range();
  return static_cast<int64_t>(days);
}

int64_t add_to_timestamp(int64_t timestamp, const Interval& interval) {
  int64_t days = checked_date(date_of(timestamp));
  if (interval.months != 0) {
    const CivilDate date = civil_from_days(days);
    const int64_t months = int64_t{date.year} * 12 + date.month - 1 + interval.months;
    CivilDate moved = {static_cast<int>(months / 12), static_cast<int>(months % 12 + 1), 1};
    if (!is_valid(moved)) throw date_out_of_range();
    moved.day = std::min(date.day, days_in_month(moved.year, moved.month));
    days = days_from_civil(moved);
  }
  const int64_t time = time_of(timestamp) + interval.micros % kMicrosPerDay;
  return checked_date(days + interval.days + interval.micros / kMicrosPerDay + date_of(time)) * kMicrosPerDay +
         time_of(time);
}

int64_t add_to_instant(int64_t instant, const Interval& interval, absl::TimeZone zone) {
  for (const Interval& step : {Interval{interval.months}, Interval{0, interval.days}}) {
    if (length_of(step) != 0) instant = to_instant(add_to_timestamp(to_timestamp(instant, zone), step), zone);
  }
  return add_to_timestamp(instant, {0, 0, interval.micros});
}

Interval age_between(int64_t later, int64_t earlier) {
  if (later < earlier) return negate(age_between(earlier, later));
  const CivilDate to = civil_from_days(checked_date(date_of(later)));
  const CivilDate from = civil_from_days(checked_date(date_of(earlier)));
  Interval age = {(to.year - from.year) * 12 + to.month - from.month, to.day - from.day,
                  time_of(later) - time_of(earlier)};
  if (age.micros < 0) {
    age.micros += kMicrosPerDay;
    --age.days;
  }
  if (age.days < 0) {
    age.days += days_in_month(from.year, from.month);
    --age.months;
  }
  return age;
}

}  // namespace outfeed
