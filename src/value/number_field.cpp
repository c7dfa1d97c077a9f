#include "value/number_field.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "value/reading.h"

namespace outfeed {
namespace {

[[noreturn]] void fail_unsigned(std::string_view text) {
  throw BadValue(text, "is negative, but its field has no sign", "set another `sign`, or use abs() in `value`");
}

[[noreturn]] void fail_field_size(Int128 units, size_t size, std::string_view usage) {
  throw BadValue(to_string({units, 0}), fmt::format("does not fit {} of {}", counted(size, "byte"), usage),
                 "raise `width`");
}

Decimal read_overpunched(std::string_view text, std::optional<char> decimal_mark) {
  const size_t place = text.empty() || !is_digit(text.back()) ? text.size() - 1 : 0;
  const size_t punch = text.empty() ? std::string_view::npos : kOverpunches.find(text[place]);
  if (punch == std::string_view::npos) return read_decimal(text, decimal_mark);
  char plain[kMaxNumberSize];
  if (text.size() <= sizeof plain && text[0] != '-') {
    copy_text(text, plain);
    plain[place] = static_cast<char>('0' + punch % 10);
    if (const auto number = try_decimal({plain, text.size()}, decimal_mark))
      return punch < 10 ? *number : negate(*number);
  }
  throw BadValue(text, "is not a number with an overpunched sign", "check the field's `start`, `width` and `sign`");
}

}  // namespace

char* write_signed(std::string_view text, Sign sign, size_t zero_width, char* to) {
  const bool negative = text.starts_with('-');
  if (negative && sign == Sign::none) fail_unsigned(text);
  const std::string_view digits = text.substr(negative ? 1 : 0);
  const bool leads = negative && sign == Sign::leading;
  const size_t size = digits.size() + (leads || sign == Sign::trailing ? 1 : 0);
  if (leads) *to++ = '-';
  if (zero_width > size) to = std::fill_n(to, zero_width - size, '0');
  to = copy_text(digits, to);
  if (sign == Sign::trailing) *to++ = negative ? '-' : '+';
  if (sign == Sign::overpunch) {
    if (digits.empty() || !is_digit(digits.back())) {
      throw BadValue(text, "does not end in a digit that could carry an overpunch", "change `format` or `sign`");
    }
    to[-1] = kOverpunches[to[-1] - '0' + (negative ? 10 : 0)];
  }
  return to;
}

Decimal read_signed(std::string_view text, Sign sign, int scale, std::optional<char> decimal_mark) {
  Decimal number;
  if (!parse_plain_decimal(text, number) || (number.scale != 0 && decimal_mark == ',')) {
    number = sign == Sign::overpunch ? read_overpunched(text, decimal_mark) : read_decimal(text, decimal_mark);
  }
  if (number.units < 0 && sign == Sign::none) fail_unsigned(text);
  if (number.scale != 0) return number.scale < scale ? rescale(number, scale, Rounding::exact) : number;
  if (text.ends_with(decimal_mark.value_or('.'))) return rescale(number, scale, Rounding::exact);
  return {number.units, scale};
}

void write_packed(Int128 units, size_t size, bool is_signed, char* to) {
  if (units < 0 && !is_signed) fail_unsigned(to_string({units, 0}));
  const int count = count_digits(magnitude(units));
  if (static_cast<size_t>(count) >= 2 * size) fail_field_size(units, size, "packed decimal");
  // An odd number of digits and the sign make whole bytes.
  char nibbles[kMaxNumberSize];
  char* const sign = write_digits(magnitude(units), count | 1, nibbles);
  *sign = !is_signed ? 0xF : units < 0 ? 0xD : 0xC;
  to = std::fill_n(to, size - (count / 2 + 1), '\0');
  for (const char* next = nibbles; next < sign; next += 2)
    *to++ = static_cast<char>((next[0] & 0xF) << 4 | (next[1] & 0xF));
}

Int128 read_packed(std::string_view bytes) {
  const auto fail = [bytes](std::string problem) {
    return BadValue(spaced_hex(bytes), std::move(problem), "check that the layout and `framing` match the file");
  };
  const unsigned sign = bytes.back() & 0xFU;
  bool is_bad = sign < 0xA;
  Uint128 size = 0;
  for (size_t index = 0; index < bytes.size(); ++index) {
    const unsigned high = static_cast<unsigned char>(bytes[index]) >> 4;
    const unsigned low = bytes[index] & 0xFU;
    const bool is_last = index + 1 == bytes.size();
    if (size >= static_cast<Uint128>(kPowersOfTen[kMaxDigits - (is_last ? 1 : 2)]))
      throw fail("has more than 38 digits");
    is_bad |= high > 9 || (!is_last && low > 9);
    size = is_last ? size * 10 + high : size * 100 + high * 10 + low;
  }
  if (is_bad) throw fail("is not a packed decimal");
  return static_cast<Int128>(sign == 0xB || sign == 0xD ? -size : size);
}

void write_binary(Int128 units, size_t size, bool is_signed, char* to) {
  if (units < 0 && !is_signed) fail_unsigned(to_string({units, 0}));
  if (size < sizeof units) {
    const Int128 beyond = units >> (8 * size - (is_signed ? 1 : 0));
    if (beyond != 0 && beyond != -1) fail_field_size(units, size, "binary");
  }
  for (size_t index = size; index-- > 0; units >>= 8) to[index] = static_cast<char>(units);
}

Int128 read_binary(std::string_view bytes, bool is_signed) {
  Uint128 bits = is_signed && (bytes[0] & 0x80) != 0 ? ~Uint128{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
  const auto units = static_cast<Int128>(bits);
  if (!fits_decimal(units) || (units < 0 && !is_signed)) throw BadValue(spaced_hex(bytes), "has more than 38 digits");
  return units;
}

std::string spaced_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes)
    hex += fmt::format("{}{:02X}", hex.empty() ? "" : " ", static_cast<unsigned char>(byte));
  return hex;
}

}  // namespace outfeed
