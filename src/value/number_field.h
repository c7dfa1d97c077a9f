#pragma once

#include <cstddef>
#include <string_view>

#include "value/decimal.h"
#include "value/field.h"

// Numbers as fixed-width and mainframe records hold them. These deal in units: 4.35 at an implied scale of 2 is 435,
// which is rescale(number, 2, rounding).units one way and Decimal{units, 2} the other. A number that does not fit, or
// bytes that are not a number, are a BadValue; those of packed and binary fields are shown as hex.

namespace outfeed {

// The digits with a sign punched over them: the positive ones, then the negative.
inline constexpr std::string_view kOverpunches = "{ABCDEFGHI}JKLMNOPQR";

// Writes a number's text (its digits, or what a mask made of it, with a leading '-' when it is negative) with its sign
// placed as `sign` says, and zeros before its digits until it is `zero_width` characters long. `trailing` ends in '-',
// or in '+' when the number is not negative; `overpunch` turns the last digit into one of {A-I or }J-R. `to` has room
// for max(text.size() + 1, zero_width) bytes. The caller checks that the result fits its field.
char* write_signed(std::string_view text, Sign sign, size_t zero_width, char* to);

// Reads such text, whose padding is already trimmed. `scale`, from 0, places the point when the text has none of its
// own. An overpunch may be on the first or the last digit, and a plain digit in its place is positive.
Decimal read_signed(std::string_view text, Sign sign, int scale, std::optional<char> decimal_mark = std::nullopt);

// COMP-3 in `size` bytes. The sign is C or D, or F when it is not signed.
void write_packed(Int128 units, size_t size, bool is_signed, char* to);
// Takes A, C, E and F as positive, B and D as negative.
Int128 read_packed(std::string_view bytes);

// Big-endian, in two's complement when signed. 1 to 16 bytes.
void write_binary(Int128 units, size_t size, bool is_signed, char* to);
Int128 read_binary(std::string_view bytes, bool is_signed);

// "12 34 5C"
std::string spaced_hex(std::string_view bytes);

}  // namespace outfeed
