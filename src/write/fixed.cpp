#include "write/fixed.h"

#include <fmt/core.h>

#include <numeric>

#include "base/limits.h"
#include "base/text.h"
#include "value/number_field.h"
#include "value/reading.h"
#include "write/width.h"

namespace outfeed {
namespace {

class FixedWriter : public RecordWriter {
 public:
  FixedWriter(const Format& format, const RecordShape& shape, const std::string& line_end)
      : format_(format), names_(field_names(shape)), line_end_(text_.keep(line_end)) {
    line_breaks_.add("\r\n");
    if (const auto& null = format.options().null) null_ = {text_.keep(*null), Type::text};
    place_fields(shape);
  }

  std::vector<FieldPosition> positions() const override { return positions_; }

  void write(const Cell* cells, Workspace& workspace, Buffer& to) const override {
    const Encoding& encoding = format_.encoding();
    workspace.utf8.clear();
    Buffer& text = encoding.is_utf8() ? to : workspace.utf8;
    size_t checked = text.size();
    // Ends a stretch of text: looks at it once for line breaks, and encodes it.
    const auto flush = [&] {
      if (holds_any_(text.view().substr(checked), line_breaks_)) refuse_line_breaks(cells);
      if (!encoding.is_utf8()) format_.encode(workspace, cells, names_, to);
    };

    const Slot* slot = slots_.data();
    try {
      for (const Slot* end = slot + slots_.size(); slot != end; ++slot) {
        const Cell& cell = cells[slot->field].is_null() ? null_ : cells[slot->field];
        char* out = text.room(slot->room + (slot->width ? 0 : cell.size));
        if (!slot->lead.empty()) out = copy_padded(slot->lead, out);
        if (slot->usage == Usage::display) [[likely]] {
          text.set_end(slot->width ? slot->width->write_padded(cell, workspace, out) : copy_padded(cell.text(), out));
          if (encodes_each_field_) flush();
        } else {
          text.set_end(out);
          flush();
          write_computational(*slot, cells[slot->field], to);
          checked = text.size();
        }
      }
    } catch (BadValue& bad) {
      bad.in_column(names_[slot->field]);
      throw;
    }
    flush();
    if (encoding.is_utf8()) return to.append_padded(line_end_);
    to.append(format_.line_end());
  }

 private:
  struct Slot {
    size_t field;
    // The delimiter and the gap before the field.
    std::string_view lead;
    std::optional<Width> width;
    size_t room;
    Usage usage;
    size_t bytes;
    bool is_signed;
  };

  void place_fields(const RecordShape& shape) {
    const Encoding& encoding = format_.encoding();
    // An encoding with shifts would join two fields' runs of double-byte text, and so change their sizes.
    encodes_each_field_ = !encoding.is_utf8() && !encoding.is_single_byte();
    const bool counts_bytes = format_.options().width_unit == WidthUnit::bytes;
    const auto measure = [&](std::string_view text) {
      return counts_bytes ? encoding.encoded_size(text) : count_characters(text);
    };
    const std::string delimiter = shape.delimiter.value_or(format_.options().delimiter.value_or(""));

    std::vector<size_t> starts;
    size_t next = 0;
    for (const FieldShape& field : shape.fields) {
      starts.push_back(field.spec.start.value_or(next));
      next = starts.back() + field.spec.width.value_or(0) + measure(delimiter);
    }
    std::vector<size_t> order(starts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t field) { return starts[field]; });

    size_t end = 0;
    for (const size_t index : order) {
      const FieldSpec& field = shape.fields[index].spec;
      if (!field.width && (field.usage != Usage::display || (index != order.back() && !shape.ragged))) {
        throw Error::bad_job(field.origins.table,
                             fmt::format("the fixed-width field {} has no `width`", shown(names_[index])),
                             "give it one in `columns`: only a record's last field may go without");
      }
      const size_t earliest = slots_.empty() ? 0 : end + measure(delimiter);
      if (starts[index] < earliest) {
        throw Error::bad_job(field.origins.of("start"),
                             fmt::format("{} starts at {}, so it overlaps {}", shown(names_[index]), starts[index],
                                         shown(positions_.back().name)),
                             fmt::format("make its `start` {} or more; positions count from 0", earliest));
      }
      end = starts[index] + field.width.value_or(0);
      if (end > kMaxRecordBytes) throw Error::bad_job(field.origins.table, "the record is past the limit of 64 MiB");
      add_slot(index, field,
               (slots_.empty() ? "" : delimiter) + std::string((starts[index] - earliest) / measure(" "), ' '));
      positions_.push_back({names_[index], starts[index], field.width});
    }
    check_length(shape, end);
  }

  void add_slot(size_t index, const FieldSpec& field, const std::string& lead) {
    constexpr int kMostBinaryBytes = 16;
    if (field.usage == Usage::binary && (*field.width < 1 || *field.width > kMostBinaryBytes)) {
      throw Error::bad_job(field.origins.of("width"), "a binary field takes 1 to 16 bytes", "change its `width`");
    }
    std::optional<Width> width;
    if (field.width) width.emplace(field, format_);
    slots_.push_back({.field = index,
                      .lead = text_.keep(lead),
                      .width = width,
                      .room = lead.size() + (width ? width->room() : 0),
                      .usage = field.usage,
                      .bytes = static_cast<size_t>(field.width.value_or(0)),
                      .is_signed = field.sign != Sign::none});
  }

  void check_length(const RecordShape& shape, size_t length) const {
    if (!shape.length || positions_.empty()) return;
    const Origin& origin = shape.origins.of("record_length");
    if (!positions_.back().width) {
      throw Error::bad_job(
          origin, fmt::format("{} has no `width`, so `record_length` cannot hold", shown(positions_.back().name)),
          "give it one");
    }
    if (length != static_cast<size_t>(*shape.length)) {
      throw Error::bad_job(origin,
                           fmt::format("the fields add up to {}, but `record_length` is {}", length, *shape.length),
                           "correct a `width` or a `start`");
    }
  }

  void write_computational(const Slot& slot, const Cell& cell, Buffer& to) const {
    if (cell.is_null()) return to.append(slot.bytes, format_.encoding().encoded(" ").back());
    const Int128 units = read_decimal(cell, '.').units;
    (slot.usage == Usage::packed ? write_packed : write_binary)(units, slot.bytes, slot.is_signed,
                                                                to.extend(slot.bytes));
  }

  void refuse_line_breaks(const Cell* cells) const {
    for (size_t field = 0; field < names_.size(); ++field) {
      if (cells[field].text().find_first_of("\r\n") == std::string_view::npos) continue;
      throw BadValue(cells[field].text(), "holds a line break, which a fixed-width field cannot",
                     "replace it in the field's `value`, as with translate(x, chr(10) || chr(13), '  ')")
          .in_column(names_[field]);
    }
  }

  const Format& format_;
  std::vector<std::string> names_;
  Arena text_;
  std::string_view line_end_;
  Cell null_;
  ByteSet line_breaks_;
  decltype(CopyKernels::holds_any) holds_any_ = copy_kernels().holds_any;
  bool encodes_each_field_ = false;
  std::vector<Slot> slots_;
  std::vector<FieldPosition> positions_;
};

class FixedFormat : public Format {
 public:
  explicit FixedFormat(const FormatOptions& options) : Format(options, "\n", false) {}

  std::unique_ptr<RecordWriter> writer(const RecordShape& shape) const override {
    return std::make_unique<FixedWriter>(*this, shape, utf8_line_end());
  }
  void escape(std::string_view value, Buffer& to) const override {
    if (value.find_first_of("\r\n") != std::string_view::npos) {
      throw BadValue(value, "holds a line break, which a fixed-width record cannot");
    }
    to.append(value);
  }
};

}  // namespace

std::unique_ptr<Format> make_fixed_format(const FormatOptions& options) {
  return std::make_unique<FixedFormat>(options);
}

}  // namespace outfeed
