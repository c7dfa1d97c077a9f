#pragma once

#include "write/format.h"

namespace outfeed {

// The writer of a format in which most values are copied between fixed pieces of text. Vector code does those, and
// leaves the few that need quotes or escapes to the format.
class TextWriter : public RecordWriter {
 public:
  void write(const Cell* cells, Workspace& workspace, Buffer& to) const final;

 protected:
  TextWriter(const Format& format, const RecordShape& shape) : format_(format), names_(field_names(shape)) {}

  // Once for each field, in order.
  void add_field(std::string_view before, std::string_view after, TypeSet plain_types);
  // Appends any value as UTF-8, with all that goes before and after it.
  virtual void write_with_care(size_t field, const Cell& cell, Buffer& to) const = 0;

  CopyRules rules_;
  const CopyKernels kernels_ = copy_kernels();

 private:
  const Format& format_;
  std::vector<std::string> names_;
  Arena glue_text_;
  std::vector<Glue> glue_;
};

// Appends text, with each byte of `special` written by `escape(rest)`, where `rest` starts at that byte.
template <class Escape>
void append_escaped(std::string_view text, const ByteSet& special, Buffer& to, const Escape& escape) {
  size_t start = 0;
  for (size_t at; (at = find_first_of(text, special, start)) < text.size(); start = at + 1) {
    to.append(text.substr(start, at - start));
    escape(text.substr(at));
  }
  to.append(text.substr(start));
}

}  // namespace outfeed
