#pragma once

#include <optional>
#include <string>

#include "read/json/cutter.h"
#include "read/json/flattener.h"
#include "read/json/syntax.h"

namespace outfeed {

// Goes through the records of a piece: call next(), then read(), in turn. Both throw bad data for a limit that is
// passed, and for malformed text unless each record has its own line.
class JsonRecordCursor {
 public:
  // `name` is for messages.
  JsonRecordCursor(JsonPiece& piece, JsonFraming framing, const std::string& name);

  // Returns false at the end.
  bool next();
  // Returns false for a record that is malformed or is no object; fault() then says which.
  bool read(Flattener& flattener, Cell* row, Arena& arena);

  // These describe the record that was read. Its text is its whole line when it has its own.
  std::string_view text() const { return {start_, next_}; }
  uint64_t line() const { return line_; }
  const BadValue& fault() const { return *fault_; }

 private:
  enum class Spot : uint8_t { outside_array, before_first_item, after_item };

  bool next_line();
  bool next_value();
  const char* read_value(const char* value, Flattener& flattener, Cell* row, Arena& arena);
  RowPlace place_of(const char* byte) const;
  BadValue describe(const JsonFault& fault, const char* end) const;
  [[noreturn]] void refuse(const JsonFault& fault) const;

  JsonPiece& piece_;
  const JsonFraming framing_;
  const std::string& name_;
  Spot spot_;
  const char* start_;
  const char* next_;
  // That of start_, counted from the piece's first.
  uint64_t line_ = 0;
  std::optional<BadValue> fault_;
};

}  // namespace outfeed
