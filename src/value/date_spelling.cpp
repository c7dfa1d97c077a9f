#include <fmt/core.h>

#include "value/date_scanning.h"
#include "value/reading.h"

namespace outfeed {
namespace {

std::optional<int> take_calendar_name(TextCursor& cursor, std::string_view (*name_of)(int), int first, int last) {
  if (!is_ascii_letter(cursor.peek())) return std::nullopt;
  for (int number = first; number <= last; ++number) {
    const std::string_view name = name_of(number);
    if ((cursor.peek() & ~0x20) != name[0] || !cursor.take_any_case(name.substr(0, 3))) continue;
    cursor.take_any_case(name.substr(3));
    return number;
  }
  return std::nullopt;
}

// Reads the spellings of dates and times that need no pattern.
class MomentScanner {
 public:
  enum class Fault : uint8_t { unknown_spelling, day_or_month, short_year, too_precise };

  MomentScanner(std::string_view text, bool may_cut) : cursor_(trimmed_value(text)), may_cut_(may_cut) {}

  std::optional<Moment> scan() {
    const bool found = cursor_.peek(1) == ':' || cursor_.peek(2) == ':' ? scan_time_alone() : scan_date_and_time();
    return found && cursor_.at_end() ? std::optional(moment_) : std::nullopt;
  }
  Fault fault() const { return fault_; }

 private:
  bool fail(Fault fault) {
    fault_ = fault;
    return false;
  }

  bool scan_time_alone() {
    moment_.type = Type::time;
    // PostgreSQL's `time` goes up to this.
    if (!cursor_.take("24:00:00")) return scan_time();
    moment_.micros = kMicrosPerDay;
    return true;
  }

  bool scan_date_and_time() {
    moment_.type = Type::date;
    if (parse_plain_date(cursor_.rest().substr(0, 10), moment_.days) && !is_digit(cursor_.peek(10))) {
      cursor_.advance(10);
    } else if (!scan_date()) {
      return false;
    }
    if (cursor_.at_end()) return true;
    if (!cursor_.take('T') && !cursor_.take('t')) {
      cursor_.take(',');
      cursor_.take_run(' ');
    }
    if (!scan_time()) return false;
    const auto offset = cursor_.at_end() ? std::nullopt : take_offset(cursor_);
    moment_.type = offset ? Type::timestamptz : Type::timestamp;
    moment_.offset = offset.value_or(0);
    return true;
  }

  void skip_date_separator() {
    cursor_.take_while(
        [](char byte) { return byte == ' ' || byte == '-' || byte == '/' || byte == '.' || byte == ','; }, 3);
  }

  void skip_ordinal() {
    for (const std::string_view ending : {"st", "nd", "rd", "th"}) {
      if (cursor_.take(ending)) return;
    }
  }

  bool scan_date() {
    if (take_weekday_name(cursor_)) skip_date_separator();
    if (const auto month = take_month_name(cursor_)) {
      skip_date_separator();
      const auto day = cursor_.take_number(1, 2);
      skip_ordinal();
      return day && !is_digit(cursor_.peek()) && scan_year_after(*month, *day);
    }
    if (const auto year = cursor_.take_number(4, 4)) return scan_after_year(*year);

    const auto first = cursor_.take_number(1, 2);
    if (!first || is_digit(cursor_.peek())) return false;
    skip_ordinal();
    skip_date_separator();
    if (const auto month = take_month_name(cursor_)) return scan_year_after(*month, *first);
    const auto second = cursor_.take_number(1, 2);
    if (!second || is_digit(cursor_.peek())) return false;
    if (!scan_year_after(std::min(*first, *second), std::max(*first, *second))) return false;
    return *first == *second || std::max(*first, *second) > 12 || fail(Fault::day_or_month);
  }

  bool scan_after_year(int year) {
    compact_ = is_digit(cursor_.peek());
    const size_t least = compact_ ? 2 : 1;
    skip_date_separator();
    auto month = cursor_.take_number(least, 2);
    if (!month) month = take_month_name(cursor_);
    if (compact_ != is_digit(cursor_.peek())) return false;
    skip_date_separator();
    const auto day = cursor_.take_number(least, 2);
    return month && day && (compact_ || !is_digit(cursor_.peek())) && set_date({year, *month, *day});
  }

  bool scan_year_after(int month, int day) {
    skip_date_separator();
    if (const auto year = cursor_.take_number(4, 4)) return !is_digit(cursor_.peek()) && set_date({*year, month, day});
    return cursor_.take_digits().size() == 2 && fail(Fault::short_year);
  }

  bool set_date(const CivilDate& date) {
    if (!is_valid(date)) return false;
    moment_.days = days_from_civil(date);
    return true;
  }

  bool scan_time() {
    const auto hour = cursor_.take_number(1, 2);
    if (!hour || !(cursor_.take(':') || compact_)) return false;
    const auto minute = cursor_.take_number(2, 2);
    const bool has_seconds = cursor_.take(':') || (compact_ && is_digit(cursor_.peek()));
    const auto second = has_seconds ? cursor_.take_number(2, 2) : 0;
    if (!minute || !second) return false;
    std::string_view fraction;
    if (has_seconds && is_digit(cursor_.peek(1)) && (cursor_.take('.') || cursor_.take(','))) {
      fraction = cursor_.take_digits();
      if (!may_cut_ && fraction.find_first_not_of('0', 6) != std::string_view::npos) return fail(Fault::too_precise);
    }
    // Recent versions of Java and JavaScript put a narrow space before AM.
    if (!cursor_.take("\u202F")) cursor_.take_run(' ');
    const auto micros = clock_micros(*hour, *minute, *second, take_meridiem(cursor_));
    if (!micros) return false;
    cursor_.take_run(' ');
    moment_.micros = *micros + fraction_micros(fraction);
    return true;
  }

  TextCursor cursor_;
  bool may_cut_;
  Moment moment_;
  // The date had no separators, so the time need have none.
  bool compact_ = false;
  Fault fault_ = Fault::unknown_spelling;
};

}  // namespace

std::optional<int> take_month_name(TextCursor& cursor) {
  const auto month = take_calendar_name(cursor, month_name, 1, 12);
  if (month == 9 && !is_digit(cursor.peek(1))) cursor.take_any_case("t");
  return month;
}

std::optional<int> take_weekday_name(TextCursor& cursor) { return take_calendar_name(cursor, weekday_name, 0, 6); }

std::optional<int> take_meridiem(TextCursor& cursor) {
  const int letter = cursor.peek() | 0x20;
  if (letter != 'a' && letter != 'p') return std::nullopt;
  cursor.advance(1);
  if (!cursor.take_any_case("m")) cursor.take_any_case(".m.");
  return letter == 'a' ? 0 : 12;
}

std::optional<int> take_offset(TextCursor& cursor) {
  if (cursor.take('Z') || cursor.take('z')) return 0;
  TextCursor ahead = cursor;
  const bool west = ahead.take('-');
  if (!west && !ahead.take('+')) return cursor.take("UTC") || cursor.take("GMT") ? std::optional(0) : std::nullopt;
  const auto hours = ahead.take_number(2, 2);
  const auto minutes = ahead.take(':') || is_digit(ahead.peek()) ? ahead.take_number(2, 2) : 0;
  const auto seconds = ahead.take(':') ? ahead.take_number(2, 2) : 0;
  if (!hours || !minutes || !seconds || *hours > 15 || *minutes > 59 || *seconds > 59) return std::nullopt;
  cursor = ahead;
  return (*hours * 3600 + *minutes * 60 + *seconds) * (west ? -1 : 1);
}

int64_t fraction_micros(std::string_view digits) {
  int64_t micros = 0;
  for (size_t index = 0; index < 6; ++index) micros = micros * 10 + (index < digits.size() ? digits[index] - '0' : 0);
  return micros;
}

std::optional<int64_t> clock_micros(int hour, int minute, int second, std::optional<int> meridiem) {
  if (hour > 23 || minute > 59 || second > 59 || (meridiem == 0 && hour > 12) || (meridiem == 12 && hour == 0)) {
    return std::nullopt;
  }
  if (meridiem) hour = hour % 12 + *meridiem;
  return (hour * 3600 + minute * 60 + second) * kMicrosPerSecond;
}

std::optional<Moment> try_moment(std::string_view text) {
  if (Moment plain; parse_plain_date(text.substr(0, 10), plain.days)) {
    if (text.size() == 10) return Moment{.type = Type::date, .days = plain.days};
    if ((text[10] == ' ' || text[10] == 'T') && parse_plain_time(text.substr(11), plain.micros)) return plain;
  }
  return MomentScanner(text, false).scan();
}

Moment read_moment(std::string_view text, Type wanted, bool may_cut) {
  if (const auto moment = try_moment(text)) return *moment;
  MomentScanner scanner(text, may_cut);
  if (const auto moment = scanner.scan()) return *moment;
  const std::string_view name = type_name(wanted);
  const auto example = [&](std::string_view date, std::string_view fraction = "") {
    if (wanted == Type::date) return fmt::format("\"date {}\"", date);
    if (wanted == Type::time) return fmt::format("\"time HH:mm:ss{}\"", fraction);
    return fmt::format("\"{} {} HH:mm:ss{}\"", name, date, fraction);
  };
  const std::string fix = "give the column a pattern in `types`, such as ";
  switch (scanner.fault()) {
    case MomentScanner::Fault::day_or_month:
      throw BadValue(text, "has two meanings, as the day or the month could come first",
                     fix + example("dd/MM/yyyy") + " or " + example("MM/dd/yyyy"));
    case MomentScanner::Fault::short_year:
      throw BadValue(text, "has more than one meaning, as its year has two digits", fix + example("dd/MM/yy"));
    case MomentScanner::Fault::too_precise:
      throw BadValue(text, "is finer than a microsecond",
                     "to drop those digits, " + fix + example("yyyy-MM-dd", ".fffffffff"));
    default:
      throw BadValue(text, fmt::format("is not a valid {}", name),
                     "correct it, list it in the source's `null_if`, or " + fix + example("dd.MM.yyyy"));
  }
}

}  // namespace outfeed
