#include "read/ebcdic/ebcdic_source.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "read/ebcdic/copybook_layout.h"
#include "read/ebcdic/descriptor_framer.h"
#include "read/fixed/column_layout.h"
#include "read/fixed/record_source.h"

namespace outfeed {
namespace {

Encoding record_encoding(const FileOptions& settings) {
  if (!settings.encoding) {
    throw Error::bad_setting(
        "format", "an EBCDIC source needs `encoding`, as code pages differ and cannot be told apart",
        "ask the sender: cp037 is usual in the US, cp285 in the UK, cp273 in Germany, cp500 and cp1047 elsewhere");
  }
  Encoding encoding(*settings.encoding);
  if (!encoding.is_ebcdic() && !encoding.is_ascii_compatible()) {
    throw Error::bad_setting("encoding", fmt::format("mainframe records cannot be in {}", shown(*settings.encoding)),
                             "name an EBCDIC code page, or one that extends ASCII");
  }
  return encoding;
}

RecordPlan plan_of_copybook(const SourceOptions& options, const Variables& variables) {
  // Thousands of times what the widest record needs, and a data file named by mistake is not read whole.
  constexpr size_t kMostBytes = size_t{16} << 20;
  const std::string& path = *options.file->ebcdic.copybook;
  RecordInput input(path);
  input.widen(kMostBytes + 1);
  if (!input.is_last())
    throw Error::bad_setting("copybook",
                             fmt::format("{} is past the limit of {} MiB for a copybook", path, kMostBytes >> 20));
  return plan_record(parse_copybook(input.window(), path, options.file->decimal_mark.value_or('.')), options,
                     variables);
}

std::unique_ptr<Framer> framer_for(const EbcdicOptions& settings, std::optional<size_t> length) {
  if (settings.framing != Framing::fixed) return descriptor_framer(settings);
  if (!length) throw Error::bad_setting("columns", "with fixed `framing`, the last field needs a `width` too");
  return length_framer(
      {.length = *length,
       .fix = "check the layout, `record_length` and `framing`, and that the file is whole and was sent in binary"});
}

}  // namespace

std::unique_ptr<Source> open_ebcdic(const std::string& path, const SourceOptions& options, const ReadContext& context) {
  const FileOptions& settings = *options.file;
  const EbcdicOptions& ebcdic = settings.ebcdic;
  if (ebcdic.copybook.has_value() != settings.columns.empty()) {
    throw Error::bad_setting(ebcdic.copybook ? "columns" : "format",
                             "an EBCDIC source needs either `copybook` or `columns`");
  }
  if (!ebcdic.copybook && !ebcdic.layouts.empty()) throw Error::bad_setting("layouts", "`layouts` needs a `copybook`");
  if (ebcdic.skip_last_bytes > kMaxRecordBytes) {
    throw Error::bad_setting("skip_last_bytes",
                             fmt::format("`skip_last_bytes` is past the limit of {} MiB", kMaxRecordBytes >> 20));
  }
  const Encoding encoding = record_encoding(settings);

  std::unique_ptr<RecordLayout> layout;
  std::unique_ptr<Framer> framer;
  if (ebcdic.copybook) {
    RecordPlan plan = plan_of_copybook(options, context.variables);
    const bool is_fixed = ebcdic.framing == Framing::fixed;
    if (is_fixed && !ebcdic.occurs && plan.first_movable) {
      context.reporter.warn(
          fmt::format("{} follows an OCCURS DEPENDING ON, and is read as if the table were always full; set `occurs` "
                      "to say whether it is",
                      shown(*plan.first_movable)));
    }
    auto copybook = std::make_unique<CopybookLayout>(std::move(plan), options, encoding);
    const bool is_measured = is_fixed && ebcdic.occurs == OccursSize::actual && !settings.record_length;
    framer = is_measured ? copybook->measuring_framer() : framer_for(ebcdic, copybook->length());
    layout = std::move(copybook);
  } else {
    auto columns = std::make_unique<ColumnLayout>(options, encoding, ColumnLayout::Kind::mainframe, context);
    framer = framer_for(ebcdic, columns->length());
    layout = std::move(columns);
  }
  return open_records({.input = RecordInput(path, ebcdic.skip_bytes, ebcdic.skip_last_bytes),
                       .layout = std::move(layout),
                       .framer = std::move(framer),
                       .skip_rows = settings.skip_rows.value_or(0)},
                      context);
}

}  // namespace outfeed
