#include "write/text_writer.h"

namespace outfeed {

void TextWriter::add_field(std::string_view before, std::string_view after, TypeSet plain_types) {
  rules_.glue_bytes += before.size() + after.size();
  glue_.push_back({glue_text_.keep(before), glue_text_.keep(after), plain_types});
}

void TextWriter::write(const Cell* cells, Workspace& workspace, Buffer& to) const {
  const bool is_utf8 = format_.encoding().is_utf8();
  workspace.utf8.clear();
  Buffer& text = is_utf8 ? to : workspace.utf8;
  const size_t count = glue_.size();
  for (size_t field = 0; (field = kernels_.copy_cells(cells, glue_.data(), field, count, rules_, text)) < count;
       ++field) {
    in_column(names_[field], [&] { write_with_care(field, cells[field], text); });
  }
  if (!is_utf8) format_.encode(workspace, cells, names_, to);
}

}  // namespace outfeed
