// Two bytes of settings, then fixed-width or EBCDIC records. The size of the chunks must not change what is read.

#include "read/ebcdic/ebcdic_source.h"
#include "read/fixed/fixed_source.h"
#include "read_all.h"

namespace outfeed {
namespace {

constexpr std::string_view kCopybook = R"(
01 ITEM.
  05 KIND PIC X.
  05 N PIC 9 COMP-3.
  05 T OCCURS 0 TO 2 DEPENDING ON N.
    10 M PIC 9.
    10 PACKED PIC S9V99 COMP-3 OCCURS 0 TO 2 DEPENDING ON M.
  05 ZONED PIC S99.
  05 WORDS REDEFINES ZONED PIC N.
01 OTHER.
  05 KIND PIC X.
  05 EDITED PIC -Z9.9.
  05 WIDE REDEFINES EDITED PIC S9(18)PP COMP.
  05 REAL REDEFINES EDITED COMP-1.
  05 APART REDEFINES EDITED PIC S9 LEADING SEPARATE.
)";

SourceOptions options_for(unsigned bits, const MemoryFile& copybook) {
  const auto choose = [&](unsigned count) { return std::exchange(bits, bits / count) % count; };
  constexpr const char* kEncodings[] = {"cp037", "utf-8", "utf-16le", "cp939"};
  FileOptions file = {.encoding = kEncodings[choose(4)], .skip_rows = choose(2), .trim = choose(2) == 0};
  file.ebcdic = {.framing = static_cast<Framing>(choose(3)),
                 .rdw_little_endian = choose(2) == 1,
                 .rdw_counts_itself = choose(2) == 0,
                 .skip_last_bytes = choose(2),
                 .blank_numbers_are_null = choose(2) == 1,
                 .occurs = static_cast<OccursSize>(choose(2))};
  if (choose(2) == 0) {
    file.ebcdic.copybook = copybook.path();
    file.ebcdic.layouts = {{"ITEM", {"KIND = 'I'"}}};
    return {.file = file};
  }
  file.widths_count_characters = choose(2) == 1;
  file.columns = {{.name = "text", .width = 2},
                  {.name = "number",
                   .width = 3,
                   .scale = 1,
                   .sign = static_cast<Sign>(choose(4)),
                   .usage = static_cast<Usage>(choose(3))}};
  return {.file = file};
}

}  // namespace
}  // namespace outfeed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace outfeed;
  if (size < 2) return 0;
  static const MemoryFile copybook(kCopybook);
  const SourceOptions options = options_for(data[0] << 8 | data[1], copybook);
  const MemoryFile records({reinterpret_cast<const char*>(data) + 2, size - 2});
  for (OpenRecords* open : {open_ebcdic, open_fixed}) {
    if (read_all(open, records, options, 1) != read_all(open, records, options, 4096)) std::abort();
  }
  return 0;
}
