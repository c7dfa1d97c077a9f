#include "script/chooser.h"

#include <fmt/core.h>

#include "base/text.h"

// The messages are described in host.groovy.

namespace outfeed {
namespace {

static_assert(static_cast<int>(Type::text) == 2 && static_cast<int>(Type::binary) == 11,
              "host.groovy knows the types by number");

enum class Request : uint8_t { compile, start, choose };

struct ScriptFault {
  // Counted from 0, among the rows of the request.
  uint32_t row;
  Origin origin;
  std::string problem;
};

// Lines and columns count from 1, and are 0 when unknown.
Origin place_in(const Code& script, uint32_t line, uint32_t column) {
  size_t offset = 0;
  for (; line > 1 && offset < script.text.size(); ++offset) line -= script.text[offset] == '\n' ? 1 : 0;
  const std::string_view rest = std::string_view(script.text).substr(offset);
  return script.at(offset + first_characters(rest.substr(0, rest.find('\n')), std::max(column, 1U) - 1).size());
}

// Moves `reply` past its first byte, which says whether the request failed.
std::optional<ScriptFault> take_fault(const char*& reply, const Code& script) {
  if (take<uint8_t>(reply) == 0) return std::nullopt;
  const auto row = take<uint32_t>(reply);
  const auto line = take<uint32_t>(reply);
  const auto column = take<uint32_t>(reply);
  return ScriptFault{row, place_in(script, line, column), std::string(take_text(reply))};
}

Error script_failure(const ScriptFault& fault, std::string_view when) {
  const std::string place = fault.origin.to_string();
  return Error::failed(
      fmt::format("{}{}the Groovy script failed {}: {}", place, place.empty() ? "" : ": ", when, fault.problem));
}

void compile_in(Jvm& jvm, const Code& script) {
  Buffer request;
  request.put(Request::compile);
  request.put_text(script.text);
  const char* reply = jvm.ask(request.view());
  if (const auto fault = take_fault(reply, script)) {
    throw Error::bad_job(fault->origin, "the Groovy script does not compile: " + fault->problem);
  }
}

}  // namespace

Chooser::Chooser(const Code& script, const Schema& schema, const Clock& clock)
    : script_(script), column_names_(schema.names()) {
  compile_in(jvm_, script_);
  request_.put(Request::start);
  request_.put_text(clock.local_zone.name());
  for (const std::string& name : column_names_) request_.put_text(name);
  const char* reply = jvm_.ask(request_.view());
  if (const auto fault = take_fault(reply, script_)) throw script_failure(*fault, "before the first row");
}

void Chooser::choose(std::span<const std::string_view> rows, std::vector<Cell>& names) {
  request_.clear();
  request_.put(Request::choose);
  for (const std::string_view row : rows) request_.put_text(row);
  const char* reply = jvm_.ask(request_.view());
  if (const auto fault = take_fault(reply, script_)) {
    throw script_failure(*fault,
                         fmt::format("on row {} ({})", rows_done_ + fault->row + 1, describe(rows[fault->row])));
  }
  rows_done_ += rows.size();
  names.resize(rows.size());
  for (Cell& name : names) name = take_cell(reply);
}

// Filters and sorting come before the script, so its count of rows alone may not find the row in the source.
std::string Chooser::describe(std::string_view row) const {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> parts;
  const char* next = row.data();
  for (const std::string& name : std::span(column_names_).first(std::min(column_names_.size(), kMostShown))) {
    const Cell cell = take_cell(next);
    parts.push_back(fmt::format("{} = {}", name, cell.is_null() ? "null" : shown(cell.text())));
  }
  if (column_names_.size() > kMostShown) parts.emplace_back("...");
  return joined(parts, ", ");
}

void compile_script(const Code& script) {
  Jvm jvm;
  compile_in(jvm, script);
}

}  // namespace outfeed
