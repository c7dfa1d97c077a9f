// A .task file. It must bind or be refused, and what `convert` prints for it must be TOML that says the same.

#include "job/task_job.h"
#include "job/toml_syntax.h"
#include "read_all.h"

namespace outfeed {
namespace {

constexpr std::string_view kSources = R"(
source.default = { url = "sqlite:shop.db" }
source.TABLE = { url = "sqlite:shop.db", table = "payments" }
source.QUERY = { url = "sqlite:shop.db", query = "select * from payments;" }
source.FILE = { path = "payments.csv" }
)";

void translate_and_bind(std::string_view text) {
  static const MemoryFile kSourcesFile(kSources);
  const JobDraft draft = translate_task(text, "job.task", kSourcesFile.path());
  if (!bind_job(draft, {}).problems.empty()) return;
  const std::string printed = to_toml(draft.document);
  if (to_toml(parse_toml(printed, "job.toml")) != printed) std::abort();
}

}  // namespace
}  // namespace outfeed

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  if (outfeed::is_valid_utf8(input)) outfeed::translate_and_bind(input);
  return 0;
}
