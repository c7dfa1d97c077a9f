#include "cli/common.h"
#include "cli/console.h"
#include "cli/summary.h"

namespace outfeed {
namespace {

ExitCode check_job_file(const Arguments& arguments) {
  const std::string& file = arguments.operands.front();
  const LoadOptions options = load_options(arguments);
  BoundJob bound = bind_job(read_job(file, options), options);
  // What could be made out of a faulty job is still checked against its sources.
  if (!bound.job.exports.empty()) {
    Console console(true, bound.job.spelling);
    bound.problems.guard([&] {
      for (Error& error : check_job(bound.job, run_options(arguments), console)) {
        bound.problems.add(bound.job.spelling ? error.respell(bound.job.spelling) : error);
      }
    });
  }
  if (!bound.problems.empty()) throw std::move(bound.problems);
  if (arguments.has("json")) {
    print_json(errors_json({}));
  } else if (!arguments.has("quiet")) {
    print_message(file + ": no problems");
  }
  return ExitCode::done;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .operands = {"JOB"},
          .summary = "Report every problem in a job, and write nothing",
          .example = "outfeed check nightly.toml",
          .flags = [] { return with_job_file_flags({only_flag()}); },
          .run = check_job_file};
}

}  // namespace outfeed
