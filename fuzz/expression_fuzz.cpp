// The input's first line is compiled as each kind of code, and its other lines are the cells of one row.

#include <cstdint>
#include <string_view>
#include <vector>

#include "expr/ordering.h"
#include "expr/template.h"
#include "expr/totals.h"
#include "lines.h"
#include "value/utf8.h"

namespace outfeed {
namespace {

void compile_and_evaluate(std::string_view input) {
  static const Schema kSchema({{"u"},
                               {"v"},
                               {"t", Type::text},
                               {"i", Type::integer},
                               {"n", Type::decimal},
                               {"f", Type::floating},
                               {"b", Type::boolean},
                               {"d", Type::date},
                               {"tm", Type::time},
                               {"ts", Type::timestamp},
                               {"tz", Type::timestamptz},
                               {"x", Type::binary}});
  const Code code = {std::string(pop_line(input)), {"job.toml", 1, 1}};
  Arena arena;
  std::vector<Cell> cells;
  for (const Column& column : kSchema.columns()) {
    const std::string_view text = pop_line(input);
    cells.push_back(text.empty() ? Cell() : Cell(arena.keep(text), column.type));
  }
  Variables variables({absl::FromUnixSeconds(1'590'478'230), absl::FixedTimeZone(-3600), absl::FixedTimeZone(19'800)});
  variables.set("a", {std::string(cells[0].text())});
  const Counters counters;
  const Row row = {cells.data(), &arena, nullptr, &counters};
  const Scope scope = {kSchema, variables, nullptr, true};
  Buffer out;

  allowing_refusal([&] { Condition(code, scope).holds(row); });
  allowing_refusal([&] { Ordering(code, scope, KeyMode::group).write_key(row, out); });
  allowing_refusal([&] { Template(code, scope).render(row, out); });
  allowing_refusal([&] {
    Totals totals;
    const std::vector<SelectItem> items = compile_select_list(code, {kSchema, variables, &totals, true});
    Buffer inputs;
    totals.gather(row, inputs);
    Tally tally(totals);
    tally.add(inputs.data());
    for (const SelectItem& item : items) {
      out.append(item.expression.cell({cells.data(), &arena, tally.values_with(inputs.data()), &counters}).text());
    }
  });
}

}  // namespace
}  // namespace outfeed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (outfeed::is_valid_utf8(input)) outfeed::compile_and_evaluate(input);
  return 0;
}
