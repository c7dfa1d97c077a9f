// A copybook, then a zero byte and records to read by it.

#include "read/ebcdic/ebcdic_source.h"
#include "read_all.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace outfeed;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view text = input.substr(0, input.find('\0'));
  const MemoryFile copybook(text);
  const MemoryFile records(input.substr(std::min(size, text.size() + 1), 256));
  SourceOptions options = {.file = FileOptions{.encoding = "cp037", .ebcdic = {.copybook = copybook.path()}}};
  if (size % 2 == 0) options.file->ebcdic.occurs = OccursSize::actual;
  if (size % 3 == 0) options.file->ebcdic.layouts = {{"A", {"B is null"}}};
  read_all(open_ebcdic, records, options, 64);
  return 0;
}
