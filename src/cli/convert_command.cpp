#include "base/text.h"
#include "cli/common.h"
#include "cli/console.h"
#include "job/validate.h"

namespace outfeed {
namespace {

ExitCode convert_job_file(const Arguments& arguments) {
  const std::string& file = arguments.operands.front();
  if (!lower_case(file).ends_with(".task") && !lower_case(file).ends_with(".json")) {
    throw Error::bad_job({file}, "only a .task or a .json job can be converted", "run a TOML job as it is");
  }
  JobDraft draft = read_job(file, load_options(arguments));
  // Only the keys are checked, because the variables and passwords of a run need not be at hand.
  Setting checked = draft.document;
  validate(checked, Section::job, {}, draft.problems);
  draft.problems.respell(draft.spelling);
  if (!draft.problems.empty()) throw std::move(draft.problems);

  pin_name(draft);
  print_output(printed_job(std::move(draft.document), arguments));
  return ExitCode::done;
}

}  // namespace

Command convert_command() {
  return {.name = "convert",
          .operands = {"JOB"},
          .summary = "Print a .task or .json job as the TOML job that gives the same bytes",
          .example = "outfeed convert nightly.task > nightly.toml",
          .flags = [] { return with_job_file_flags({}); },
          .run = convert_job_file};
}

}  // namespace outfeed
