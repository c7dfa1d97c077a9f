#include <charconv>

#include "value/reading.h"
#include "value/text_cursor.h"

namespace outfeed {
namespace {

// A number cut into its parts.
struct Numeral {
  bool negative = false;
  // May hold thousands separators.
  std::string_view whole;
  std::string_view fraction;
  int exponent = 0;
  // As in 1,234, whose comma could be a decimal mark.
  bool has_two_meanings = false;
};

bool take_minus(TextCursor& cursor) { return cursor.take('-') || cursor.take("\u2212"); }

std::string_view thousands_separator_at(std::string_view text, char mark) {
  if (text.empty() || text[0] == mark) return {};
  for (const std::string_view separator : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (text.size() > separator.size() && text.starts_with(separator) && is_digit(text[separator.size()]))
      return separator;
  }
  return {};
}

// Groups have three digits, or two before the last as in India. Returns how many there were, or 0 when they are wrong.
int take_thousands(TextCursor& cursor, std::string_view separator, std::string_view first) {
  size_t middle = 0;
  size_t last = 0;
  int groups = 0;
  for (; is_digit(cursor.peek(separator.size())) && cursor.take(separator); ++groups) {
    if (middle != 0 && last != middle) return 0;
    middle = std::exchange(last, cursor.take_digits().size());
  }
  if (middle == 0) middle = 3;
  const bool regular = last == 3 && (middle == 2 || middle == 3);
  return regular && !first.empty() && first.size() <= middle && first[0] != '0' ? groups : 0;
}

std::optional<Numeral> scan_numeral(std::string_view text, std::optional<char> decimal_mark) {
  const char mark = decimal_mark.value_or('.');
  TextCursor cursor(trimmed_value(text));
  Numeral numeral;
  const bool bracketed = cursor.take('(');
  numeral.negative = bracketed || take_minus(cursor);
  const bool has_sign = numeral.negative || cursor.take('+');

  const std::string_view start = cursor.rest();
  const std::string_view first = cursor.take_digits();
  if (const std::string_view separator = thousands_separator_at(cursor.rest(), mark); !separator.empty()) {
    const int groups = take_thousands(cursor, separator, first);
    if (groups == 0) return std::nullopt;
    numeral.has_two_meanings = !decimal_mark && separator == "," && groups == 1 && cursor.peek() != mark;
  }
  numeral.whole = start.substr(0, start.size() - cursor.rest().size());
  if (cursor.take(mark)) numeral.fraction = cursor.take_digits();
  if (numeral.whole.empty() && numeral.fraction.empty()) return std::nullopt;

  if (cursor.take('e') || cursor.take('E')) {
    const bool downward = !cursor.take('+') && cursor.take('-');
    const auto exponent = cursor.take_number(1, 4);
    if (!exponent) return std::nullopt;
    numeral.exponent = downward ? -*exponent : *exponent;
  }
  if (bracketed && !cursor.take(')')) return std::nullopt;
  if (!has_sign && !cursor.take('+')) numeral.negative = take_minus(cursor);
  if (!cursor.at_end()) return std::nullopt;
  return numeral;
}

// Nothing when it needs too many digits.
std::optional<Decimal> decimal_of(const Numeral& numeral) {
  Decimal number = {0, -numeral.exponent};
  const auto push = [&number](char digit) {
    if (number.units >= kPowersOfTen[kMaxDigits - 1]) return false;
    number.units = number.units * 10 + (digit - '0');
    return true;
  };
  for (const char byte : numeral.whole) {
    if (is_digit(byte) && !push(byte)) return std::nullopt;
  }
  for (const char digit : numeral.fraction) {
    if (number.scale < kMaxDigits && push(digit)) {
      ++number.scale;
    } else if (digit != '0') {
      return std::nullopt;
    }
  }
  for (; number.scale < 0; ++number.scale) {
    if (!push('0')) return std::nullopt;
  }
  if (number.scale > kMaxDigits) return std::nullopt;
  return numeral.negative ? negate(number) : number;
}

Numeral read_numeral(std::string_view text, std::optional<char> decimal_mark) {
  const auto numeral = scan_numeral(text, decimal_mark);
  if (numeral && !numeral->has_two_meanings) return *numeral;
  if (numeral) {
    throw BadValue(text, "has two meanings, as its comma could part thousands or decimals",
                   R"(set the source's `decimal_mark` to "." or ",")");
  }
  const char other_mark = decimal_mark == ',' ? '.' : ',';
  if (scan_numeral(text, other_mark)) {
    throw BadValue(text, std::string("is not a number with the decimal mark \"") + decimal_mark.value_or('.') + '"',
                   std::string("set the source's `decimal_mark` to \"") + other_mark + '"');
  }
  throw BadValue(text, "is not a number", "correct it, or list it in the source's `null_if` if it means no value");
}

}  // namespace

std::optional<Decimal> try_decimal(std::string_view text, std::optional<char> decimal_mark) {
  if (Decimal number; decimal_mark.value_or('.') == '.' && parse_plain_decimal(text, number)) return number;
  const auto numeral = scan_numeral(text, decimal_mark);
  if (!numeral || numeral->has_two_meanings) return std::nullopt;
  return decimal_of(*numeral);
}

Decimal read_decimal(std::string_view text, std::optional<char> decimal_mark) {
  if (const auto number = try_decimal(text, decimal_mark)) return *number;
  read_numeral(text, decimal_mark);
  throw BadValue(text, "has more than the 38 digits that a decimal holds",
                 "give the column the type float or text in `types`");
}

Decimal read_integer(std::string_view text, std::optional<char> decimal_mark) {
  Decimal number = read_decimal(text, decimal_mark);
  if (number.scale != 0) number = normalized(number);
  if (number.scale != 0) throw BadValue(text, "is not a whole number", "give the column the type decimal in `types`");
  return number;
}

double read_float(std::string_view text, std::optional<char> decimal_mark) {
  double number = 0;
  const auto parses = [&number](std::string_view plain) {
    const auto [end, error] = std::from_chars(plain.begin(), plain.end(), number);
    return error == std::errc() && end == plain.end();
  };
  std::string_view plain = trimmed(text);
  if (equal_ignoring_case(plain.substr(0, 4), "+inf")) plain.remove_prefix(1);
  if ((decimal_mark.value_or('.') == '.' || plain.find('.') == std::string_view::npos) && parses(plain)) return number;

  const Numeral numeral = read_numeral(text, decimal_mark);
  std::string respelt = numeral.negative ? "-0" : "0";
  std::ranges::copy_if(numeral.whole, std::back_inserter(respelt), is_digit);
  respelt.append(".").append(numeral.fraction).append("e").append(std::to_string(numeral.exponent));
  if (!parses(respelt)) throw BadValue(text, "is out of range for a float", "give the column the type text in `types`");
  return number;
}

}  // namespace outfeed
