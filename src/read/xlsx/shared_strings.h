#pragma once

#include <cstdint>
#include <string_view>

#include "base/arena.h"
#include "read/source.h"
#include "read/xlsx/archive.h"

namespace outfeed {

// The table of text that a workbook's cells refer to by number. The strings that do not fit the context's memory go to
// temporary files; those are the last ones, and a string that many cells use is met early.
class SharedStrings {
 public:
  // An empty `part` gives an empty table.
  SharedStrings(const WorkbookArchive& archive, const std::string& part, const ReadContext& context);

  uint64_t size() const { return held_count() + spilled_count_; }
  // The text is padded, and lies in the table or in `arena`. Thread-safe.
  std::string_view at(uint64_t index, Arena& arena) const {
    if (index >= held_count()) return read_spilled(index - held_count(), arena);
    return {held_text_.data() + held_bounds_[index], held_text_.data() + held_bounds_[index + 1]};
  }

 private:
  size_t held_count() const { return held_bounds_.size() - 1; }
  // `ends` are offsets in `text`, and are changed.
  void add(std::string_view text, PodVector<uint64_t>& ends, size_t memory);
  std::string_view read_spilled(uint64_t index, Arena& arena) const;

  // In both forms, string N runs from bound N to bound N + 1.
  Buffer held_text_;
  PodVector<uint64_t> held_bounds_;
  File spilled_text_;
  File spilled_bounds_;
  uint64_t spilled_count_ = 0;
  uint64_t spilled_bytes_ = 0;
};

}  // namespace outfeed
