#include "value/value.h"

#include "base/error.h"

namespace outfeed {

Cell boolean_cell(bool truth) {
  static constexpr char kWords[9 + kPadding] = "truefalse";
  return {truth ? std::string_view(kWords, 4) : std::string_view(kWords + 4, 5), Type::boolean};
}

Cell to_cell(const Value& value, Arena& arena, absl::TimeZone zone) {
  static_assert(kMaxNumberSize >= kMaxTemporalSize);
  const auto room = [&] { return arena.room(kMaxNumberSize); };
  const auto written = [&](char* end) { return Cell(arena.finish(end), value.type); };
  switch (value.type) {
    case Type::null: return {};
    case Type::integer:
    case Type::decimal: return written(write_decimal(value.number, room()));
    case Type::floating: return written(write_float(value.real, room()));
    case Type::boolean: return boolean_cell(value.truth);
    case Type::date: return written(write_date(value.ticks, room()));
    case Type::time: return written(write_time(value.ticks, room()));
    case Type::timestamp: return written(write_timestamp(value.ticks, room()));
    case Type::timestamptz: return written(write_instant(value.ticks, zone, room()));
    default: return {value.text, value.type};
  }
}

Moment moment_of(const Value& value, absl::TimeZone zone) {
  switch (value.type) {
    case Type::date: return {.type = Type::date, .days = value.ticks};
    case Type::time: return {.type = Type::time, .micros = value.ticks};
    case Type::timestamptz: return moment_at(value.ticks, zone);
    default: return {.type = Type::timestamp, .days = date_of(value.ticks), .micros = time_of(value.ticks)};
  }
}

void check_has_date(const Moment& moment) {
  if (moment.type != Type::time) return;
  char text[kMaxTemporalSize];
  throw BadValue(std::string_view(text, write_time(moment.micros, text)), "is a time of day with no date");
}

Value to_value(const Moment& moment, Type wanted, absl::TimeZone zone) {
  if (wanted != Type::time) check_has_date(moment);
  Moment local = moment;
  if (moment.type == Type::timestamptz) {
    if (wanted == Type::timestamptz) return Value::of_ticks(moment.instant(), wanted);
    local = moment_at(moment.instant(), zone);
  }
  switch (wanted) {
    case Type::date: return Value::of_ticks(local.days, wanted);
    case Type::time: return Value::of_ticks(local.micros, wanted);
    case Type::timestamp: return Value::of_ticks(local.timestamp(), wanted);
    default: return Value::of_ticks(to_instant(local.timestamp(), zone), wanted);
  }
}

}  // namespace outfeed
