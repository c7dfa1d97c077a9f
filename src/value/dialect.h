#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace outfeed {

// How a delimited file spells its fields, for reading and writing alike.
struct Dialect {
  std::string delimiter = ",";
  std::optional<char> quote = '"';
  // With none, a quote inside quotes is doubled.
  std::optional<char> escape;
  std::string line_end = "\n";
  std::string null;
  // Spreadsheets need a byte order mark, and text kept from running as a formula. Python's csv module has its own
  // rules for NULL, booleans and escapes.
  enum class Habits : uint8_t { none, spreadsheet, python } habits = Habits::none;
};

// Throws a bad `dialect` setting for an unknown name.
Dialect dialect_named(std::string_view name);
std::vector<std::string> dialect_names();

}  // namespace outfeed
