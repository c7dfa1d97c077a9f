#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace outfeed {

// `null` is the type of a NULL cell. `untyped` is a file's text that no one has given a type.
// It is wide so that a Cell has no padding, which compilers copy in overlapping pieces that stall the processor.
enum class Type : uint32_t {  // NOLINT(performance-enum-size)
  null,
  untyped,
  text,
  integer,
  decimal,
  floating,
  boolean,
  date,
  time,
  timestamp,
  timestamptz,
  binary,
};

// As jobs spell it.
std::string_view type_name(Type type);

constexpr bool is_text(Type type) { return type == Type::untyped || type == Type::text; }
constexpr bool is_number(Type type) { return type >= Type::integer && type <= Type::floating; }
constexpr bool is_temporal(Type type) { return type >= Type::date && type <= Type::timestamptz; }

inline constexpr char kNoText[kPadding] = {};

// One value, held as the UTF-8 text that is written for it by default: -12.50, true, 2025-03-04,
// 2025-03-04 09:30:00.25, 2025-03-04 09:30:00+00:00 (in the job's time zone), binary as lower-case hex. Most values
// are only copied, so they are never converted, and a decimal keeps its own scale.
//
// A cell's type can differ from its column's: a number in an untyped column of a workbook is `decimal`, and a value
// that does not fit its column's type ('n/a' in a SQLite integer, a date of 'infinity') is `text`.
//
// `data` is not owned, and kPadding bytes can be read past its end: it points into a Buffer, an Arena or kNoText.
struct Cell {
  const char* data = kNoText;
  uint32_t size = 0;
  Type type = Type::null;

  Cell() = default;
  Cell(std::string_view padded_text, Type type)
      : data(padded_text.data()), size(static_cast<uint32_t>(padded_text.size())), type(type) {}

  bool is_null() const { return type == Type::null; }
  std::string_view text() const { return {data, size}; }
};

// Copies a cell into a stream of bytes, from which take_cell() reads it without copying.
inline void put_cell(const Cell& cell, Buffer& to) {
  char* const start = to.room(1 + sizeof cell.size + cell.size);
  *start = static_cast<char>(cell.type);
  std::memcpy(start + 1, &cell.size, sizeof cell.size);
  to.set_end(copy_padded(cell.text(), start + 1 + sizeof cell.size));
}

inline Cell take_cell(const char*& from) {
  const auto type = static_cast<Type>(take<uint8_t>(from));
  return {take_text(from), type};
}

}  // namespace outfeed
