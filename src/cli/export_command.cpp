#include "cli/common.h"

namespace outfeed {
namespace {

ExitCode export_source(const Arguments& arguments) {
  JobDraft draft = draft_from_flags(arguments.operands[0], arguments.flags);
  only_export(draft).prepend("path", Setting::of_text(arguments.operands[1]));
  return run_or_print(std::move(draft), arguments);
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .operands = {"SOURCE", "DEST"},
          .summary = "Export a file or a database with no job file; - is stdin or stdout",
          .example = "outfeed export sqlite:shop.db 'out/{region}.csv' --table payments --filter 'amount >= 1000'",
          .flags = [] { return with_key_flags({print_job_flag(), dry_run_flag()}, true); },
          .run = export_source};
}

}  // namespace outfeed
