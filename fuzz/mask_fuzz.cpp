// The input's first line is tried as a `format` and as an entry of `types`, for each type. Its other lines are values.

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "lines.h"
#include "value/mask.h"
#include "value/utf8.h"

namespace outfeed {
namespace {

// Only those that can be read as `type`, in its own spelling, as a source would give them.
std::vector<Cell> cells_of(std::string_view lines, Type type, const Conventions& conventions, Arena& arena) {
  std::vector<Cell> cells;
  while (!lines.empty()) {
    const Cell text(arena.keep(pop_line(lines)), Type::untyped);
    allowing_refusal([&] {
      const Cell cell = type == Type::untyped ? text : TypeReader(type, conventions).read(text, arena);
      if (!cell.is_null()) cells.push_back(cell);
    });
  }
  return cells;
}

void write_and_read(std::string_view input) {
  const char decimal_mark = input.size() % 2 == 0 ? '.' : ',';
  const std::string_view pattern = pop_line(input);
  const Conventions conventions = {.zone = absl::FixedTimeZone(19'800)};
  Arena arena;
  for (const Type type : {Type::untyped, Type::integer, Type::decimal, Type::floating, Type::boolean, Type::date,
                          Type::time, Type::timestamp, Type::timestamptz}) {
    std::vector<Cell> texts = cells_of(input, Type::untyped, conventions, arena);
    allowing_refusal([&] {
      const Mask mask(pattern, type, conventions, decimal_mark);
      for (const Cell& cell : cells_of(input, type, conventions, arena)) {
        allowing_refusal([&] { texts.emplace_back(arena.keep(mask.apply(cell, arena)), Type::untyped); });
      }
    });
    for (const Cell& text : texts) {
      if (!is_valid_utf8(text.text())) std::abort();
    }
    // What a mask wrote reaches further into a reader than random text does.
    allowing_refusal([&] {
      const TypeReader reader(std::string(type_name(type)) + " " + std::string(pattern), conventions);
      for (const Cell& text : texts) allowing_refusal([&] { reader.read(text, arena); });
    });
  }
}

}  // namespace
}  // namespace outfeed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (outfeed::is_valid_utf8(input)) outfeed::write_and_read(input);
  return 0;
}
