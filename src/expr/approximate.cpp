#include "expr/approximate.h"

#include <algorithm>

namespace outfeed {
namespace {

// The fewest and the most significant digits that a division gives. A result that has room for fewer is a BadValue.
constexpr int kLeastDigits = 16;
constexpr int kQuotientDigits = 20;

int digits_of(const Decimal& number) { return count_digits(magnitude(number.units)); }

int whole_digits_of(const Decimal& number) { return digits_of(number) - number.scale; }

Decimal within_scale(const Decimal& number, int scale) {
  return rescale(number, std::min(number.scale, scale), Rounding::half_up);
}

// Rounds off the fraction as far as that helps to leave at most `digits` significant ones.
Decimal within_digits(const Decimal& number, int digits) {
  return within_scale(number, std::max(digits - whole_digits_of(number), 0));
}

}  // namespace

Decimal add_approximate(const Decimal& left, const Decimal& right) {
  const int whole_digits = std::max({whole_digits_of(left), whole_digits_of(right), 0}) + 1;
  const int scale = std::max(kMaxDigits - whole_digits, kLeastDigits);
  return add(within_scale(left, scale), within_scale(right, scale));
}

Decimal multiply_approximate(const Decimal& left, const Decimal& right) {
  const auto digits_fit = [](const Decimal& a, const Decimal& b) { return digits_of(a) + digits_of(b) <= kMaxDigits; };
  if (digits_fit(left, right) && left.scale + right.scale <= kMaxDigits) return multiply(left, right);
  const Decimal first = normalized(within_digits(left, std::max(kMaxDigits - digits_of(right), kMaxDigits / 2)));
  const Decimal second = normalized(within_digits(right, std::max(kMaxDigits - digits_of(first), kLeastDigits)));
  if (!digits_fit(first, second)) return multiply(left, right);

  // No longer than a quotient, so that there is room to add up a column of them.
  const Decimal product = {first.units * second.units, first.scale + second.scale};
  const int scale = std::min(product.scale, kQuotientDigits - std::min(whole_digits_of(product), 0));
  if (scale > kMaxDigits) return multiply(left, right);
  return {within_scale({product.units, product.scale - scale}, 0).units, scale};
}

}  // namespace outfeed
