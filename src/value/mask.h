#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "value/cell.h"
#include "value/reading.h"

namespace outfeed {

// A field's `format`: a spreadsheet's number mask, a date mask or strftime, or two words for a boolean. Cheap to copy
// and thread-safe.
class Mask {
 public:
  enum class Kind : uint8_t { number, date, boolean };

  // `type` is that of the values. When it is untyped, text or null, the mask itself says what to read them as, by the
  // conventions of `reading`. Numbers are written with `decimal_mark`; when that is a comma, thousands are parted by
  // points. A mask that does not suit the type is a bad setting of `key`.
  Mask(std::string_view format, Type type, const Conventions& reading, char decimal_mark = '.',
       const std::string& key = "format");

  Kind kind() const { return kind_; }
  // The cell is not NULL. The text is in `arena`. A value that cannot be read as the mask's kind is a BadValue.
  std::string_view apply(const Cell& cell, Arena& arena) const;

 private:
  struct Compiled;

  Kind kind_;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace outfeed
