#include "write/python_spelling.h"

#include <fmt/core.h>

#include "base/text.h"
#include "value/reading.h"

namespace outfeed {

Cell as_python_prints(const Cell& cell, Arena& arena) {
  constexpr size_t kFractionDigits = 6;
  std::string text(cell.text());
  if (cell.type == Type::boolean) {
    text = text == "true" ? "True" : "False";
  } else if (cell.type == Type::floating) {
    // fmt turns to an exponent where Python does.
    text = fmt::format("{}", read_float(text, '.'));
    if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  } else if (const size_t point = text.find('.'); point != std::string::npos) {
    const size_t end = std::find_if_not(text.begin() + point + 1, text.end(), is_digit) - text.begin();
    text.insert(end, kFractionDigits - std::min(kFractionDigits, end - point - 1), '0');
  }
  return {arena.keep(text), cell.type};
}

}  // namespace outfeed
