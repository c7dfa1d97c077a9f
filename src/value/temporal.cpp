#include "value/temporal.h"

#include <array>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "value/decimal.h"

namespace outfeed {
namespace {

int look_up_offset(int64_t instant, absl::TimeZone zone) { return zone.At(absl::FromUnixMicros(instant)).offset; }

// The offsets of days on which a zone's clocks did not change.
struct SteadyDays {
  struct Entry {
    int32_t day = INT32_MIN;
    int32_t offset = 0;
  };
  absl::TimeZone zone;
  std::array<Entry, 4096> entries;
};

}  // namespace

std::string_view month_name(int month) {
  static constexpr std::string_view kNames[] = {"January", "February", "March",     "April",   "May",      "June",
                                                "July",    "August",   "September", "October", "November", "December"};
  return kNames[month - 1];
}

std::string_view weekday_name(int weekday) {
  static constexpr std::string_view kNames[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                "Thursday", "Friday", "Saturday"};
  return kNames[weekday];
}

int utc_offset(int64_t instant, absl::TimeZone zone) {
  if (zone == absl::TimeZone()) return 0;
  thread_local SteadyDays known;
  if (known.zone != zone) known = {zone, {}};
  const int64_t day = date_of(instant);
  SteadyDays::Entry& entry = known.entries[static_cast<uint64_t>(day) % known.entries.size()];
  if (entry.day != day) {
    const int offset = look_up_offset(day * kMicrosPerDay, zone);
    if (offset != look_up_offset((day + 1) * kMicrosPerDay - 1, zone)) return look_up_offset(instant, zone);
    entry = {static_cast<int32_t>(day), offset};
  }
  return entry.offset;
}

int64_t to_instant(int64_t timestamp, absl::TimeZone zone) {
  const int before = utc_offset(timestamp - kMicrosPerDay, zone);
  const int after = utc_offset(timestamp + kMicrosPerDay, zone);
  const int64_t instant = timestamp - after * kMicrosPerSecond;
  return before == after || utc_offset(instant, zone) == after ? instant : timestamp - before * kMicrosPerSecond;
}

void check_date_range(int64_t days) {
  if (days < kFirstDate || days > kLastDate) throw BadValue(std::nullopt, "a date is outside the years 1 to 9999");
}

char* write_date(int64_t days, char* to) {
  check_date_range(days);
  return write_civil_date(civil_from_days(days), to);
}

char* write_civil_date(const CivilDate& date, char* to) {
  write_two_digits(date.year % 100, write_two_digits(date.year / 100, to));
  to[4] = to[7] = '-';
  write_two_digits(date.month, to + 5);
  return write_two_digits(date.day, to + 8);
}

char* write_time(int64_t micros, char* to) {
  const auto seconds = static_cast<unsigned>(micros / kMicrosPerSecond);
  write_two_digits(seconds / 3600, to);
  to[2] = to[5] = ':';
  write_two_digits(seconds / 60 % 60, to + 3);
  to = write_two_digits(seconds % 60, to + 6);
  if (micros % kMicrosPerSecond == 0) return to;
  *to = '.';
  to = write_digits(micros % kMicrosPerSecond, 6, to + 1);
  while (to[-1] == '0') --to;
  return to;
}

char* write_timestamp(int64_t timestamp, char* to) {
  to = write_date(date_of(timestamp), to);
  *to = ' ';
  return write_time(time_of(timestamp), to + 1);
}

char* write_offset(int seconds, char* to) {
  *to = seconds < 0 ? '-' : '+';
  return write_time(std::abs(seconds) * kMicrosPerSecond, to + 1) - (seconds % 60 == 0 ? 3 : 0);
}

char* write_instant(int64_t instant, absl::TimeZone zone, char* to) {
  const int offset = utc_offset(instant, zone);
  return write_offset(offset, write_timestamp(instant + offset * kMicrosPerSecond, to));
}

bool parse_plain_time(std::string_view text, int64_t& micros) {
  if (text.size() < 8 || text.size() > 15 || text[2] != ':' || text[5] != ':') return false;
  const auto hour = static_cast<unsigned>(two_digits_at(text.data()));
  const auto minute = static_cast<unsigned>(two_digits_at(text.data() + 3));
  const auto second = static_cast<unsigned>(two_digits_at(text.data() + 6));
  if (hour > 23 || minute > 59 || second > 59) return false;
  int64_t fraction = 0;
  if (text.size() > 8) {
    if (text[8] != '.' || text.size() == 9 || text.back() == '0') return false;
    for (const char digit : text.substr(9)) {
      if (!is_digit(digit)) return false;
      fraction = fraction * 10 + (digit - '0');
    }
    fraction *= static_cast<int64_t>(kPowersOfTen[15 - text.size()]);
  }
  micros = (hour * 3600 + minute * 60 + second) * kMicrosPerSecond + fraction;
  return true;
}

bool parse_plain_timestamp(std::string_view text, int64_t& timestamp) {
  int64_t days;
  int64_t micros;
  if (text.size() < 11 || text[10] != ' ') return false;
  if (!parse_plain_date(text.substr(0, 10), days) || !parse_plain_time(text.substr(11), micros)) return false;
  timestamp = days * kMicrosPerDay + micros;
  return true;
}

}  // namespace outfeed
