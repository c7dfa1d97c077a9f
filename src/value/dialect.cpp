#include "value/dialect.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace outfeed {
namespace {

const std::map<std::string, Dialect>& dialect_presets() {
  static const auto presets = [] {
    const Dialect rfc4180 = {.line_end = "\r\n"};
    const Dialect tabs = {.delimiter = "\t", .line_end = "\r\n"};
    const Dialect escaped_tabs = {.delimiter = "\t", .quote = std::nullopt, .escape = '\\', .null = "\\N"};
    return std::map<std::string, Dialect>{
        {"rfc4180", rfc4180},
        {"default", rfc4180},
        {"mongodb_csv", rfc4180},
        {"excel", {.line_end = "\r\n", .habits = Dialect::Habits::spreadsheet}},
        {"python", {.line_end = "\r\n", .habits = Dialect::Habits::python}},
        {"tdf", tabs},
        {"mongodb_tsv", tabs},
        {"postgresql_csv", {}},
        {"informix_unload_csv", {}},
        {"mysql", escaped_tabs},
        {"postgresql_text", escaped_tabs},
        {"oracle", {.escape = '\\', .null = "\\N"}},
        {"informix_unload", {.delimiter = "|", .escape = '\\'}},
    };
  }();
  return presets;
}

}  // namespace

Dialect dialect_named(std::string_view name) {
  const auto found = dialect_presets().find(lower_case(name));
  if (found != dialect_presets().end()) return found->second;
  throw Error::bad_setting("dialect", "there is no `dialect` " + shown(name), suggestion(name, dialect_names()));
}

std::vector<std::string> dialect_names() {
  std::vector<std::string> names;
  for (const auto& [name, dialect] : dialect_presets()) names.push_back(name);
  return names;
}

}  // namespace outfeed
