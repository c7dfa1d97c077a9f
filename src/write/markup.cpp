#include "write/markup.h"

namespace outfeed {

void Markup::add_encoded(std::string_view bytes) { tail_ = text_.keep(std::string(tail_).append(bytes)); }

void Markup::add_text(std::string_view text, const Origin& origin) {
  in_job(origin, [&] { add_encoded(format_->encoding().encoded(text)); });
}

void Markup::add(const Template::Piece& piece) {
  if (piece.expression) {
    values_.push_back({std::exchange(tail_, {}), *piece.expression, piece.text});
    uses_.merge(piece.expression->uses());
  } else if (piece.kind == Template::Piece::Kind::variable) {
    Workspace workspace;
    in_job(piece.origin, [&] { format_->escape(format_->transliterated(piece.text, workspace), workspace.utf8); });
    add_text(workspace.utf8.view(), piece.origin);
  } else {
    add_text(piece.text, piece.origin);
  }
}

void Markup::write_values(const Row& row, Workspace& workspace, Buffer& to) const {
  for (const Interpolation& value : values_) {
    to.append(value.before);
    in_column(value.name, [&] {
      Cell cell = value.expression.cell(row);
      if (format_->respelled_types().has(cell.type)) cell = format_->respell(cell, workspace.arena);
      workspace.utf8.clear();
      format_->escape(format_->transliterated(cell.text(), workspace), workspace.utf8);
      format_->encoding().encode(workspace.utf8.view(), to);
    });
  }
}

}  // namespace outfeed
